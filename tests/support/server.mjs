// The built server, driven through the official MCP client.
import assert from 'node:assert/strict';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { eventually } from './eventually.mjs';
import { Experiment } from './experiment.mjs';
import { startHttpServer } from './http-server.mjs';
import { Installation } from './installation.mjs';
import { binary } from './paths.mjs';
import { ToolError } from './tool-error.mjs';

export { ToolError };

export const MODERN = '2026-07-28';
export const LEGACY = '2025-11-25';

const LOG_TAIL_CHARACTERS = 4000;

class Server {
  /** The process, if it is served over HTTP. */
  http;
  /** Gives the person's answer, if `capabilities` has `elicitation`. */
  onQuestion = () => ({ action: 'cancel' });
  #log = '';
  #transport;
  #exited;
  #ownsInstallation;
  #others = [];

  constructor({
    revision = MODERN,
    env,
    args,
    wrapper,
    program = binary,
    installation,
    capabilities = {},
    transport = 'stdio',
  }) {
    this.revision = revision;
    this.#ownsInstallation = !installation;
    this.installation = installation ?? new Installation();
    const negotiation =
      revision >= MODERN
        ? { versionNegotiation: { mode: { pin: revision } } }
        : { supportedProtocolVersions: [revision] };
    this.client = new Client({ name: 'sandbox-mcp-tests', version: '1' }, { ...negotiation, capabilities });
    if (capabilities.elicitation) {
      this.client.setRequestHandler('elicitation/create', ({ params }, { mcpReq }) => this.onQuestion(params, mcpReq));
    }
    this.launch = { args, wrapper, program, env, transport };
  }

  async #launch() {
    const { installation, launch } = this;
    if (launch.transport === 'http') {
      this.http = await startHttpServer({ ...launch, installation });
      const requestInit = { headers: this.http.credentials };
      return new StreamableHTTPClientTransport(new URL(this.http.url), { requestInit });
    }
    const [command, ...args] = [...(launch.wrapper ?? []), launch.program, ...(launch.args ?? [])];
    const transport = new StdioClientTransport({
      command,
      args,
      env: installation.env(launch.env),
      cwd: installation.home,
      stderr: 'pipe',
    });
    transport.stderr.setEncoding('utf8').on('data', (text) => (this.#log += text));
    return transport;
  }

  async connect() {
    this.#transport = await this.#launch();
    await this.client.connect(this.#transport);
    this.#exited = new Promise((resolve) => (this.client.onclose = resolve));
    assert.equal(this.client.getNegotiatedProtocolVersion(), this.revision);
    // The client checks results against output schemas only once it has listed the tools.
    this.tools = (await this.client.listTools()).tools;
  }

  /** All that the process has written to stderr. */
  get log() {
    return this.http?.log ?? this.#log;
  }

  set log(text) {
    this.#log = text;
  }

  get pid() {
    return (this.http ?? this.#transport).pid;
  }

  /**
   * Resolves to the structured content, or rejects with a ToolError.
   * `options` go to the client: `signal`, `onprogress`, `timeout`.
   */
  async call(tool, args = {}, options = {}) {
    const result = await this.#withLog(this.client.callTool({ name: tool, arguments: args }, options));
    if (result.isError) throw new ToolError(tool, result.content[0].text);
    return result.structuredContent;
  }

  /** Resolves to the ToolError of a call that must be refused. */
  async refusal(tool, args, options) {
    let result;
    try {
      result = await this.call(tool, args, options);
    } catch (error) {
      if (error instanceof ToolError) return error;
      throw error;
    }
    assert.fail(`${tool} was not refused: ${JSON.stringify(result)}`);
  }

  /** A resource's body: parsed if JSON, else text. */
  async read(uri) {
    const [{ mimeType, text }] = (await this.#withLog(this.client.readResource({ uri }))).contents;
    return mimeType === 'application/json' ? JSON.parse(text) : text;
  }

  /** Creates an experiment that must come out READY. */
  async createExperiment(args = {}) {
    const created = await this.call('create_experiment', args);
    assert.equal(created.status, 'READY', JSON.stringify(created));
    return new Experiment(this, created);
  }

  /** Resolves once a background job has this status. */
  untilJob(job_id, status) {
    const hasStatus = async () => (await this.call('get_job_status', { job_id })).status === status;
    return eventually(`${job_id} is ${status}`, hasStatus);
  }

  /** Resolves once the start-up sweep is over, and rejects if it failed. */
  async untilSwept() {
    const [, outcome] = await eventually('the sweep is over', () => /"sweep_(ended|failed)"/.exec(this.log));
    assert.equal(outcome, 'ended', this.log);
  }

  /** Another process on the same state directory: a restart, or a second editor. Closed with this one. */
  async startAnother(options = {}) {
    const { revision, launch, installation } = this;
    const other = await startServer({ revision, ...launch, ...options, installation });
    this.#others.push(other);
    return other;
  }

  /** Ends the process as a crash would. Its state and sandboxes stay. */
  async kill(signal = 'SIGKILL') {
    if (this.http) {
      await this.http.kill(signal);
      await this.client.close();
    } else {
      process.kill(this.pid, signal);
    }
    await this.#exited;
  }

  /** Ends the process as a client does. Its state and sandboxes stay. */
  async stop() {
    await this.client.close();
    await this.http?.kill('SIGTERM');
    await this.#exited;
  }

  /** Stops it, and removes all that it made. */
  async close() {
    await Promise.all([this.stop(), ...this.#others.map((other) => other.close())]);
    if (this.#ownsInstallation) await this.installation.remove();
  }

  // "Connection closed" and "timed out" say nothing without the server's side.
  #withLog(request) {
    return request.catch((error) => {
      throw withLog(error, this.log);
    });
  }
}

function withLog(error, log) {
  // An abort rejects with the caller's own reason, which may be any value.
  if (error instanceof Error) error.serverLog = log.slice(-LOG_TAIL_CHARACTERS);
  return error;
}

/** Options: `revision`, `transport`, `env`, `args`, `wrapper`, `program`, `capabilities`, `installation`. Needs a `close()`. */
export async function startServer(options = {}) {
  const server = new Server(options);
  try {
    await server.connect();
  } catch (error) {
    await server.close();
    throw withLog(error, server.log);
  }
  return server;
}

/** A server that is closed when the test `t` ends. */
export async function serverFor(t, options) {
  const server = await startServer(options);
  t.after(() => server.close());
  return server;
}

/** Runs `work` with a server, outside a test, and cleans up after Ctrl-C too. */
export async function withServer(options, work) {
  const server = await startServer(options);
  let closing;
  const close = () => (closing ??= server.close());
  const interrupt = () => close().finally(() => process.exit(130));
  process.once('SIGINT', interrupt);
  try {
    return await work(server);
  } finally {
    await close();
    process.off('SIGINT', interrupt);
  }
}
