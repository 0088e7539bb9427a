import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { makeProject } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();
const empty = await server.createExperiment();

const summaryOf = async (command) => (await empty.call('run_tests', { command })).test_summary;

test('with no runner to be found, the error asks for a command', async () => {
  const error = await empty.refusal('run_tests');
  assertCode(error, 'NO_TEST_RUNNER');
  assert.match(error.text, /command/);
});

test('the marker of highest rank in the workspace, as it is now, picks the runner', async () => {
  // Busybox has none of these runners, so only the choice shows.
  const experiment = await server.createExperiment();
  for (const [marker, content, framework, command] of [
    ['Makefile', 'test:\n', 'make', /^make test/],
    ['pyproject.toml', '', 'pytest', /pytest/],
    ['package.json', '{"scripts": {"test": "true"}}', 'npm', /^npm test/],
    ['go.mod', '', 'go', /^go test .*\.\/\.\.\./],
    ['Cargo.toml', '', 'cargo', /^cargo test/],
  ]) {
    await experiment.writeFile(marker, content);
    const job = await experiment.call('run_tests');
    assertFields(job, { framework, command });
    assertFields(job.test_summary, {
      framework,
      detected: false,
      total: null,
      passed: null,
      failed: null,
      outcome: 'error',
    });
  }
});

test("CTest's suites are run, and not a make target that only runs a demo", async () => {
  const project_path = makeProject(server, {
    'CMakeLists.txt': 'enable_testing()\nadd_test(NAME sums COMMAND sums)\n',
    Makefile: 'test: demo\n\t./demo\n',
  });
  const experiment = await server.createExperiment({ project_path });
  assertFields(await experiment.call('run_tests'), { command: /^cmake .*ctest/ });
});

test('a real pytest run gives counts, names and where each failure is', async () => {
  const project_path = makeProject(server, {
    'pytest.ini': '',
    'test_it.py':
      'import pytest\ndef test_good(): pass\ndef test_bad(): assert 1 == 2\ndef test_later(): pytest.skip()\n',
  });
  const experiment = await server.createExperiment({ project_path, base_image: 'sandbox-test/python' });

  const { job_id, exit_code, test_summary } = await experiment.call('run_tests');

  assert.equal(exit_code, 1);
  assertFields(test_summary, {
    framework: 'pytest',
    detected: true,
    outcome: 'failed',
    total: 3,
    passed: 1,
    failed: 1,
    skipped: 1,
    failing_tests: ['test_it.py::test_bad'],
    failures_total: 1,
  });
  assertFields(test_summary.failures[0], { name: 'test_it.py::test_bad', file: 'test_it.py', message: /1 == 2/ });
  assert.deepEqual((await server.call('get_job_result', { job_id })).test_summary, test_summary);
  assert.deepEqual((await experiment.call('get_experiment')).test_summary, test_summary);
  assert.deepEqual((await experiment.changedPaths()).created, []);
});

test('counts come from the whole output, even the part that capture drops', async () => {
  const summary = await summaryOf(
    "seq 400000; echo '1 failed, 2 passed in 0.1s'; seq 400000; echo '4 passed in 0.1s'; exit 1",
  );
  assertFields(summary, { passed: 6, failed: 1, outcome: 'failed' });
});

test('passing needs exit 0, no failure and at least one pass', async () => {
  for (const [command, outcome] of [
    ["echo '2 passed in 0.1s'", 'passed'],
    ["echo '2 passed in 0.1s'; exit 1", 'error'],
    ["echo '1 failed, 2 passed in 0.1s'", 'failed'],
    ["echo 'no tests ran in 0.1s'; exit 5", 'no_tests'],
    ['true', 'unknown'],
  ]) {
    assert.equal((await summaryOf(command)).outcome, outcome, command);
  }
});

test('at most 25 failing tests are named', async () => {
  for (const count of [25, 26]) {
    const summary = await summaryOf(
      `for n in $(seq ${count}); do echo "FAILED t.py::test_$n"; done; echo '${count} failed in 0.1s'; exit 1`,
    );
    assert.deepEqual([summary.failed, summary.failing_tests.length], [count, 25]);
  }
});

test('a run that times out has not passed, whatever it printed', async () => {
  const { status, test_summary } = await empty.call('run_tests', {
    command: "echo '2 passed in 0.1s'; sleep 600",
    timeout: 1,
  });
  assert.deepEqual([status, test_summary.outcome], ['TIMEOUT', 'error']);
});

test('the only folder with tests is used, and several are named', async () => {
  const makefile = 'test:\n';
  const experiment = await server.createExperiment({
    project_path: makeProject(server, { 'core/Makefile': makefile, 'examples/Makefile': makefile, 'notes/a': '' }),
  });
  assertFields(await experiment.call('run_tests'), { command: 'make test', warnings: ['The tests ran in core, the only folder in which a runner was found.'] });
  await experiment.writeFile('web/Makefile', makefile);
  assertFields(await experiment.refusal('run_tests'), { text: /'workdir': core.*web/ });
});
