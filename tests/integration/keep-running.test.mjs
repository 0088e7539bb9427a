// Servers inside a sandbox.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields, assertWarns } from '../support/assertions.mjs';
import { stopContainer } from '../support/engine.mjs';
import { makeProject } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();
const SERVE = 'echo started; sleep 0.3; httpd -p 8080';
const FETCH = 'wget -qO- 127.0.0.1:8080/page';
const start = (args) => server.createExperiment({ project_path: makeProject(server, { 'site/page': 'hello' }), ...args });

test('a server tells its port, outlives the timeout, and runs again on waking, in a fork and in a replay', async () => {
  const experiment = await start({ timeout: 1, user: '4321' });
  const job = await experiment.run(SERVE, { keep_running: true, workdir: 'site' });
  assertFields(job, { status: 'RUNNING', stdout: 'started\n', ports: [8080], next: new RegExp(`forward ${experiment.id} 8080`) });
  assertFields(await server.call('get_job_result', { job_id: job.job_id, wait_seconds: 2 }), { status: 'RUNNING' });
  assert.equal(await experiment.status(), 'READY');

  await experiment.output('sleep 1000 &');
  const [fork] = await experiment.fork('copy');
  assertWarns(fork.created, /does not have these processes: 'sleep 1000'\./);
  assert.equal(fork.created.keep_running_job_ids.length, 1);
  await stopContainer(await experiment.containerId());
  const replay = await fork.replay();
  assertFields(replay.created, { first_difference: null });
  for (const one of [fork, experiment]) assert.equal(await one.output(FETCH), 'hello');
  await replay.output(`until ${FETCH}; do sleep 0.02; done`, { timeout: 60 });

  assertFields(await server.call('cancel_job', { job_id: job.job_id }), { status: 'CANCELLED' });
  assert.equal((await experiment.fork('later'))[0].created.keep_running_job_ids, undefined);
});

test('one that cannot start answers at once, with its error', async () => {
  const experiment = await start();
  assertFields(await experiment.run('echo no config >&2; exit 3', { keep_running: true }), { exit_code: 3, stderr: 'no config\n' });
  assertFields(await experiment.refusal('execute_experiment', { command: 'x', keep_running: true, interactive: true }), { code: 'INVALID_ARGUMENT' });
});
