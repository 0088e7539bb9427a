// How the guest gets into a sandbox whose bind mount hides a file.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { dockerHost, engineRequest, inspectContainer, stopContainer } from '../support/engine.mjs';
import { makeProject } from '../support/project.mjs';
import { answer, engineProxyFor } from '../support/proxy.mjs';
import { serverFor } from '../support/server.mjs';

const UPLOAD = 'PUT /containers/ID/archive';

const mounting = (server) => ({
  project_path: makeProject(server, { a: 'seen\n', '.env': 'SECRET=1\n' }),
  mount_strategy: 'READ_ONLY_BIND_MOUNT',
});

/** As Docker 29.5.1 does. */
async function refuseNestedFiles(request, response, pass) {
  const { Mounts } = await inspectContainer(/[0-9a-f]{64}/.exec(request.url)[0]);
  if (!Mounts.some(({ Source }) => Source === '/dev/null')) return pass();
  request.resume().on('end', () => answer(response, 500, { message: 'openat workspace/.env: read-only file system' }));
}

test('it starts and wakes, with a new guest, on an engine that takes no upload into it', async (t) => {
  const server = await serverFor(t, await engineProxyFor(t, { routes: { [UPLOAD]: refuseNestedFiles } }));
  const experiment = await server.createExperiment(mounting(server));
  await experiment.execDirectly('sh', '-c', 'rm /.sandbox-mcp/guest && echo broken >/.sandbox-mcp/guest');
  await stopContainer(await experiment.containerId());

  assert.equal(await experiment.output('cat a .env'), 'seen\n');
  assert.equal((await server.installation.containers()).length, 1);
});

test('an upload that fails says why, and leaves no container', async (t) => {
  const full = (request, response) => request.resume().on('end', () => answer(response, 500, { message: 'disk full' }));
  const server = await serverFor(t, await engineProxyFor(t, { routes: { [UPLOAD]: full } }));
  assertFields(await server.refusal('create_experiment', mounting(server)), {
    code: 'SANDBOX_STARTUP_FAILED',
    text: /disk full/,
  });
  assert.deepEqual(await server.installation.containers(), []);
});

test('a sweep leaves a courier, which may be at work, and a destroy removes it and the volume', async (t) => {
  const busy = (request, response) => answer(response, 500, { message: 'busy' });
  const server = await serverFor(t, await engineProxyFor(t, { routes: { 'DELETE /containers/ID': busy } }));
  const made = await server.createExperiment(mounting(server));
  const { Name } = (await made.container()).Mounts.find(({ Type }) => Type === 'volume');
  await server.kill();

  const next = await server.startAnother({ env: { SANDBOX_MCP_DOCKER_HOST: dockerHost() } });
  await next.untilSwept();
  const id = await made.via(next).containerId();
  const courier = (await server.installation.containers()).find(({ Id }) => Id !== id);
  await assert.rejects(engineRequest('POST', `/containers/${courier.Id}/start`), /dev\/null/);

  await made.via(next).call('destroy_experiment');
  assert.deepEqual(await server.installation.containers(), []);
  await assert.rejects(engineRequest('GET', `/volumes/${Name}`), { status: 404 });
});

test('a sandbox that is removed during the upload leaves no volume', async (t) => {
  let volume;
  const removeSandbox = async (request, response, pass) => {
    const { Id, Mounts } = (await server.installation.containers()).find((one) => !request.url.includes(one.Id));
    volume = Mounts.find(({ Type }) => Type === 'volume').Name;
    await engineRequest('DELETE', `/containers/${Id}?force=1&v=1`);
    pass();
  };
  const server = await serverFor(t, await engineProxyFor(t, { routes: { [UPLOAD]: removeSandbox } }));
  assertFields(await server.refusal('create_experiment', mounting(server)), { code: 'SANDBOX_STARTUP_FAILED' });
  await assert.rejects(engineRequest('GET', `/volumes/${volume}`), { status: 404 });
});

test("a start that meets another server's upload is tried again", async (t) => {
  let starts = 0;
  const start = (request, response, pass) => (starts++ ? pass() : answer(response, 400, { message: 'text file busy' }));
  const server = await serverFor(t, await engineProxyFor(t, { routes: { 'POST /containers/ID/start': start } }));
  assert.equal(await (await server.createExperiment(mounting(server))).output('cat a'), 'seen\n');
});
