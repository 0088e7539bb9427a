import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { Experiment, gate } from '../support/experiment.mjs';
import { eventually } from '../support/eventually.mjs';
import { listenerFor } from '../support/listener.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const IMPATIENT = { SANDBOX_MCP_MAX_WAIT_SECONDS: '1' };

const server = await sharedServer(IMPATIENT);

// On a slow machine even a plain creation outlasts one second.
async function readyExperiment(on) {
  const experiment = new Experiment(on, await on.call('create_experiment'));
  await eventually('it is ready', async () => (await experiment.status()) === 'READY');
  return experiment;
}

const finalResult = (job_id, on = server) =>
  eventually('the job ends', async () => {
    const job = await on.call('get_job_result', { job_id });
    return job.status === 'COMPLETED' && job;
  });

test('a long command comes back RUNNING with its output so far and the call to make next', async () => {
  const experiment = await readyExperiment(server);
  const { job_id, ...handle } = await experiment.run(`echo early; ${gate()}; echo late`);
  const unfinished = { status: 'RUNNING', exit_code: null, next: /get_job_result/ };
  assertFields(handle, unfinished);
  const withOutput = await eventually('it shows output', async () => {
    const running = await server.call('get_job_result', { job_id });
    return running.stdout && running;
  });
  assertFields(withOutput, { ...unfinished, stdout: 'early\n' });

  await experiment.open();

  const job = await finalResult(job_id);
  assertFields(job, { exit_code: 0, stdout: 'early\nlate\n' });
  assert.equal(job.next ?? null, null);
});

test('the summary of a long test run comes with its result', async () => {
  const experiment = await readyExperiment(server);
  const handle = await experiment.call('run_tests', { command: `${gate()}; echo '3 passed in 0.01s'` });
  assertFields(handle, { status: 'RUNNING', next: /get_job_result/ });
  await experiment.open();
  assertFields((await finalResult(handle.job_id)).test_summary, { outcome: 'passed', passed: 3 });
});

test('a long creation comes back CREATING, goes on, and calls on it wait for it', async (t) => {
  // The gate's opening and the rest of the creation must fit in one wait.
  const slower = await serverFor(t, { env: { SANDBOX_MCP_MAX_WAIT_SECONDS: '6' } });
  const created = await slower.call('create_experiment', { setup_commands: [`${gate()}; echo set up >made`] });
  assertFields(created, { status: 'CREATING', next: /_experiment/ });
  const experiment = new Experiment(slower, created);
  await eventually('setup runs', async () => (await experiment.resource('logs')).jobs[0]?.status === 'RUNNING');

  const [{ job_id }] = await Promise.all([experiment.run('cat made'), experiment.open()]);

  assertFields(await finalResult(job_id, slower), { exit_code: 0, stdout: 'set up\n' });
});

test('a stalled pull gives a handle, delays nobody else, and can be destroyed', async (t) => {
  const registry = await listenerFor(t, '127.0.0.1');
  const pulling = await serverFor(t, {
    env: { ...IMPATIENT, SANDBOX_MCP_ALLOWED_IMAGE_PREFIXES: `sandbox-test,${registry}` },
  });
  const created = await pulling.call('create_experiment', { base_image: `${registry}/stalled` });
  assertFields(created, { status: 'CREATING', next: /./ });
  const second = await pulling.call('create_experiment', { base_image: `${registry}/stalled` });
  assertFields(second, { status: 'CREATING', next: /Pulling .*stalled/ });

  await readyExperiment(pulling);

  const stalled = new Experiment(pulling, created);
  assert.equal(await stalled.status(), 'CREATING');
  assert.equal((await stalled.callUntilServed('destroy_experiment')).status, 'DESTROYED');
  assert.equal((await pulling.installation.containers()).length, 1);
});

test('a limit of 0 is no limit', async (t) => {
  const patient = await serverFor(t, { env: { SANDBOX_MCP_MAX_WAIT_SECONDS: '0' } });
  assert.equal(await (await patient.createExperiment()).output('sleep 0.2; echo waited'), 'waited\n');
});
