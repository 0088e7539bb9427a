import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { eventually } from '../support/eventually.mjs';
import { gate } from '../support/experiment.mjs';
import { serverFor } from '../support/server.mjs';

const SOURCE = fileURLToPath(new URL('preloaded/throwing_lock.cpp', import.meta.url));

test('an actor that throws answers its caller and is restarted, and another experiment notices nothing', async (t) => {
  const plain = await serverFor(t);
  const [library, trigger] = ['bug.so', 'trigger'].map((name) => join(plain.installation.root, name));
  execFileSync('g++', ['-shared', '-fPIC', '-o', library, SOURCE]);
  const server = await plain.startAnother({ env: { LD_PRELOAD: library, PLANTED_BUG_FILE: trigger } });
  await server.untilSwept();
  const [unlucky, bystander] = await Promise.all([server.createExperiment(), server.createExperiment()]);
  const job_id = await bystander.start(`${gate()}; echo undisturbed`);
  await unlucky.output('echo work >file; sleep 4321 &');
  // Returns only once the lock has been let go, so the next call must take it anew.
  await unlucky.via(plain).writeFile('other', '');

  writeFileSync(trigger, '');
  assertCode(await unlucky.refusal('execute_experiment', { command: 'echo ran >>file' }), 'INTERNAL_ERROR');

  const restarts = async ({ id }) =>
    (await server.read('sandbox://actors')).actors.find((actor) => actor.id === id)?.restarts;
  await eventually('it is restarted', async () => (await restarts(unlucky)) === 1);
  await eventually('the cause is logged', () => /actor_crashed.*a planted bug/.test(server.log));
  assert.equal(await unlucky.output('cat file'), 'work\n');
  assert.equal(await unlucky.countProcesses('sleep 4321'), 1);
  await bystander.open();
  assertFields(await server.call('get_job_result', { job_id }), { stdout: 'undisturbed\n', warnings: [] });
  assert.equal(await restarts(bystander), 0);
});
