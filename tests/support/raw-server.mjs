// The built server on bare pipes, for what a well-behaved client would never send or show.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { eventually } from './eventually.mjs';
import { Installation } from './installation.mjs';
import { binary } from './paths.mjs';
import { MODERN } from './server.mjs';

export const LEGACY_REVISIONS = ['2024-11-05', '2025-03-26', '2025-06-18', '2025-11-25'];

export const metaKey = (name) => `io.modelcontextprotocol/${name}`;

export const MODERN_META = { [metaKey('protocolVersion')]: MODERN, [metaKey('clientCapabilities')]: {} };

class RawServer {
  /** Every line of stdout so far. */
  lines = [];
  log = '';
  #process;
  #ending;
  #meta;
  #lastId = 0;

  constructor({ env, args = [] }) {
    this.installation = new Installation();
    this.#process = spawn(binary, args, { env: this.installation.env(env), cwd: this.installation.home });
    this.#process.on('close', (code, signal) => (this.#ending = { code, signal }));
    this.#process.stdin.on('error', (error) => (this.log += `(writing to the server: ${error.message})\n`));
    this.#process.stderr.setEncoding('utf8').on('data', (text) => (this.log += text));
    createInterface({ input: this.#process.stdout }).on('line', (line) => this.lines.push(line));
  }

  get messages() {
    return this.lines.map((line) => JSON.parse(line));
  }

  /** Makes later requests speak this revision. Resolves to the handshake's result, where there is one. */
  async speak(revision, capabilities = {}) {
    this.#meta = revision === MODERN ? MODERN_META : undefined;
    if (revision === MODERN) return undefined;
    const clientInfo = { name: 'sandbox-mcp-tests', version: '1' };
    const result = await this.result('initialize', { protocolVersion: revision, capabilities, clientInfo });
    this.notify('notifications/initialized');
    return result;
  }

  write(bytes) {
    this.#process.stdin.write(bytes);
  }

  notify(method, params) {
    this.write(`${JSON.stringify({ jsonrpc: '2.0', method, params })}\n`);
  }

  /** A request with a fresh id, not yet sent. */
  compose(method, params = {}) {
    const _meta = this.#meta ? { ...this.#meta, ...params._meta } : params._meta;
    return { jsonrpc: '2.0', id: ++this.#lastId, method, params: { ...params, _meta } };
  }

  /** Sends a request, and returns its id. */
  send(method, params) {
    const request = this.compose(method, params);
    this.write(`${JSON.stringify(request)}\n`);
    return request.id;
  }

  /** Resolves to the first truthy result of `probe`, unless the server dies first. */
  until(what, probe) {
    return eventually(what, () => probe() || (this.#ending && assert.fail(`the server ended:\n${this.log}`)));
  }

  response(id) {
    return this.until(`request ${id} is answered`, () => this.messages.find((message) => message.id === id));
  }

  request(method, params) {
    return this.response(this.send(method, params));
  }

  async result(method, params) {
    const { result, error } = await this.request(method, params);
    assert.equal(error, undefined);
    return result;
  }

  /** Resolves to the structured content of a call that must succeed. */
  async call(name, args = {}) {
    const result = await this.result('tools/call', { name, arguments: args });
    assert.ok(!result.isError, result.content[0].text);
    return result.structuredContent;
  }

  async read(uri) {
    return JSON.parse((await this.result('resources/read', { uri })).contents[0].text);
  }

  /** Sends one line as it is, and resolves to the next message. */
  async exchange(line) {
    const seen = this.lines.length;
    this.write(line);
    this.write('\n');
    return JSON.parse(await this.until('the line is answered', () => this.lines[seen]));
  }

  /** Closes its input, or sends a signal, and resolves to `{ code, signal }` once it has gone. */
  end(signal) {
    if (signal) this.#process.kill(signal);
    else this.#process.stdin.end();
    return eventually('the server ends', () => this.#ending);
  }
}

/** Options: `revision` (null for no handshake), `env`, `args`. Gone when the test `t` ends. */
export async function rawServerFor(t, { revision = MODERN, ...launch } = {}) {
  const server = new RawServer(launch);
  t.after(async () => {
    await server.end('SIGKILL');
    await server.installation.remove();
  });
  if (revision) server.handshake = await server.speak(revision);
  return server;
}
