import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields, UTC_TIME } from '../support/assertions.mjs';
import { gate } from '../support/experiment.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

test('the history is an unbroken chain of every move, each with a time and a reason', async () => {
  const experiment = await server.createExperiment();
  await experiment.run('true');
  await experiment.run('false');
  await experiment.run('sleep 600', { timeout: 1 });
  const job_id = await experiment.start('sleep 600');
  await server.untilJob(job_id, 'RUNNING');
  await server.call('cancel_job', { job_id });
  const { report } = await experiment.call('destroy_experiment');

  const states = [
    'CREATING',
    'READY',
    'RUNNING',
    'READY',
    'RUNNING',
    'FAILED',
    'RUNNING',
    'TIMEOUT',
    'RUNNING',
    'CANCELLED',
    'DESTROYED',
  ];
  const { state_history } = await server.read(experiment.uri);
  assert.deepEqual(
    state_history.map(({ to }) => to),
    states,
  );
  assert.deepEqual(
    state_history.map(({ from }) => from),
    [null, ...states.slice(0, -1)],
  );
  for (const move of state_history) assertFields(move, { at: UTC_TIME, reason: /./ });
  // The failure and the timeout count; the cancelled job does not.
  assertFields(report, { commands_run: 4, failed_commands: 2 });
});

test('the last job to end decides the state, background or not', async () => {
  const experiment = await server.createExperiment();
  const job_id = await experiment.start(gate());
  await experiment.run('false');
  assert.equal(await experiment.status(), 'RUNNING');

  await experiment.open();
  await server.call('get_job_result', { job_id });

  assert.deepEqual(await experiment.states(), ['CREATING', 'READY', 'RUNNING', 'READY']);
});

test('setup commands run while the experiment is CREATING', async () => {
  const experiment = await server.createExperiment({ setup_commands: ['true', 'true'] });
  assert.deepEqual(await experiment.states(), ['CREATING', 'READY']);
});

test('the report of a live experiment is up to date', async () => {
  const experiment = await server.createExperiment({ objective: 'try it' });
  await experiment.writeFile('new.txt', 'one\ntwo\n');
  assertFields(await experiment.call('get_experiment'), {
    experiment_id: experiment.id,
    objective: 'try it',
    project_name: 'scratch',
    base_image: 'sandbox-test/busybox',
    status: 'READY',
    network_mode: 'none',
    resources: experiment.created.resource_limits,
    commands_run: 0,
    failed_commands: 0,
    test_summary: null,
    changes: { files_created: 1, files_modified: 0, files_deleted: 0, files_changed: 1, insertions: 2, deletions: 0 },
    artifacts: 0,
    host_working_tree: 'UNCHANGED',
    sandbox: 'LIVE',
  });
});

test('experiments are listed newest first, by status in any case, and up to a limit', async (t) => {
  const own = await serverFor(t);
  const [oldest, middle, newest] = [
    await own.createExperiment(),
    await own.createExperiment(),
    await own.createExperiment({ objective: 'last' }),
  ];
  await middle.call('destroy_experiment');
  const list = async (args) => (await own.call('list_experiments', args)).result;
  const ids = async (args) => (await list(args)).map(({ experiment_id }) => experiment_id);

  assert.deepEqual(await ids({}), [newest.id, middle.id, oldest.id]);
  assert.deepEqual(await ids({ limit: 2 }), [newest.id, middle.id]);
  assert.deepEqual(await ids({ status: 'ready' }), [newest.id, oldest.id]);
  assert.deepEqual(await ids({ status: 'Destroyed', limit: 1 }), [middle.id]);
  const [first, second] = await list({});
  assertFields(first, {
    project_name: 'scratch',
    objective: 'last',
    base_image: 'sandbox-test/busybox',
    status: 'READY',
    network_mode: 'none',
    created_at: UTC_TIME,
    destroyed_at: null,
  });
  assertFields(second, { objective: null, destroyed_at: UTC_TIME });
});
