import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { eventually } from '../support/eventually.mjs';
import { Experiment, gate } from '../support/experiment.mjs';
import { Installation } from '../support/installation.mjs';
import { LEGACY, serverFor, startServer } from '../support/server.mjs';
import { query } from '../support/state-directory.mjs';

test('two servers take turns at one experiment, and each sees what the other did', async (t) => {
  const one = await serverFor(t);
  const two = await one.startAnother();
  const mine = await one.createExperiment();
  const yours = mine.via(two);

  for (const [experiment, word] of [
    [mine, 'a'],
    [yours, 'b'],
    [mine, 'c'],
  ])
    await experiment.output(`printf ${word} >>turns`);

  assert.equal(await yours.readFile('turns'), 'abc');
  assertFields(await yours.call('get_experiment'), { commands_run: 3, status: 'READY' });
  await yours.call('destroy_experiment');
  assertCode(await mine.refusal('execute_experiment', { command: 'true' }), 'EXPERIMENT_DESTROYED');
});

test("while one server's job runs, another can look but not change, and its start disturbs nothing", async (t) => {
  const one = await serverFor(t);
  const mine = await one.createExperiment();
  await mine.writeFile('note', 'visible');
  const job_id = await mine.start(`${gate()}; echo done`);
  await one.untilJob(job_id, 'RUNNING');

  const two = await one.startAnother();
  await two.untilSwept();

  const yours = mine.via(two);
  assert.equal(await yours.readFile('note'), 'visible');
  assert.deepEqual((await yours.changedPaths()).created, ['note']);
  assert.equal((await two.call('get_job_status', { job_id })).status, 'RUNNING');
  assertCode(await yours.refusal('execute_experiment', { command: 'true' }), 'EXPERIMENT_BUSY');

  const [result] = await Promise.all([two.call('get_job_result', { job_id }), mine.open()]);
  assertFields(result, { exit_code: 0, stdout: 'done\n' });
  assert.equal(await yours.output('echo free'), 'free\n');
});

test('a server that starts while another is creating leaves that creation alone', async (t) => {
  const one = await serverFor(t, { env: { SANDBOX_MCP_MAX_WAIT_SECONDS: '1' } });
  const experiment = new Experiment(one, await one.call('create_experiment', { setup_commands: [gate()] }));
  await eventually('setup runs', async () => (await experiment.resource('logs')).jobs[0]?.status === 'RUNNING');

  await (await one.startAnother()).untilSwept();

  await experiment.open();
  await eventually('the creation is over', async () => (await experiment.status()) !== 'CREATING');
  assert.deepEqual(await experiment.states(), ['CREATING', 'READY']);
});

test('a server that starts on another state directory leaves a creation and a job alone', async (t) => {
  const one = await serverFor(t, { env: { SANDBOX_MCP_MAX_WAIT_SECONDS: '1' } });
  const create = async (args) => new Experiment(one, await one.call('create_experiment', args));
  const [creating, working] = await Promise.all([
    create({ setup_commands: [gate()], network_mode: 'restricted' }),
    create(),
  ]);
  await eventually('setup runs', async () => (await creating.resource('logs')).jobs[0]?.status === 'RUNNING');
  await eventually('the other is ready', async () => (await working.status()) === 'READY');
  const job_id = await working.start(gate());

  await (await serverFor(t)).untilSwept();

  await Promise.all([creating.open(), working.open()]);
  await one.untilJob(job_id, 'COMPLETED');
  await eventually('the creation is over', async () => (await creating.status()) !== 'CREATING');
  assert.deepEqual([await creating.status(), await working.status()], ['READY', 'READY']);
});

test('DESTROYED stays when another server submits commands and writes at the same time', async (t) => {
  const one = await serverFor(t);
  const two = await one.startAnother();
  const mine = await one.createExperiment();
  const yours = mine.via(two);
  const written = [];
  const workUntilRefused = async () => {
    for (let number = 0; ; number++) {
      await (number % 2 ? yours.output(`echo >file-${number}`) : yours.writeFile(`file-${number}`, ''));
      written.push(`file-${number}`);
      await yours.status();
    }
  };
  const refusal = workUntilRefused().catch((error) => error);
  await eventually('some work is done', () => written.length > 3);

  const destroy = () => mine.call('destroy_experiment').catch((error) => assertCode(error, 'EXPERIMENT_BUSY'));
  await eventually('it is destroyed', destroy);

  assert.match((await refusal).code, /^EXPERIMENT_(DESTROYED|BUSY)$/);
  const states = await yours.states();
  assert.deepEqual(states.slice(states.indexOf('DESTROYED')), ['DESTROYED']);
  assert.equal((await yours.call('inspect_changes')).totals.files_created, written.length);
  assert.deepEqual(await one.installation.containers(), []);
});

test('a server that was already running takes over from one that is killed', async (t) => {
  const one = await serverFor(t);
  const two = await one.startAnother();
  await two.untilSwept();
  const mine = await one.createExperiment();
  const job_id = await mine.start('sleep 600');
  await mine.untilProcesses('sleep 600', 1);

  await one.kill();

  assert.equal((await two.call('get_job_result', { job_id })).status, 'FAILED');
  assert.equal(await mine.countProcesses('sleep 600'), 0);
  assert.equal(await mine.via(two).output('echo mine now'), 'mine now\n');
});

test('four servers start on a new state directory and write at once, and killing one corrupts nothing', async (t) => {
  const installation = new Installation();
  const starts = [0, 1, 2, 3].map(() => startServer({ installation, revision: LEGACY }));
  t.after(async () => {
    await Promise.allSettled(starts.map(async (start) => (await start).close()));
    await installation.remove();
  });
  const servers = await Promise.all(starts);
  const [doomed, ...others] = await Promise.all(servers.map((server) => server.createExperiment()));
  const flood = (experiment) => Array.from({ length: 40 }, () => experiment.run('seq 5000'));
  const [cutShort, ...complete] = [doomed, ...others].map(flood);
  const settled = Promise.allSettled(cutShort);

  await cutShort[5];
  await servers[0].kill();

  const answered = (await settled).filter(({ value }) => value).map(({ value }) => value);
  for (const job of [...answered, ...(await Promise.all(complete.flat()))]) {
    assert.equal((await servers[1].call('get_job_status', { job_id: job.job_id })).exit_code, 0);
  }
  assert.deepEqual(query(installation, 'PRAGMA integrity_check'), [{ integrity_check: 'ok' }]);
});
