import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { eventually } from '../support/eventually.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { query } from '../support/state-directory.mjs';

// A child, one in a session of its own, an orphan, and one that ignores TERM.
const tree = (sleep) => `${sleep} & setsid ${sleep} & (setsid ${sleep} &); (trap '' TERM; exec ${sleep}) &`;

const server = await sharedServer();
const experiment = await server.createExperiment();

test('a timeout kills the whole tree, and keeps what both streams held', async () => {
  const job_id = await experiment.start(`${tree('sleep 601')} echo out; echo err >&2; wait`, { timeout: 4 });
  assertFields(await server.call('get_job_result', { job_id }), {
    status: 'TIMEOUT',
    exit_code: null,
    stdout: 'out\n',
    stderr: /^err\n/,
    error: /./,
  });
  assert.equal(await experiment.countProcesses('sleep 601'), 0);
  assert.equal(await experiment.output('echo alive'), 'alive\n');
});

test('a timeout ends a job that floods, one that is stopped, and one that has closed its streams', async () => {
  const jobs = ['yes', 'echo out; kill -STOP $$', 'echo out; exec >&- 2>&-; sleep 605'];
  for (const job of await Promise.all(jobs.map((command) => experiment.run(command, { timeout: 4 })))) {
    assertFields(job, { status: 'TIMEOUT', stdout: /^(y|out)\n/, warnings: [] });
  }
  assert.doesNotMatch(await experiment.execDirectly('ps', '-o', 'args'), /yes|STOP|605/);
});

test('a script that times out never goes on to its next command', async () => {
  const script = (number) => experiment.run(`(sleep 606; touch late-${number}) & wait; touch later`, { timeout: 1 });
  for (const { status } of await Promise.all([1, 2, 3, 4].map(script))) assert.equal(status, 'TIMEOUT');
  assert.doesNotMatch(await experiment.execDirectly('ps', '-o', 'args'), /606/);
  assert.deepEqual(await experiment.files(), []);
});

test('a cancel kills the whole tree, keeps its output, and spares other jobs and their leftovers', async () => {
  await experiment.output('sleep 700 &');
  await experiment.start('sleep 700');
  const job_id = await experiment.start(`echo out; ${tree('sleep 602')} wait`);
  await experiment.untilProcesses('sleep 602', 4);

  const [cancelled, awaited] = await Promise.all([
    server.call('cancel_job', { job_id }),
    server.call('get_job_result', { job_id }),
  ]);

  assertFields(cancelled, { status: 'CANCELLED', exit_code: null, stdout: 'out\n', error: /./ });
  assert.equal(awaited.status, 'CANCELLED');
  assert.equal(await experiment.countProcesses('sleep 602'), 0);
  assert.equal(await experiment.countProcesses('sleep 700'), 2);
});

test('a cancelled script never goes on to its next command', async () => {
  // Repeated, because it is a race: a shell that sees its child die before its own signal comes moves on.
  for (let round = 0; round < 60; round++) {
    const job_id = await experiment.start(`(sleep 604; : >late-${round}) & wait`);
    await eventually('it sleeps', async () => (await experiment.run("ps -o args | grep 'sleep 604$'")).stdout);
    await server.call('cancel_job', { job_id });
  }
  assert.deepEqual(await experiment.files(), []);
});

test('TERM comes before KILL, so a program can tidy up', async () => {
  const job_id = await experiment.start("trap 'echo tidied >/tmp/note; exit' TERM; sleep 603 & wait");
  await experiment.untilProcesses('sleep 603', 1);
  await server.call('cancel_job', { job_id });
  assert.equal(await experiment.output('cat /tmp/note'), 'tidied\n');
});

test("no timeout, or 0, means the experiment's, and a call may ask for longer", async () => {
  const hasty = await server.createExperiment({ timeout: 1 });
  const jobs = await Promise.all([
    hasty.run('sleep 600'),
    hasty.run('sleep 600', { timeout: 0 }),
    hasty.run('sleep 1.5', { timeout: 60 }),
  ]);
  assert.deepEqual(
    jobs.map(({ status }) => status),
    ['TIMEOUT', 'TIMEOUT', 'COMPLETED'],
  );
});

test('a test run gets the longest time, unless the call, the experiment or the operator chose one', async () => {
  const timeoutOf = async (on, args) => {
    const { job_id } = await on.call('run_tests', { command: 'true', ...args });
    return query(server.installation, `SELECT timeout_seconds FROM jobs WHERE id = '${job_id}'`)[0].timeout_seconds;
  };
  const strict = await server.startAnother({ env: { SANDBOX_MCP_DEFAULT_TIMEOUT_SECONDS: '120' } });
  assert.equal(await timeoutOf(experiment), 1800);
  assert.equal(await timeoutOf(experiment, { timeout: 60 }), 60);
  assert.equal(await timeoutOf(await server.createExperiment({ timeout: 90 })), 90);
  assert.equal(await timeoutOf(await strict.createExperiment()), 120);
});
