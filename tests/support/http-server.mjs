// The built server on a port of its own, for plain HTTP.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { eventually } from './eventually.mjs';
import { Installation } from './installation.mjs';
import { binary } from './paths.mjs';
import { ToolError } from './tool-error.mjs';

/** What to put before a command, to make it process 1 of a network that holds nothing of the machine's. */
function isolation(variables) {
  const [uid, gid] = [process.getuid(), process.getgid()];
  return [
    ...(uid === 0 ? [] : ['sudo']),
    ...['unshare', '--net', '--pid', '--fork', 'setpriv', `--reuid=${uid}`, `--regid=${gid}`, '--clear-groups'],
    ...['env', '-i', ...Object.entries(variables).map((pair) => pair.join('='))],
  ];
}

function lastDescendant(pid) {
  const child = parseInt(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8'));
  return child ? lastDescendant(child) : pid;
}

class HttpServer {
  /** All that the process has written to stderr. */
  log = '';
  /** The MCP endpoint, and its scheme, host and port. */
  url;
  origin;
  /** The operator's token, as a header. Empty if there is none. */
  credentials;
  #process;
  #ending;
  #ownsInstallation;
  #isIsolated;
  #lastId = 0;

  constructor({ env = {}, args = [], installation, program = binary, isolated = false }) {
    this.#ownsInstallation = !installation;
    this.installation = installation ?? new Installation();
    this.credentials = env.SANDBOX_MCP_AUTH_TOKEN ? { Authorization: `Bearer ${env.SANDBOX_MCP_AUTH_TOKEN}` } : {};
    const defaults = Object.entries({ '--transport': 'http', '--port': '0' }).filter(([flag]) => !args.includes(flag));
    const variables = this.installation.env(env);
    this.#isIsolated = isolated;
    const [command, ...rest] = [...(isolated ? isolation(variables) : []), program, ...defaults.flat(), ...args];
    this.#process = spawn(command, rest, {
      env: variables,
      cwd: this.installation.home,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    this.#process.on('close', (code, signal) => (this.#ending = { code, signal }));
    this.#process.stderr.setEncoding('utf8').on('data', (text) => (this.log += text));
  }

  async untilListening() {
    const started = () => /server_started.*url"?[:=]"([^"]+)"/.exec(this.log);
    await eventually('the server listens', () => started() || this.#ending);
    if (!started()) throw Object.assign(new Error(`the server ended:\n${this.log}`), this.#ending);
    this.url = started()[1];
    this.origin = new URL(this.url).origin;
  }

  get pid() {
    return this.#isIsolated ? lastDescendant(this.#process.pid) : this.#process.pid;
  }

  /** As the global one, with the token unless `init.headers` has an `Authorization` of its own. */
  fetch(path, init = {}) {
    return fetch(new URL(path, this.origin), { ...init, headers: { ...this.credentials, ...init.headers } });
  }

  /** Posts a message to the MCP endpoint, and resolves to the HTTP response. A string is sent as it is. */
  post(message, headers = {}, init = {}) {
    const body = typeof message === 'string' ? message : JSON.stringify(message);
    const all = { 'Content-Type': 'application/json', ...headers };
    return this.fetch(this.url, { method: 'POST', body, headers: all, ...init });
  }

  /** A request with a fresh id, not yet sent. */
  compose(method, params) {
    return { jsonrpc: '2.0', id: ++this.#lastId, method, params };
  }

  /** Resolves to the JSON-RPC response to a plain POST, with no handshake. */
  async request(method, params) {
    return (await this.post(this.compose(method, params))).json();
  }

  async result(method, params) {
    const { result, error } = await this.request(method, params);
    assert.equal(error, undefined, JSON.stringify(error));
    return result;
  }

  /** Resolves to the structured content, or rejects with a ToolError. */
  async call(name, args = {}) {
    const result = await this.result('tools/call', { name, arguments: args });
    if (result.isError) throw new ToolError(name, result.content[0].text);
    return result.structuredContent;
  }

  async read(uri) {
    const [{ mimeType, text }] = (await this.result('resources/read', { uri })).contents;
    return mimeType === 'application/json' ? JSON.parse(text) : text;
  }

  /** Resolves to `{ code, signal }` once the process has gone. Its state and sandboxes stay. */
  kill(signal = 'SIGKILL') {
    if (this.#process.exitCode === null && this.#process.signalCode === null) process.kill(this.pid, signal);
    return eventually('the server ends', () => this.#ending);
  }

  /** Stops it, and removes all that it made. */
  async close() {
    await this.kill();
    if (this.#ownsInstallation) await this.installation.remove();
  }
}

/**
 * Options: `env`, `args`, `installation`, `program`, `isolated`. The caller must `close()` it.
 * If the server does not start, this rejects with its log, and its exit status as `code`.
 */
export async function startHttpServer(options = {}) {
  const server = new HttpServer(options);
  try {
    await server.untilListening();
  } catch (error) {
    await server.close();
    throw error;
  }
  return server;
}

/** A server that is closed when the test `t` ends. */
export async function httpServerFor(t, options) {
  const server = await startHttpServer(options);
  t.after(() => server.close());
  return server;
}
