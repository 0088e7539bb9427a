import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { engineRequest, removeContainer } from '../support/engine.mjs';
import { gate } from '../support/experiment.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

const resultOf = (job_id) => server.call('get_job_result', { job_id });

async function withSleepingJob(args) {
  const experiment = await server.createExperiment(args);
  await experiment.writeFile('work', 'kept');
  const job_id = await experiment.start('sleep 600');
  await experiment.untilProcesses('sleep 600', 1);
  return { experiment, job_id };
}

for (const base_image of ['sandbox-test/busybox', 'sandbox-test/nonroot']) {
  test(`kill -9 -1 in ${base_image} ends its jobs, and the sandbox carries on`, async () => {
    const { experiment, job_id } = await withSleepingJob({ base_image });
    assert.equal((await experiment.run('kill -9 -1')).status, 'COMPLETED');
    assertFields(await resultOf(job_id), { status: 'COMPLETED', exit_code: 137 });
    assert.equal(await experiment.output('cat work'), 'kept');
  });
}

test('no signal from inside kills process 1', async () => {
  const { experiment, job_id } = await withSleepingJob();
  await experiment.output('for signal in TERM INT HUP QUIT USR1 STOP KILL; do kill -$signal 1; done');
  assert.equal(await experiment.readFile('work'), 'kept');
  assert.equal((await server.call('get_job_status', { job_id })).status, 'RUNNING');
});

test('the work can be read after a job has deleted the programs of its image', async () => {
  const experiment = await server.createExperiment();
  await experiment.output('echo kept >work; rm -rf /bin /tmp/* /tmp/.[a-z]*');
  assert.equal(await experiment.readFile('work'), 'kept\n');
  assert.equal((await experiment.call('destroy_experiment')).report.changes.files_created, 1);
});

test('a container killed from outside fails its job, and is started again with its files', async () => {
  const { experiment, job_id } = await withSleepingJob();
  await engineRequest('POST', `/containers/${await experiment.containerId()}/kill`);
  assertFields(await resultOf(job_id), { status: 'FAILED', exit_code: null, error: /./ });
  assert.equal(await experiment.output('cat work'), 'kept');
  assert.equal(await experiment.countProcesses('sleep 600'), 0);
  assert.deepEqual((await experiment.changedPaths()).created, ['work']);
});

test('a container removed from outside is named as the cause, can be destroyed, and harms no other', async () => {
  const [{ experiment, job_id }, bystander] = await Promise.all([withSleepingJob(), server.createExperiment()]);
  const unharmed = await bystander.start(gate());

  await removeContainer(await experiment.containerId());

  assertFields(await resultOf(job_id), { status: 'FAILED', error: /container|sandbox/ });
  const error = await experiment.refusal('read_sandbox_file', { path: 'work' });
  assertCode(error, 'SANDBOX_BACKEND_ERROR');
  assert.match(error.text, /removed|gone|no longer/);
  assert.equal((await experiment.call('get_experiment')).status, 'FAILED');
  assert.equal((await experiment.call('destroy_experiment')).status, 'DESTROYED');
  await bystander.open();
  assert.equal((await resultOf(unharmed)).exit_code, 0);
});
