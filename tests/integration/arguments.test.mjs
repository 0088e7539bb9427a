import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();
const experiment = await server.createExperiment();
const experiment_id = experiment.id;

for (const [what, tool, args, named] of [
  ['a missing argument', 'get_experiment', {}, /experiment_id/],
  ['null for a required argument', 'read_sandbox_file', { experiment_id, path: null }, /path/],
  ['a misspelt argument', 'create_experiment', { netwrok_mode: 'none' }, /netwrok_mode/],
  ['an object for a string', 'execute_experiment', { experiment_id, command: {} }, /command/],
  ['a word for a number', 'create_experiment', { cpu_limit: 'plenty' }, /cpu_limit/],
  ['a fraction for an integer', 'list_experiments', { limit: 1.5 }, /limit/],
  ['a number too large for any integer', 'list_experiments', { limit: 1e30 }, /limit/],
  ['a word for a boolean', 'inspect_changes', { experiment_id, include_diff: 'perhaps' }, /include_diff/],
  ['an object in a list of strings', 'collect_artifacts', { experiment_id, patterns: [{}] }, /patterns/],
  ['a status that does not exist', 'list_experiments', { status: 'SLEEPY' }, /status/],
  ['neither command nor argv', 'execute_experiment', { experiment_id }, /command.*argv|argv.*command/s],
  ['both command and argv', 'execute_experiment', { experiment_id, command: 'true', argv: ['true'] }, /argv/],
  ['an empty argv', 'execute_experiment', { experiment_id, argv: [] }, /argv/],
  ['a NUL in a command', 'execute_experiment', { experiment_id, command: 'true\0; false' }, /command/],
  ['a single experiment to compare', 'compare_experiments', { experiment_ids: [experiment_id] }, /experiment_ids/],
]) {
  test(`${what} is an invalid argument, and is named`, async () => {
    const error = await server.refusal(tool, args);
    assertCode(error, 'INVALID_ARGUMENT');
    assert.match(error.text, named);
  });
}

for (const [tool, args, name, highest] of [
  ['list_experiments', {}, 'limit', 200],
  ['inspect_changes', { experiment_id }, 'max_files_with_diff', 500],
]) {
  test(`${name} of ${tool} runs from 1 to ${highest}`, async () => {
    for (const value of [1, highest]) await assert.doesNotReject(server.call(tool, { ...args, [name]: value }));
    for (const value of [0, highest + 1]) {
      assertCode(await server.refusal(tool, { ...args, [name]: value }), 'INVALID_ARGUMENT');
    }
  });
}

test('numbers, booleans and arrays are accepted as strings', async () => {
  const other = await server.createExperiment({
    cpu_limit: '0.5',
    timeout: '77',
    setup_commands: '["echo a >a", "echo b"]',
  });
  assertFields(other.created.resource_limits, { cpu: 0.5, timeout: 77 });
  assert.deepEqual(
    other.created.setup_jobs.map(({ command }) => command),
    ['echo a >a', 'echo b'],
  );
  assertFields(await other.call('execute_experiment', { argv: '["echo", "x"]', background: 'false' }), {
    stdout: 'x\n',
  });
  assert.match((await other.call('inspect_changes', { include_diff: 'true' })).changes[0].diff, /^\+a$/m);
});

test('a string argument that looks like JSON stays a string', async () => {
  await experiment.writeFile('123', '["a", 1]');
  assert.equal(await experiment.readFile('123'), '["a", 1]');
});

test('null for an optional argument is the same as leaving it out', async () => {
  assert.equal(await experiment.output('pwd', { timeout: null, workdir: null, argv: null }), '/workspace\n');
});

test('every tool that takes an experiment says when there is no such one', async () => {
  const unknown = 'exp_000000000000';
  for (const [tool, args] of Object.entries({
    execute_experiment: { command: 'true' },
    run_tests: {},
    read_sandbox_file: { path: 'a' },
    write_sandbox_file: { path: 'a', content: '' },
    edit_sandbox_file: { path: 'a', old_text: 'a', new_text: 'b' },
    inspect_changes: {},
    collect_artifacts: { patterns: ['*'] },
    get_experiment: {},
    destroy_experiment: {},
  })) {
    assertCode(await server.refusal(tool, { experiment_id: unknown, ...args }), 'EXPERIMENT_NOT_FOUND', {
      experiment_id: unknown,
    });
  }
  assertCode(
    await server.refusal('compare_experiments', { experiment_ids: [experiment_id, unknown] }),
    'EXPERIMENT_NOT_FOUND',
  );
});

test('an id of the wrong form is not found either', async () => {
  for (const id of ['../exp', "' OR 1=1 --", 'x'.repeat(5000)]) {
    assertCode(await server.refusal('destroy_experiment', { experiment_id: id }), 'EXPERIMENT_NOT_FOUND');
  }
});

test('every tool that takes a job says when there is no such one', async () => {
  const job_id = 'job_000000000000';
  for (const tool of ['get_job_status', 'get_job_result', 'cancel_job']) {
    assertCode(await server.refusal(tool, { job_id }), 'JOB_NOT_FOUND', { job_id });
  }
});
