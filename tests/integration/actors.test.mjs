import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields, UTC_TIME } from '../support/assertions.mjs';
import { eventually } from '../support/eventually.mjs';
import { gate } from '../support/experiment.mjs';
import { serverFor } from '../support/server.mjs';

const actorsOf = async (server) => (await server.read('sandbox://actors')).actors;
const ofKind = (actors, kind) => actors.filter((actor) => actor.kind === kind);
const untilNone = (server, kind) =>
  eventually(`no ${kind} is left`, async () => ofKind(await actorsOf(server), kind).length === 0);

async function withRunningJob(t) {
  const server = await serverFor(t);
  const experiment = await server.createExperiment({ environment_allowlist: ['MODE=private-value'] });
  await server.untilJob(await experiment.start(`${gate()} # private-command`), 'RUNNING');
  return { server, experiment };
}

test('a fresh server has one of each service, and no experiment or job', async (t) => {
  const actors = await actorsOf(await serverFor(t));
  const counts = ['registry', 'docker_client', 'persistence', 'experiment', 'job'].map(
    (kind) => ofKind(actors, kind).length,
  );
  assert.deepEqual(counts, [1, 1, 1, 0, 0]);
});

test('a job is the child of its experiment, under the registry, and each goes when its work is over', async (t) => {
  const { server, experiment } = await withRunningJob(t);
  const actors = await actorsOf(server);
  const [[registry], [owner], [job]] = ['registry', 'experiment', 'job'].map((kind) => ofKind(actors, kind));
  assert.deepEqual([registry.parent, owner.parent, job.parent], [null, registry.id, owner.id]);
  assert.ok(registry.children.includes(owner.id));
  assert.ok(owner.children.includes(job.id));
  for (const actor of actors) {
    assertFields(actor, { restarts: 0, state: /^(?!unresponsive)./ });
    assert.ok(Number.isInteger(actor.pending_requests));
  }

  await experiment.open();
  await untilNone(server, 'job');
  await experiment.call('destroy_experiment');
  await untilNone(server, 'experiment');
});

test('an actor shows its state and the names and times of its messages, never their content', async (t) => {
  const { server } = await withRunningJob(t);
  const actors = await actorsOf(server);
  for (const kind of ['registry', 'docker_client', 'persistence', 'experiment', 'job']) {
    const [{ id }] = ofKind(actors, kind);
    const actor = await server.read(`sandbox://actors/${id}`);
    assertFields(actor, { id, kind, state: /./ });
    assert.ok(actor.recent_messages.length > 0, kind);
    for (const message of actor.recent_messages) assertFields(message, { name: /./, at: UTC_TIME });
    assert.doesNotMatch(JSON.stringify(actor), /private-/);
  }
});
