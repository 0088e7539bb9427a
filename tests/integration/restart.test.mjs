import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { eventually } from '../support/eventually.mjs';
import { Experiment } from '../support/experiment.mjs';
import { makeProject } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';

for (const [how, end] of [
  ['stopped', (server) => server.stop()],
  ['terminated', (server) => server.kill('SIGTERM')],
  ['killed', (server) => server.kill()],
]) {
  test(`an experiment, its results and its baseline outlive a server that is ${how}`, async (t) => {
    const first = await serverFor(t);
    const before = await first.createExperiment({ project_path: makeProject(first, { file: 'old\n', same: '' }) });
    const job = await before.run('echo new | tee file');
    await end(first);

    const second = await first.startAnother();
    await second.untilSwept();

    const experiment = before.via(second);
    assertFields(await second.call('get_job_result', { job_id: job.job_id }), job);
    assert.equal(await experiment.output('cat file'), 'new\n');
    assert.deepEqual(await experiment.changedPaths(), { created: [], modified: ['file'], deleted: [] });
    assert.equal((await experiment.call('destroy_experiment')).container_removed, true);
  });

  test(`the work of a job is recovered when its server is ${how} under it`, async (t) => {
    const first = await serverFor(t);
    const before = await first.createExperiment({ project_path: makeProject(first, { file: 'old\n' }) });
    const job_id = await before.start('echo new >file; sleep 600');
    await before.untilProcesses('sleep 600', 1);
    await end(first);

    const second = await first.startAnother();

    assertFields(await second.call('get_job_result', { job_id }), { status: 'FAILED', error: /server/ });
    await before.via(second).call('destroy_experiment');
    assert.match(await before.via(second).resource('patch'), /^-old\n\+new$/m);
  });
}

test('jobs that a killed server left are FAILED, killed, and never run again', async (t) => {
  const first = await serverFor(t, { env: { SANDBOX_MCP_MAX_CONCURRENT_JOBS_PER_EXPERIMENT: '1' } });
  const before = await first.createExperiment();
  const jobs = [
    await before.start('echo running >>ran; setsid sleep 600 & sleep 600'),
    await before.start('echo queued >>ran'),
  ];
  await before.untilProcesses('sleep 600', 2);
  await first.kill();

  const second = await first.startAnother();

  await before.untilProcesses('sleep 600', 0);
  for (const job_id of jobs) {
    assertFields(await second.call('get_job_result', { job_id }), {
      status: 'FAILED',
      exit_code: null,
      error: /server/,
    });
  }
  const experiment = before.via(second);
  assert.equal(await experiment.status(), 'FAILED');
  assert.equal(await experiment.output('cat ran'), 'running\n');
});

test('a creation that a killed server left is FAILED, and its setup is killed', async (t) => {
  const first = await serverFor(t, { env: { SANDBOX_MCP_MAX_WAIT_SECONDS: '1' } });
  const before = new Experiment(first, await first.call('create_experiment', { setup_commands: ['sleep 600'] }));
  await eventually('setup runs', async () => (await before.resource('logs')).jobs[0]?.status === 'RUNNING');
  await before.untilProcesses('sleep 600', 1);
  await first.kill();

  const second = await first.startAnother({ env: {} });
  await second.untilSwept();

  const experiment = before.via(second);
  await eventually('it has failed', async () => (await experiment.status()) === 'FAILED');
  assert.equal((await experiment.resource('logs')).jobs[0].status, 'FAILED');
  assert.ok(!(await before.container()) || (await before.countProcesses('sleep 600')) === 0);
  await experiment.call('destroy_experiment');
  assert.deepEqual(await first.installation.containers(), []);
});

test('a server with a stricter policy runs nothing in what it would not have made, but destroys it', async (t) => {
  const first = await serverFor(t);
  const before = await first.createExperiment({ network_mode: 'enabled' });
  await first.stop();
  const experiment = before.via(await first.startAnother({ env: { SANDBOX_MCP_ALLOWED_NETWORK_MODES: 'none' } }));
  assertCode(await experiment.refusal('execute_experiment', { command: 'true' }), 'POLICY_VIOLATION');
  assert.equal((await experiment.call('destroy_experiment')).container_removed, true);
});
