import assert from 'node:assert/strict';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { runProgram } from '../support/command-line.mjs';
import { installationFor } from '../support/installation.mjs';
import { serverFor } from '../support/server.mjs';

function absentEngine(t) {
  const socket = join(installationFor(t).root, 'absent.sock');
  return { socket, host: `unix://${socket}`, env: { SANDBOX_MCP_DOCKER_HOST: `unix://${socket}` } };
}

test('with no engine the server starts, lists its tools, and says where it looked', async (t) => {
  const { host, env } = absentEngine(t);
  const server = await serverFor(t, { env });
  assert.equal(server.tools.length, 26);
  assert.deepEqual((await server.call('list_experiments')).result, []);
  for (const tool of ['check_sandbox_runtime', 'create_experiment']) {
    assertCode(await server.refusal(tool), 'DOCKER_UNAVAILABLE', { docker_host: host, reason: /./ });
  }
});

test('with no engine --check fails, and says why', (t) => {
  const { host, env } = absentEngine(t);
  const { status, stdout } = runProgram(installationFor(t), ['--check'], env);
  const { ok, error } = JSON.parse(stdout);
  assert.deepEqual([status, ok], [1, false]);
  assertFields(error, { code: 'DOCKER_UNAVAILABLE', message: /./ });
  assert.equal(error.details.docker_host, host);
});

test('an engine that appears later is used without a restart', async (t) => {
  const { socket, env } = absentEngine(t);
  const server = await serverFor(t, { env: { ...env, SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS: '1' } });
  assertCode(await server.refusal('create_experiment'), 'DOCKER_UNAVAILABLE');
  symlinkSync(server.installation.dockerHost.slice('unix://'.length), socket);
  assert.equal(await (await server.createExperiment()).output('echo up'), 'up\n');
});

test('a socket that is not an engine is unavailable too', async (t) => {
  const { socket, env } = absentEngine(t);
  const stranger = createServer((peer) =>
    peer
      .on('error', () => peer.destroy())
      .resume()
      .end('not HTTP\n'),
  ).listen(socket);
  t.after(() => stranger.close());
  await once(stranger, 'listening');
  assertCode(await (await serverFor(t, { env })).refusal('check_sandbox_runtime'), 'DOCKER_UNAVAILABLE');
});

test('an experiment is not called DESTROYED while its container is out of reach', async (t) => {
  const first = await serverFor(t);
  const experiment = await first.createExperiment();
  await first.stop();
  const cutOff = experiment.via(await first.startAnother({ env: absentEngine(t).env }));

  assertCode(await cutOff.refusal('read_sandbox_file', { path: 'a' }), 'DOCKER_UNAVAILABLE');
  assertCode(await cutOff.refusal('destroy_experiment'), 'DOCKER_UNAVAILABLE');

  assert.equal(await cutOff.status(), 'READY');
  assert.equal((await cutOff.container()).State.Running, true);
});
