// A sandbox with a network of its own has its environment built in another, which has none.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields, assertWarns } from '../support/assertions.mjs';
import { execInContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { Experiment, gate } from '../support/experiment.mjs';
import { GREETING, listenerFor } from '../support/listener.mjs';
import { originFor, resolvingTestNames } from '../support/origins.mjs';
import { makeProject, makeRepository, writeTree } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';
import { spareOf } from '../support/spares.mjs';

const COUNT_INTERFACES = 'grep -c eth0 /proc/net/dev || :';
const NOTE_INTERFACES = `{ ${COUNT_INTERFACES}; } >/at-build`;
const network_mode = 'enabled';

const start = (t, env) =>
  serverFor(t, {
    env: {
      SANDBOX_MCP_DEFAULT_ENVIRONMENT: undefined,
      SANDBOX_MCP_ALLOWED_NETWORK_MODES: 'none,downloads,restricted,enabled',
      SANDBOX_MCP_ALLOWED_HOSTS: 'nothing.test',
      ...env,
    },
  });
const building = (...setup_commands) => ({ '.sandbox-mcp.json': JSON.stringify({ setup_commands }) });

for (const [status, last] of [['ready', 'true'], ['failed', 'false']]) {
  test(`a build that is ${status} had no network of its own, though its sandbox has one`, async (t) => {
    const server = await start(t);
    const project_path = makeProject(server, building(NOTE_INTERFACES, last));
    const experiment = await server.createExperiment({ project_path, network_mode, environment_allowlist: ['A=b'] });
    assertFields(experiment.created.environment, { status, cached: false });
    assert.equal(await experiment.output(`cat /at-build; ${COUNT_INTERFACES}; echo $A`), '0\n1\nb\n');
    assert.deepEqual(await experiment.changedPaths(), { created: [], modified: [], deleted: [] });
    await experiment.call('destroy_experiment');
    const cachedImages = status === 'ready' ? 1 : 0;
    await eventually('no other copy is left', async () => (await server.installation.images()).length === cachedImages);
  });
}

test('a build downloads with no network of its own, and each sandbox from it has the mode that was asked for', async (t) => {
  const origin = await originFor(t);
  const port = (await listenerFor(t, '0.0.0.0')).split(':')[1];
  const server = await start(t, { ...resolvingTestNames, SANDBOX_MCP_ALLOWED_HOSTS: origin.host });
  const project_path = makeProject(server, building(NOTE_INTERFACES, `wget -qO /fetched ${origin.url}/`));
  const refused = { exit_code: 1, stderr: /Connection refused/ };
  const rounds = [['restricted', false, refused], ['enabled', true, { stdout: GREETING }], ['restricted', true, refused]];
  for (const [mode, cached, fromHost] of rounds) {
    const experiment = await server.createExperiment({ project_path, network_mode: mode });
    assertFields(experiment.created.environment, { status: 'ready', cached });
    assert.equal(await experiment.output(`${COUNT_INTERFACES}; cat /at-build /fetched`), '1\n0\nhello');
    const [{ Gateway }] = Object.values((await experiment.container()).NetworkSettings.Networks);
    assertFields(await experiment.run(`wget -qO- http://${Gateway}:${port}/`), fromHost);
  }
});

test("a build does not get a spare's network", async (t) => {
  const server = await start(t, { SANDBOX_MCP_WARM_SANDBOXES: '1' });
  const project_path = makeProject(server, building(NOTE_INTERFACES, 'test -e mended'));
  await server.createExperiment({ project_path, network_mode });
  await spareOf(server);
  const second = await server.createExperiment({ project_path: writeTree(project_path, { mended: '' }), network_mode });
  assertFields(second.created.environment, { status: 'ready' });
  assert.equal(await second.output(`cat /at-build; ${COUNT_INTERFACES}`), '0\n1\n');
  // One that is still being made would appear in the middle of the clean-up.
  await spareOf(server, 2);
});

test('a step that a cached environment repeats has no network either', async (t) => {
  const server = await start(t, { SANDBOX_MCP_TOOLCHAIN_IMAGES: '{"node": "sandbox-test/node22"}' });
  const scripts = { test: 'node --test', postinstall: `${NOTE_INTERFACES}; cat source >>/at-build` };
  const project_path = makeProject(server, { 'package.json': JSON.stringify({ scripts }) });
  for (const [source, cached] of [['one', false], ['two', true], ['one', true]]) {
    const experiment = await server.createExperiment({ project_path: writeTree(project_path, { source }), network_mode });
    assertFields(experiment.created.environment, { status: 'ready', cached });
    assert.equal(await experiment.output(`${COUNT_INTERFACES}; cat /at-build source`), `1\n0\n${source}${source}`);
    await experiment.call('destroy_experiment');
  }
  await eventually('only the entry is left', async () => (await server.installation.images()).length === 1);
});

test('the sandbox has the files that its build had', async (t) => {
  const server = await start(t, { SANDBOX_MCP_MAX_WAIT_SECONDS: '1' });
  const project_path = makeRepository(server, { Dockerfile: `FROM sandbox-test/busybox\nRUN ${gate()}\n` });
  writeTree(project_path, { notes: 'private\n' });
  const created = await server.call('create_experiment', { project_path, environment: 'Dockerfile', network_mode });
  const experiment = new Experiment(server, created);
  await eventually('it is at the step', async () => /until/.test((await experiment.call('get_experiment')).next));
  writeTree(project_path, { '.gitignore': 'notes\n', added: '' });
  await execInContainer((await server.installation.containers())[0].Id, ['touch', '/tmp/gate']);
  await eventually('it is ready', async () => (await experiment.status()) === 'READY');
  assert.deepEqual(await experiment.files(), ['.gitignore', 'Dockerfile', 'added']);
});

test('an environment that is too large for the cache says so', async (t) => {
  const server = await start(t, { SANDBOX_MCP_MAX_ENVIRONMENT_CACHE_BYTES: '1MB' });
  const project_path = makeProject(server, building('head -c 3000000 /dev/zero >/big'));
  assertWarns((await server.createExperiment({ project_path, network_mode })).created, /not cached/);
  assertWarns(await (await server.createExperiment({ project_path })).call('get_experiment'), /not cached/);
});

test("a server that is killed while it copies the build leaves none of the build's sandbox", async (t) => {
  const server = await start(t);
  const project_path = makeProject(server, building('head -c 100000000 /dev/zero >/big'));
  await new Promise((resolve) => {
    const onprogress = ({ message }) => /Saving/.test(message) && resolve();
    server.call('create_experiment', { project_path, network_mode }, { onprogress }).catch(resolve);
  });
  await server.kill();
  const next = await server.startAnother();
  const listed = async () => (await next.call('list_experiments')).result[0];
  await eventually('it has failed', async () => (await listed()).status === 'FAILED');
  assertFields(await listed(), { usable: false });
  assert.deepEqual(await server.installation.containers(), []);
});
