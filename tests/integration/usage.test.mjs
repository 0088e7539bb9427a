import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields, assertWarns } from '../support/assertions.mjs';
import { outputOf } from '../support/command-line.mjs';
import { eventually } from '../support/eventually.mjs';
import { engineProxyFor } from '../support/proxy.mjs';
import { serverFor } from '../support/server.mjs';
import { imageFor } from '../support/service-image.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer({ SANDBOX_MCP_MAX_DISK_BYTES: '20MB' });

const keepWriting = (path) => `while :; do head -c 1000000 /dev/zero >>${path}; sleep 0.05; done`;
const CAUSE = /disk limit is 20MB \(SANDBOX_MCP_MAX_DISK_BYTES\)/;

test('usage shows on jobs, reports, comparisons and the command line', async () => {
  const [hungry, modest] = await Promise.all([server.createExperiment(), server.createExperiment()]);
  const { usage } = await hungry.run('dd if=/dev/urandom of=/dev/null bs=60M count=1');
  await modest.run('true');
  assert.ok(usage.peak_memory_bytes > 30e6 && usage.cpu_ms > 0, JSON.stringify(usage));

  assertFields(await hungry.call('get_experiment'), { usage });
  const { experiments, dimensions } = await server.call('compare_experiments', {
    experiment_ids: [hungry.id, modest.id],
  });
  assertFields(
    experiments.find(({ experiment_id }) => experiment_id === hungry.id),
    { usage },
  );
  assert.ok(dimensions.usage[modest.id].peak_memory_bytes < 30e6);
  assert.match(outputOf(server.installation, ['show', hungry.id]), /^Usage +\S+ of CPU, [\d.]+MB of memory/m);
});

test('a job that keeps writing is ended with the cause, wherever it writes, and the sandbox can clear up', async () => {
  const experiment = await server.createExperiment();

  assertFields(await experiment.run(keepWriting('/var-log')), { status: 'FAILED', exit_code: null, error: CAUSE });

  assert.equal(await experiment.output('sleep 2; echo read'), 'read\n', 'what does not write may run');
  assert.equal(await experiment.output('rm /var-log; head -c 5000000 /dev/zero >file; sleep 2; echo fine'), 'fine\n');
});

test("an image's volume counts too", async (t) => {
  const experiment = await server.createExperiment({
    base_image: await imageFor(t, { Cmd: ['sh'], Volumes: { '/data': {} } }),
  });
  let job = await experiment.run(keepWriting('/data/file'), { timeout: 600 });
  while (job.status === 'RUNNING') job = await server.call('get_job_result', { job_id: job.job_id });
  assertFields(job, { status: 'FAILED', error: CAUSE });
  await experiment.call('destroy_experiment');
});

test('the limit holds when the engine gives no answer about volumes', async (t) => {
  const routes = { 'GET /system/df': (request, response) => response.destroy() };
  const { env } = await engineProxyFor(t, { routes });
  const own = await serverFor(t, { env: { ...env, SANDBOX_MCP_MAX_DISK_BYTES: '20MB' } });
  const experiment = await own.createExperiment({ environment_allowlist: ['KEPT=in a volume'] });
  assertFields(await experiment.run(keepWriting('/file')), { status: 'FAILED', error: CAUSE });
});

test('a process that a job left behind is stopped with its sandbox, and the next job is told why', async () => {
  const experiment = await server.createExperiment();
  await experiment.output(`echo work >file; (${keepWriting('/big')}) &`);

  await eventually('it has stopped', async () => !(await experiment.container()).State.Running);

  const job = await experiment.run('rm /big; cat file');
  assertFields(job, { stdout: 'work\n' });
  assertWarns(job, /a process in it went on writing/);
});

test('short commands, one after the other, do not shield a process that was left behind', async () => {
  const experiment = await server.createExperiment();
  const startedAt = async () => (await experiment.container()).State.StartedAt;
  const first = await startedAt();
  await experiment.output(`(${keepWriting('/big')}) &`);

  await eventually('it has been stopped, and woken', async () => {
    await experiment.run('sleep 0.1');
    return (await startedAt()) !== first;
  });

  assert.doesNotMatch(await experiment.output('ps -o args'), /big/);
});
