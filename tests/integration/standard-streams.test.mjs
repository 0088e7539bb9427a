import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields, UTC_TIME } from '../support/assertions.mjs';
import { Experiment } from '../support/experiment.mjs';
import { rawServerFor } from '../support/raw-server.mjs';

test('at the most talkative level, stdout is all protocol and stderr all JSON without values', async (t) => {
  const server = await rawServerFor(t, {
    args: ['--log-level', 'DEBUG'],
    env: { FORWARDED: 'value-1', MY_TOKEN: 'value-2' },
  });
  const experiment = new Experiment(
    server,
    await server.call('create_experiment', {
      environment_allowlist: ['FORWARDED', 'MY_TOKEN', 'LITERAL=value-3', 'MY_PASSWORD=value-4', 'not a name=value-5'],
    }),
  );
  const { job_id } = await experiment.run('echo out; echo err >&2; printf "\\377\\n"');
  await server.exchange('{"LITERAL=value-3');
  await experiment.call('destroy_experiment');
  await server.end();

  for (const message of server.messages) {
    assert.equal(message.jsonrpc, '2.0');
    assert.ok(message.result ?? message.error, JSON.stringify(message));
  }
  const entries = server.log
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  for (const entry of entries) assertFields(entry, { event: /./, level: /./, timestamp: UTC_TIME });
  assert.ok(
    entries.some((entry) => entry.experiment_id === experiment.id),
    server.log,
  );
  assert.ok(
    entries.some((entry) => entry.job_id === job_id),
    server.log,
  );
  assert.ok(
    entries.some((entry) => entry.operation),
    server.log,
  );
  assert.doesNotMatch(server.log, /value-\d/);
});

test('the server exits cleanly at the end of its input, having written nothing unasked', async (t) => {
  const server = await rawServerFor(t);
  assert.deepEqual(await server.end(), { code: 0, signal: null });
  assert.deepEqual(server.lines, []);
});

test('the end of input does not wait for a running command', async (t) => {
  const server = await rawServerFor(t);
  const experiment = new Experiment(server, await server.call('create_experiment'));
  server.send('tools/call', {
    name: 'execute_experiment',
    arguments: { experiment_id: experiment.id, command: 'sleep 600' },
  });
  await experiment.untilProcesses('sleep 600', 1);
  assert.deepEqual(await server.end(), { code: 0, signal: null });
});

for (const signal of ['SIGINT', 'SIGTERM']) {
  test(`${signal} ends the server without a crash, and its sandbox stays`, async (t) => {
    const server = await rawServerFor(t);
    await server.call('create_experiment');
    const ending = await server.end(signal);
    assert.ok([null, signal].includes(ending.signal), ending.signal);
    assert.equal((await server.installation.containers()).length, 1);
  });
}
