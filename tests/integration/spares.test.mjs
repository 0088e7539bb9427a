// Containers that are started before anybody has asked for them.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { outputOf } from '../support/command-line.mjs';
import { engineRequest, execInContainer, inspectContainer, removeContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { makeProject, writeTree } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';
import { readySpares, spareOf } from '../support/spares.mjs';

const warmServerFor = (t, env) => serverFor(t, { env: { SANDBOX_MCP_WARM_SANDBOXES: '1', ...env } });

const untilRemoved = ({ Id }) => eventually('the spare is removed', async () => (await inspectContainer(Id)) === null);

/** What the engine enforces. Networks and volumes have their experiment's id in their names. */
async function hardeningOf(experiment) {
  const { HostConfig, Config } = await experiment.container();
  const { Hostname, Labels, ...config } = Config;
  assert.ok(Hostname);
  return JSON.stringify({ HostConfig, config, Labels }).replaceAll(experiment.id.slice('exp_'.length), 'ID');
}

test('the first creation starts a spare, which has run nothing, and the next gets it with the files of that moment', async (t) => {
  const server = await warmServerFor(t);
  await server.untilSwept();
  assert.deepEqual(await server.installation.containers(), []);
  const project_path = makeProject(server, { file: 'old\n' });
  const first = await server.createExperiment({ project_path, setup_commands: ['touch /tmp/first'] });

  const spare = await spareOf(server);
  assert.equal((await execInContainer(spare.Id, ['find', '/workspace', '/tmp', '-type', 'f'])).stdout, '');
  assert.equal((await server.call('list_experiments')).result.length, 1);
  writeTree(project_path, { file: 'new\n' });
  const second = await server.createExperiment({ project_path, timeout: 7 });

  assert.equal(await second.containerId(), spare.Id);
  assert.equal(await second.output('cat file; ls /tmp'), 'new\n');
  assert.equal(second.created.resource_limits.timeout, 7);
  assert.equal(await hardeningOf(second), await hardeningOf(first));
  await spareOf(server, 2);
  await server.kill();
  assert.equal(await second.via(await server.startAnother()).output('cat file'), 'new\n');
});

test('creations at once never share a spare', async (t) => {
  const server = await warmServerFor(t, { SANDBOX_MCP_WARM_SANDBOXES: '2' });
  await server.createExperiment();
  const spares = [await spareOf(server, 1), await spareOf(server, 2)];

  const all = await Promise.all([1, 2, 3, 4].map(() => server.createExperiment()));

  const containers = await Promise.all(all.map((experiment) => experiment.containerId()));
  assert.equal(new Set(containers).size, 4);
  for (const { Id } of spares) assert.ok(containers.includes(Id));
  await spareOf(server, 4);
  assert.equal((await server.installation.containers()).length, 7);
});

test('any other project, image, network or limit is created cold, and becomes the model', async (t) => {
  const server = await warmServerFor(t, { TRADE: 'a value' });
  const differences = [
    { project_path: makeProject(server, { file: '' }) },
    { base_image: 'sandbox-test/base' },
    { network_mode: 'restricted' },
    { memory_limit: '100MB' },
    { cpu_limit: 0.5 },
    { environment_allowlist: ['TRADE'] },
  ];
  const wish = {};
  await server.createExperiment(wish);
  for (const [index, difference] of differences.entries()) {
    const spare = await spareOf(server, index + 1);
    const cold = await server.createExperiment(Object.assign(wish, difference));
    assert.notEqual(await cold.containerId(), spare.Id, JSON.stringify(difference));
    await untilRemoved(spare);
  }

  const spare = await spareOf(server, differences.length + 1);
  const warm = await server.createExperiment(wish);
  assert.equal(await warm.containerId(), spare.Id);
  assert.equal(await warm.output('echo "$TRADE"'), 'a value\n');
  await spareOf(server, differences.length + 2);
});

test('of 20 creations while a tag moves, each is unique and has the image of its moment', async (t) => {
  const repo = `sandbox-test/moving-${randomUUID()}`;
  const server = await warmServerFor(t);
  const containers = new Set();
  t.after(() => engineRequest('DELETE', `/images/${repo}`));
  let spare;
  for (let count = 0; count < 20; count++) {
    const moves = count % 2 === 0;
    if (moves) await engineRequest('POST', `/images/sandbox-test/${count % 4 ? 'base' : 'busybox'}/tag?repo=${repo}`);

    const experiment = await server.createExperiment({ base_image: repo });

    const { Id, Image } = await experiment.container();
    containers.add(Id);
    assert.equal(Image, (await engineRequest('GET', `/images/${repo}/json`)).Id);
    if (!moves) assert.equal(Id, spare.Id);
    if (moves && spare) assert.equal(await inspectContainer(spare.Id), null);
    spare = await spareOf(server, count + 1);
    await experiment.call('destroy_experiment');
  }
  assert.equal(containers.size, 20);
});

for (const [fate, meddle] of Object.entries({
  removed: removeContainer,
  paused: (id) => engineRequest('POST', `/containers/${id}/pause`),
})) {
  test(`a spare that somebody ${fate} is replaced`, async (t) => {
    const server = await warmServerFor(t);
    await server.createExperiment();
    const { Id } = await spareOf(server);
    await meddle(Id);

    assert.equal(await (await server.createExperiment()).output('echo fine'), 'fine\n');
    assertFields((await spareOf(server, 2)).State, { Running: true });
    await untilRemoved({ Id });
    assert.doesNotMatch(server.log, /has not answered/);
  });
}

test('a creation that fails in a spare leaves a new one for the next try', async (t) => {
  const server = await warmServerFor(t);
  await server.createExperiment();
  const used = await spareOf(server);

  assertFields(await server.refusal('create_experiment', { workdir: 'missing' }), { code: 'INVALID_ARGUMENT' });

  const next = await spareOf(server, 2);
  assert.equal(await inspectContainer(used.Id), null);
  assert.equal(await (await server.createExperiment()).containerId(), next.Id);
  await spareOf(server, 3);
});

test('a spare takes no slot, and outlasts a refusal', async (t) => {
  const server = await warmServerFor(t, { SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS: '1' });
  const first = await server.createExperiment();
  const spare = await spareOf(server);

  assertFields(await server.refusal('create_experiment', {}), { code: 'CAPACITY_EXCEEDED' });
  await first.call('destroy_experiment');

  assert.equal(await (await server.createExperiment()).containerId(), spare.Id);
  await spareOf(server, 2);
});

test('no sweep takes the spare of a live server; that of a dead one stops, and the next sweep removes it', async (t) => {
  const server = await warmServerFor(t, { SANDBOX_MCP_IDLE_MINUTES: '0' });
  const { installation } = server;
  await server.createExperiment({ network_mode: 'restricted' });
  const spare = await spareOf(server);
  const isRunning = async () => (await inspectContainer(spare.Id)).State.Running;

  await (await server.startAnother()).untilSwept();
  outputOf(installation, ['prune', '--yes']);
  assert.ok(await isRunning());
  assert.equal((await installation.networks()).length, 2);

  await server.kill();
  await eventually('the spare stops', async () => !(await isRunning()));
  await (await server.startAnother()).untilSwept();

  assert.equal(await inspectContainer(spare.Id), null);
  assert.equal((await installation.networks()).length, 1);
});

test('a spare that nobody wants goes after the idle time', async (t) => {
  const server = await warmServerFor(t, { SANDBOX_MCP_IDLE_MINUTES: '0.1' });
  const experiment = await server.createExperiment();
  await eventually('a spare was made', () => readySpares(server).length === 1);

  await eventually('it is gone', async () => (await server.installation.containers()).length === 1);
  assert.notEqual(await experiment.container(), null);
});
