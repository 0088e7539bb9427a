import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import { inspectContainer, removeContainer, startContainer } from '../support/engine.mjs';
import { serverFor } from '../support/server.mjs';

async function plant(t, Labels) {
  const id = await startContainer({
    Image: 'sandbox-test/busybox',
    Cmd: ['sleep', '600'],
    Labels,
    HostConfig: { NetworkMode: 'none' },
  });
  t.after(() => removeContainer(id));
  return id;
}

const isRunning = async (id) => (await inspectContainer(id))?.State.Running === true;

test("a start sweeps this instance's orphans, and leaves live sandboxes and everybody else's alone", async (t) => {
  const [first, stranger] = await Promise.all([serverFor(t), serverFor(t)]);
  const [live, theirs] = await Promise.all([
    first.createExperiment({ network_mode: 'restricted' }),
    stranger.createExperiment(),
  ]);
  const managed = { 'sandbox-mcp.managed': 'true', 'sandbox-mcp.id': 'exp_000000000000' };
  const orphan = await plant(t, { ...managed, 'sandbox-mcp.instance': first.installation.instanceId });
  const spared = [
    await live.containerId(),
    await theirs.containerId(),
    await plant(t, { ...managed, 'sandbox-mcp.instance': stranger.installation.instanceId }),
    await plant(t, managed),
    await plant(t, {}),
  ];
  await first.kill();

  await (await first.startAnother()).untilSwept();

  assert.equal(await inspectContainer(orphan), null);
  assert.deepEqual(
    await Promise.all(spared.map(isRunning)),
    spared.map(() => true),
  );
  assert.equal((await first.installation.networks()).length, 1);
});

test('when the records are lost, the containers and networks that they claimed are swept', async (t) => {
  const first = await serverFor(t);
  const { installation } = first;
  const counts = async () => [(await installation.containers()).length, (await installation.networks()).length];
  await first.createExperiment({ network_mode: 'restricted' });
  await first.kill();
  assert.deepEqual(await counts(), [1, 1]);
  rmSync(installation.stateDir, { recursive: true });

  await (await first.startAnother()).untilSwept();

  assert.deepEqual(await counts(), [0, 0]);
});

test('without INSTANCE_ID, each state directory is an instance of its own', async (t) => {
  const env = { SANDBOX_MCP_INSTANCE_ID: undefined };
  const containerId = await (await (await serverFor(t, { env })).createExperiment()).containerId();
  t.after(() => removeContainer(containerId));
  await (await serverFor(t, { env })).untilSwept();
  assert.ok(await isRunning(containerId));
});
