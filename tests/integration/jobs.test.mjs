import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { gate } from '../support/experiment.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer({ SANDBOX_MCP_MAX_CONCURRENT_JOBS_PER_EXPERIMENT: '2' });

const statusOf = (job_id) => server.call('get_job_status', { job_id });
const resultOf = (job_id) => server.call('get_job_result', { job_id });

async function withBothSlotsTaken() {
  const experiment = await server.createExperiment();
  const running = [await experiment.start(gate('first')), await experiment.start(gate('second'))];
  for (const job of running) await server.untilJob(job, 'RUNNING');
  return experiment;
}

test('a background job is handed back at once, can be watched, and gives its result', async () => {
  const experiment = await server.createExperiment();
  const command = `${gate()}; echo done; exit 4`;
  const { job_id, ...handle } = await experiment.run(command, { background: true });
  assertFields(handle, { status: 'PENDING', exit_code: null, duration_ms: null });

  await server.untilJob(job_id, 'RUNNING');
  const running = await statusOf(job_id);
  assertFields(running, { job_id, experiment_id: experiment.id, command, exit_code: null, finished: false });
  assert.ok(Number.isInteger(running.elapsed_ms));

  const [result] = await Promise.all([resultOf(job_id), experiment.open()]);
  assertFields(result, { job_id, status: 'COMPLETED', exit_code: 4, stdout: 'done\n' });
  assertFields(await statusOf(job_id), {
    status: 'COMPLETED',
    exit_code: 4,
    finished: true,
    elapsed_ms: result.duration_ms,
  });
});

test('jobs beyond the limit queue, and start in order as slots come free', async () => {
  const experiment = await withBothSlotsTaken();
  const queued = [];
  for (const name of ['a', 'b', 'c']) queued.push(await experiment.start(`echo ${name} >>order`));
  await experiment.writeFile('order', 'files need no slot\n');
  for (const job of queued) assertFields(await statusOf(job), { status: 'PENDING', finished: false });

  await experiment.open('first');

  await Promise.all(queued.map(resultOf));
  assert.equal(await experiment.readFile('order'), 'files need no slot\na\nb\nc\n');
});

test('a full queue delays no other experiment', async () => {
  await withBothSlotsTaken();
  assert.equal(await (await server.createExperiment()).output('echo free'), 'free\n');
});

test('a job cancelled in the queue never runs', async () => {
  const experiment = await withBothSlotsTaken();
  const job_id = await experiment.start('touch ran');
  assertFields(await server.call('cancel_job', { job_id }), {
    status: 'CANCELLED',
    exit_code: null,
    duration_ms: null,
  });
  await experiment.open('first');
  assert.deepEqual(await experiment.files(), []);
});

test('cancelling a job that has ended changes nothing', async () => {
  const experiment = await server.createExperiment();
  const job = await experiment.run('echo over');
  assert.deepEqual(await server.call('cancel_job', { job_id: job.job_id }), job);
  assert.equal(await experiment.status(), 'READY');
});
