// What the engine holds for READ_ONLY_BIND_MOUNT: a volume that a loader fills, and that the sandbox cannot write.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { stopContainer } from '../support/engine.mjs';
import { makeProject } from '../support/project.mjs';
import { answer, engineProxyFor } from '../support/proxy.mjs';
import { serverFor } from '../support/server.mjs';

const readOnly = (server) => ({
  project_path: makeProject(server, { a: 'seen\n', '.env': 'SECRET=1\n' }),
  mount_strategy: 'READ_ONLY_BIND_MOUNT',
});

const leftOf = async ({ installation }) => [...(await installation.containers()), ...(await installation.volumes())];

test('no host folder is mounted, root has no way to write, and it wakes without its project', async (t) => {
  const server = await serverFor(t);
  const request = readOnly(server);
  const experiment = await server.createExperiment(request);
  assert.deepEqual(
    (await experiment.container()).Mounts.map(({ Type, Destination, RW }) => `${Type} ${Destination} ${RW}`),
    ['volume /workspace false'],
  );
  assert.equal((await server.installation.containers()).length, 1);

  await stopContainer(await experiment.containerId());
  rmSync(request.project_path, { recursive: true });

  assertFields(await experiment.run('id -u; cat a; ls -A; echo x >a'), { stdout: '0\nseen\na\n', stderr: /Read-only/ });
  await experiment.call('destroy_experiment');
  assert.deepEqual(await leftOf(server), []);
});

test('a creation that fails says why, and leaves no container and no volume', async (t) => {
  const full = (request, response) => request.resume().on('end', () => answer(response, 500, { message: 'disk full' }));
  const server = await serverFor(t, await engineProxyFor(t, { routes: { 'PUT /containers/ID/archive': full } }));
  assertFields(await server.refusal('create_experiment', readOnly(server)), {
    code: 'SANDBOX_STARTUP_FAILED',
    text: /disk full/,
  });
  assert.deepEqual(await leftOf(server), []);
});

test("a sweep spares a live sandbox's volume, and removes one that no record claims", async (t) => {
  const server = await serverFor(t);
  const experiment = await server.createExperiment(readOnly(server));
  const second = await server.startAnother();
  await second.untilSwept();
  assert.doesNotMatch(second.log, /orphan/);
  assert.equal(await experiment.via(second).output('cat a'), 'seen\n');

  await Promise.all([server.kill(), second.kill()]);
  rmSync(server.installation.stateDir, { recursive: true });
  await (await server.startAnother()).untilSwept();
  assert.deepEqual(await leftOf(server), []);
});
