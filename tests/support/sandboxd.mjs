// The built program as a deployment of mcp-sandboxd starts it: under that name, with that server's variables.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { eventually } from './eventually.mjs';
import { binary } from './paths.mjs';

export async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

class Deployment {
  log = '';
  #process;
  #exited;

  async start(installation, env, folder) {
    const link = join(installation.folder('bin'), 'mcp-sandboxd');
    symlinkSync(binary, link);
    const PORT = await freePort();
    const { home: HOME, dockerHost: DOCKER_HOST } = installation;
    this.url = `http://127.0.0.1:${PORT}`;
    this.#process = spawn(link, [], {
      cwd: folder,
      env: { HOME, SANDBOX_IMAGE: 'sandbox-test/debian', ...env, DOCKER_HOST, PORT },
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    this.#exited = once(this.#process, 'close');
    this.#process.stderr.setEncoding('utf8').on('data', (text) => (this.log += text));
    await eventually('the server listens', () => {
      assert.equal(this.#process.exitCode, null, this.log);
      return this.log.includes('server_started');
    });
  }

  /** Resolves to the whole JSON-RPC response. */
  async send(name, args) {
    const response = await fetch(`${this.url}/mcp`, {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } }),
    });
    return response.json();
  }

  async call(name, args) {
    const { result, error } = await this.send(name, args);
    assert.ok(result, `${JSON.stringify(error)}\n${this.log}`);
    return result.structuredContent;
  }

  /** Resolves to the ended run, with its one command's `stdout`. */
  async run(identifier, shell, options) {
    const args = { identifier, commands: [{ shell }], options: { await_completion: true, ...options } };
    const { final } = await this.call('run_sandbox', args);
    return { ...final, stdout: final.commands[0].stdout };
  }

  async kill() {
    this.#process?.kill('SIGKILL');
    await this.#exited;
  }
}

/** Runs until the test `t` ends. Its state is under `folder`, by default a new one. Its sandboxes stay. */
export async function deploymentFor(t, installation, env = {}, folder = installation.folder('app')) {
  const deployment = new Deployment();
  t.after(() => deployment.kill());
  await deployment.start(installation, env, folder);
  return deployment;
}
