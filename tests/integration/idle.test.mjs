import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode, assertFields, assertWarns } from '../support/assertions.mjs';
import { removeContainer, removeNetwork, stopContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { gate } from '../support/experiment.mjs';
import { makeProject } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';

// Three seconds.
const DROWSY = { SANDBOX_MCP_IDLE_MINUTES: '0.05' };
const FLEETING = { SANDBOX_MCP_EXPIRE_DAYS: '0.00004' };

const isRunning = async (experiment) => (await experiment.container()).State.Running;
const untilStopped = (experiment) => eventually('the container stops', async () => !(await isRunning(experiment)));
const stop = async (experiment) => stopContainer(await experiment.containerId());

for (const ending of ['EOF', 'SIGTERM', 'SIGKILL']) {
  test(`after ${ending} the container stops unaided, and the next server wakes it with its work`, async (t) => {
    const server = await serverFor(t, { env: DROWSY });
    const made = await server.createExperiment({ environment_allowlist: ['COLOUR=blue'] });
    await made.output('echo work >file; touch /tmp/scratch; sleep 4321 &');
    await made.containerId();

    await (ending === 'EOF' ? server.stop() : server.kill(ending));
    await untilStopped(made);

    const job = await made.via(await server.startAnother()).run('cat file; echo $COLOUR; ls /tmp; pidof sleep');
    assertFields(job, { stdout: 'work\nblue\nscratch\n' });
    assertWarns(job, /idle: its files are intact, but all processes are gone/);
  });
}

test('a job or a stream of calls keeps a sandbox awake while another stops', async (t) => {
  const server = await serverFor(t, { env: DROWSY });
  const working = await server.createExperiment();
  const job_id = await working.start(gate());
  const [visited, unused] = await Promise.all([server.createExperiment(), server.createExperiment()]);
  // Either may have stopped while the other was made.
  await visited.output('true');
  await unused.output('true');

  await eventually('the unused one stops', async () => {
    assert.deepEqual(await visited.call('read_sandbox_file', { path: '.' }), { result: '(an empty folder)\n' });
    return !(await isRunning(unused));
  });
  assertFields(await visited.run('true'), { warnings: [] });

  await working.open();
  assertFields(await server.call('get_job_result', { job_id }), { exit_code: 0, warnings: [] });
});

test('a stopped sandbox holds no slot, needs one to wake, and none to be destroyed', async (t) => {
  const ONE = { SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS: '1' };
  const server = await serverFor(t, { env: { ...DROWSY, ...ONE } });
  const sleeper = await server.createExperiment();
  await sleeper.output('echo work >file');
  await untilStopped(sleeper);
  await eventually('it is listed so', async () => (await server.call('list_experiments')).result[0].stopped);

  await (await server.startAnother({ env: ONE })).createExperiment();

  assertCode(await sleeper.refusal('execute_experiment', { command: 'true' }), 'CAPACITY_EXCEEDED');
  assertWarns(await sleeper.call('get_experiment'), /last save.*needs a slot/);
  assert.equal(await isRunning(sleeper), false);
  await sleeper.call('destroy_experiment');
  assert.match(await sleeper.resource('patch'), /^\+work$/m);
});

test('one stopped from outside, as by a reboot, holds no slot once a server has started', async (t) => {
  const server = await serverFor(t, { env: { SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS: '1' } });
  const experiment = await server.createExperiment();
  await experiment.start(gate());
  await experiment.containerId();
  await server.kill();
  await stop(experiment);

  const next = await server.startAnother();
  await next.untilSwept();
  await eventually('it is settled', async () => (await experiment.via(next).status()) === 'FAILED');

  await next.createExperiment();
  assert.equal(await isRunning(experiment), false);
});

test('whichever call wakes a sandbox warns, and so does the next command in any server, once', async (t) => {
  const server = await serverFor(t);
  const experiment = await server.createExperiment();
  for (const [tool, args] of [
    ['write_sandbox_file', { path: 'file', content: '' }],
    ['read_sandbox_file', { path: 'file' }],
    ['inspect_changes'],
    ['get_experiment'],
    ['collect_artifacts', { patterns: ['file'] }],
  ]) {
    await stop(experiment);
    assertWarns(await experiment.call(tool, args), /processes are gone/);
  }
  const elsewhere = experiment.via(await server.startAnother());
  assertWarns(await elsewhere.run('true'), /processes are gone/);
  assertFields(await elsewhere.run('true'), { warnings: [] });
});

test('work is saved before the stop, so pruning the container loses none', async (t) => {
  const server = await serverFor(t, { env: DROWSY });
  const experiment = await server.createExperiment();
  await experiment.output('echo work >file');
  await untilStopped(experiment);

  await removeContainer(await experiment.containerId());

  assert.match(await experiment.resource('patch'), /^\+work$/m);
});

test('a sandbox whose network was pruned wakes with a new one', async (t) => {
  const server = await serverFor(t);
  const experiment = await server.createExperiment({ network_mode: 'restricted' });
  await stop(experiment);
  await removeNetwork((await server.installation.networks())[0].Id);

  assert.match(await experiment.output('ip route'), /^default via/);

  await experiment.call('destroy_experiment');
  assert.deepEqual(await server.installation.networks(), []);
});

test('a /tmp in memory is lost in a stop, and the next command hears of that', async (t) => {
  const experiment = await (await serverFor(t, { env: { SANDBOX_MCP_TMPFS_SIZE_MB: '8' } })).createExperiment();
  await experiment.output('touch /tmp/scratch');
  await stop(experiment);
  const job = await experiment.run('ls /tmp');
  assertFields(job, { stdout: '' });
  assertWarns(job, /emptied its \/tmp/);
});

test('an expiry that cannot save the patch keeps the sandbox, and the next command hears of the restart', async (t) => {
  const server = await serverFor(t, { env: { ...FLEETING, SANDBOX_MCP_MAX_PROJECT_FILES: '2' } });
  const experiment = await server.createExperiment();
  await experiment.output('touch $(seq 20)');
  await stop(experiment);

  await eventually('the expiry fails', () => server.log.includes('experiment_not_expired'));

  const job = await experiment.run('ls | wc -l');
  assertFields(job, { stdout: '20\n' });
  assertWarns(job, /processes are gone/);
});

test('an unused experiment expires with its patch kept, and one with a job does not', async (t) => {
  const server = await serverFor(t, { env: FLEETING });
  const working = await server.createExperiment();
  await working.start(gate());
  const unused = await server.createExperiment({ project_path: makeProject(server, { file: 'old\n' }) });
  await unused.output('echo new >file');

  await eventually('it expires', async () => (await unused.status()) === 'DESTROYED');

  assert.equal(await unused.container(), null);
  assert.match(await unused.resource('patch'), /^-old\n\+new$/m);
  assertWarns(await unused.call('get_experiment'), /expired/);
  assert.equal(await working.status(), 'RUNNING');
});

test('a sandbox that stopped with no server alive expires at a later start, patch kept', async (t) => {
  const server = await serverFor(t, { env: DROWSY });
  const made = await server.createExperiment();
  await made.output('echo work >file');
  await made.containerId();
  await server.kill();
  await untilStopped(made);

  const experiment = made.via(await server.startAnother({ env: FLEETING }));

  await eventually('it expires', async () => (await experiment.status()) === 'DESTROYED');
  assert.match(await experiment.resource('patch'), /^\+work$/m);
});
