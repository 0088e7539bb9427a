import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { makeProject, named } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer({ SANDBOX_MCP_MAX_CONCURRENT_JOBS_PER_EXPERIMENT: '1' });

test('destroying cancels running and queued jobs, removes the container, and reports', async () => {
  const experiment = await server.createExperiment({ project_path: makeProject(server, named(['a'])) });
  await experiment.output('rm a');
  const jobs = [await experiment.start('sleep 600'), await experiment.start('sleep 600')];
  await experiment.untilProcesses('sleep 600', 1);

  const { report, ...outcome } = await experiment.call('destroy_experiment');

  assertFields(outcome, {
    experiment_id: experiment.id,
    status: 'DESTROYED',
    already_destroyed: false,
    container_removed: true,
    jobs_cancelled: 2,
  });
  assertFields(report, { status: 'DESTROYED', sandbox: 'DESTROYED', commands_run: 3 });
  assertFields(report.changes, { files_deleted: 1, deletions: 1 });
  assert.ok(Number.isInteger(report.duration_ms));
  assert.equal(await experiment.container(), null);
  for (const job_id of jobs) assert.equal((await server.call('get_job_result', { job_id })).status, 'CANCELLED');
});

test('destroying again does nothing, and gives the same report', async () => {
  const experiment = await server.createExperiment();
  const { report } = await experiment.call('destroy_experiment');
  assertFields(await experiment.call('destroy_experiment'), {
    status: 'DESTROYED',
    already_destroyed: true,
    container_removed: false,
    snapshot_removed: false,
    jobs_cancelled: 0,
    report,
  });
  assertFields(await experiment.call('get_experiment'), report);
});

test('what needs the sandbox is refused afterwards, and results can still be read', async () => {
  const experiment = await server.createExperiment();
  const job = await experiment.run('echo remembered');
  await experiment.call('destroy_experiment');
  for (const [tool, args] of Object.entries({
    execute_experiment: { command: 'true' },
    run_tests: {},
    read_sandbox_file: { path: 'a' },
    write_sandbox_file: { path: 'a', content: '' },
    edit_sandbox_file: { path: 'a', old_text: 'a', new_text: 'b' },
    collect_artifacts: { patterns: ['*'] },
  })) {
    assertCode(await experiment.refusal(tool, args), 'EXPERIMENT_DESTROYED', { experiment_id: experiment.id });
  }
  assertFields(await server.call('get_job_result', { job_id: job.job_id }), job);
});

test('DESTROYED stays when commands and another destroy arrive at the same time', async () => {
  const experiment = await server.createExperiment();
  const command = () =>
    experiment.run('sleep 600').then(
      ({ status }) => status,
      ({ code }) => code,
    );
  const [before, first, between, second, last] = await Promise.all([
    command(),
    experiment.call('destroy_experiment'),
    command(),
    experiment.call('destroy_experiment'),
    command(),
  ]);
  for (const outcome of [before, between, last]) assert.match(outcome, /^(CANCELLED|EXPERIMENT_DESTROYED)$/);
  assert.deepEqual([first.status, second.status], ['DESTROYED', 'DESTROYED']);
  const states = await experiment.states();
  assert.deepEqual(states.slice(states.indexOf('DESTROYED')), ['DESTROYED']);
});
