import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode } from '../support/assertions.mjs';
import { Experiment, gate } from '../support/experiment.mjs';
import { MB, pidOfServer, withinMemory } from '../support/memory.mjs';
import { rawServerFor } from '../support/raw-server.mjs';
import { LEGACY, serverFor } from '../support/server.mjs';

const INVALID_REQUEST = -32600;
const MAX_DEPTH = 64;
const MAX_VALUES = 10_000;
const MAX_COMMAND_BYTES = 120 * 1024;
const MAX_IN_FLIGHT = 512;
const MAX_QUEUED_JOBS = 256;

// The message, its params and their _meta are three levels.
const pingWith = (json) => `{"jsonrpc":"2.0","method":"ping","params":{"_meta":{"x":${json}}},"id":"it"}`;
const nested = (depth) => '['.repeat(depth - 3) + ']'.repeat(depth - 3);
const zeros = (count) => `[${'0,'.repeat(count - 1)}0]`;

test('a message may reach the limits on depth and values, but not pass them', async (t) => {
  const server = await rawServerFor(t, { revision: LEGACY });
  for (const [fits, over, limit] of [
    [nested(MAX_DEPTH), nested(MAX_DEPTH + 1), /64 levels/],
    [zeros(MAX_VALUES - 10), zeros(MAX_VALUES + 1), /10000 values/],
  ]) {
    assert.deepEqual((await server.exchange(pingWith(fits))).result, {});
    assert.match((await server.exchange(pingWith(over))).error.message, limit);
  }
  const looksDeep = JSON.stringify('\\"[{,'.repeat(2 * MAX_VALUES));
  assert.deepEqual((await server.exchange(pingWith(looksDeep))).result, {});
});

for (const [what, make, limit] of [
  ['200 MB of text', () => `"${'x'.repeat(200 * MB)}"`, /16MB/],
  ['7 million levels', () => nested(7_000_000), /64 levels/],
  ['5 million objects', () => `[${'{},'.repeat(5_000_000)}{}]`, /10000 values/],
]) {
  test(`a message of ${what} is refused by its id and in bounded memory, and the next is served`, async (t) => {
    const server = await rawServerFor(t, { revision: LEGACY });
    const { id, error } = await withinMemory(pidOfServer(server), 64 * MB, () => server.exchange(pingWith(make())));
    assert.deepEqual([id, error.code], ['it', INVALID_REQUEST]);
    assert.match(error.message, limit);
    assert.deepEqual(await server.result('ping'), {});
  });
}

test('a list sent as a string is held to the same limits', async (t) => {
  const server = await serverFor(t);
  for (const setup_commands of [nested(4_000_000), `[${'"",'.repeat(1_500_000)}""]`]) {
    const refuse = () => server.refusal('create_experiment', { setup_commands });
    assert.match((await withinMemory(server.pid, 96 * MB, refuse)).text, /^\[INVALID_ARGUMENT\] .*setup_commands/);
  }
});

test('a command may reach its limit, and a longer one is told what to do', async (t) => {
  const experiment = await (await serverFor(t)).createExperiment();
  const command = (bytes) => 'echo ran #'.padEnd(bytes, 'x');
  assert.equal(await experiment.output(command(MAX_COMMAND_BYTES)), 'ran\n');
  const error = await experiment.refusal('execute_experiment', { command: command(MAX_COMMAND_BYTES + 1) });
  assert.match(error.text, /120 ?KB.*file/);
});

test('the queue of jobs may reach its limit, refuses more, and takes them again once it has run', async (t) => {
  const server = await serverFor(t, { env: { SANDBOX_MCP_MAX_CONCURRENT_JOBS_PER_EXPERIMENT: '1' } });
  const experiment = await server.createExperiment();
  await server.untilJob(await experiment.start(gate()), 'RUNNING');
  let job_id;
  await withinMemory(server.pid, 32 * MB, async () => {
    for (let count = 0; count < MAX_QUEUED_JOBS; count++) job_id = await experiment.start('echo >>ran');
    const error = await experiment.refusal('execute_experiment', { command: 'echo >>ran' });
    assertCode(error, 'CAPACITY_EXCEEDED', { limit: MAX_QUEUED_JOBS });
  });
  await experiment.open();
  await server.call('get_job_result', { job_id });
  assert.equal(await experiment.output('wc -l <ran'), `${MAX_QUEUED_JOBS}\n`);
});

test('requests beyond those in flight are refused in bounded memory, and the others are all answered', async (t) => {
  const extra = 5000;
  const server = await rawServerFor(t);
  const experiment = new Experiment(server, await server.call('create_experiment'));
  const job_id = await experiment.start(gate());
  await experiment.containerId();
  const answered = server.lines.length;
  const untilAnswers = (count) => server.until(`${count} are answered`, () => server.lines.length >= answered + count);

  await withinMemory(pidOfServer(server), 48 * MB, () => {
    const request = { name: 'get_job_result', arguments: { job_id } };
    for (let count = 0; count < MAX_IN_FLIGHT + extra; count++) server.send('tools/call', request);
    return untilAnswers(extra);
  });
  await experiment.open();
  await untilAnswers(MAX_IN_FLIGHT + extra);

  const answers = server.messages.slice(answered);
  assert.equal(answers.filter(({ error }) => /512 requests/.test(error?.message)).length, extra);
  assert.equal(answers.filter(({ result }) => result?.structuredContent.exit_code === 0).length, MAX_IN_FLIGHT);
});

test('large calls that wait for their turn, or gave up waiting, are held in bounded memory', async (t) => {
  const [writes, content] = [60, 'x'.repeat(8 * MB)];
  const server = await rawServerFor(t, { env: { SANDBOX_MCP_MAX_WAIT_SECONDS: '1' } });
  const { experiment_id } = await server.call('create_experiment', { setup_commands: [gate()] });
  const request = { name: 'write_sandbox_file', arguments: { experiment_id, path: 'file', content } };

  const answers = await withinMemory(pidOfServer(server), 256 * MB, () =>
    Promise.all(Array.from({ length: writes }, () => server.request('tools/call', request))),
  );

  for (const { error, result } of answers) assert.match(error?.message ?? result.content[0].text, /wait/i);
});
