import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { engineRequest, removeContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { gate } from '../support/experiment.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer({ SANDBOX_MCP_TMPFS_SIZE_MB: '512' });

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

test('1,000 orphans under a limit of 512 leave no zombie, while their job runs or after it', async () => {
  const experiment = await server.createExperiment();
  assert.equal(experiment.created.resource_limits.pids, 512);
  const orphans = 'for n in $(seq 1000); do (true &) || exit; done';
  const untilNoZombie = () =>
    eventually('no zombie is left', async () => !(await experiment.execDirectly('ps', '-o', 'stat')).includes('Z'));

  const job_id = await experiment.start(`${orphans}; exec sleep 601`);
  await experiment.untilProcesses('sleep 601', 1);
  await untilNoZombie();
  assert.equal((await server.call('cancel_job', { job_id })).stderr, '');

  await experiment.output(`(${gate()}; ${orphans}; exec sleep 602) &`);
  await experiment.open();
  await experiment.untilProcesses('sleep 602', 1);
  await untilNoZombie();
  assert.equal(await experiment.output('echo forks | cat'), 'forks\n');
});

for (const [what, command, outcome] of [
  ['runs out of memory', 'dd if=/dev/zero of=/dev/null bs=128M count=1', { oom_killed: true, hint: /memory/ }],
  ['runs out of memory in a child', 'tail /dev/zero; exit 1', { oom_killed: true, hint: /memory/ }],
  ['fills /tmp', 'cat /dev/zero >/tmp/fill', { oom_killed: false, hint: /\/tmp/ }],
  ['fills /dev/shm', 'cat /dev/zero >/dev/shm/fill', { oom_killed: false, hint: /\/dev\/shm/ }],
  ['kills every process', 'kill -9 -1 $$', { exit_code: 137, oom_killed: false }],
]) {
  test(`a job that ${what} is answered, its sandbox carries on, and no other is harmed`, async () => {
    const [experiment, bystander] = await Promise.all([
      server.createExperiment({ memory_limit: '64MB' }),
      server.createExperiment(),
    ]);
    const unharmed = await bystander.start(gate());

    assertFields(await experiment.run(command), { status: 'COMPLETED', ...outcome });

    await experiment.writeFile('work', 'kept');
    assert.equal(await experiment.output('cat work'), 'kept');
    await bystander.open();
    assert.equal((await resultOf(unharmed)).exit_code, 0);
  });
}

test('the call after a job that killed the relay goes through, though the relay is slow to die', async () => {
  const experiment = await server.createExperiment({ base_image: 'sandbox-test/busybox' });
  // The relay gets its last turn behind a busy loop on the same core.
  const killRelay = `relay=$(ps -o pid,ppid | awk '$1 > 1 && $2 == 0 { print $1 }')
    core=$(taskset -p $$ | sed 's/.* //'); core=$((0x$core & -0x$core))
    taskset -p $core $relay && renice -n 19 -p $relay || exit
    taskset $core timeout 1 sh -c 'while :; do :; done' &
    sleep 0.05; kill -9 $relay`;
  for (let round = 0; round < 8; round++) {
    await experiment.output(killRelay);
    await experiment.writeFile('work', `${round}`);
  }
  assert.equal(await experiment.readFile('work'), '7');
});

test('when leftovers hold all the pids, the next command names the cause, and the work can be saved', async () => {
  const [experiment, bystander] = await Promise.all([server.createExperiment(), server.createExperiment()]);
  const fill = 'while :; do sleep 600 & done';
  await experiment.writeFile('work', 'kept\n');
  assertFields(await experiment.run(fill), { status: 'COMPLETED', hint: /limit of 512 processes/ });

  const next = await experiment.run(fill);

  assert.match(`${next.hint} ${next.error}`, /limit of 512 processes/);
  assert.equal(await bystander.output('echo forks | cat'), 'forks\n');
  await experiment.call('destroy_experiment');
  assert.match(await experiment.resource('patch'), /^\+kept$/m);
});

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

test('a container removed between jobs is named as the cause, and its last changes are kept', async () => {
  const experiment = await server.createExperiment();
  await experiment.writeFile('work', 'kept\n');
  await experiment.call('inspect_changes');

  await removeContainer(await experiment.containerId());

  assert.match((await experiment.refusal('execute_experiment', { command: 'true' })).text, /removed|gone|no longer/);
  await experiment.call('destroy_experiment');
  assert.match(await experiment.resource('patch'), /^\+kept$/m);
});
