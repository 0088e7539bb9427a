import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { makeProject } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

const pythonProject = (source) =>
  server.createExperiment({
    project_path: makeProject(server, { 'pytest.ini': '', 'test_it.py': source }),
    base_image: 'sandbox-test/python',
  });

test("a silent run is counted from the JUnit report that it wrote, and never from an earlier one's", async () => {
  const experiment = await pythonProject('def test_good():\n    pass\n\ndef test_bad():\n    assert 1 == 2\n');
  const summary = async (command) => (await experiment.call('run_tests', { command })).test_summary;
  const reporting = 'pytest --junitxml=build/test-results/junit.xml';

  const silent = await summary(`${reporting} >/dev/null`);
  assertFields(silent, { outcome: 'failed', passed: 1, failed: 1 });
  assertFields(silent.failures[0], { name: /test_bad/, message: /1 == 2/ });
  assertFields(await summary('true'), { outcome: 'unknown', total: null });
  assertFields(await summary(reporting), { total: 2 });
});

for (const [what, failing] of [
  ['all', 'True'],
  ['two', 'number in (7, 4000)'],
]) {
  test(`a run of 5,000 tests, ${what} failing, takes about 2,000 tokens and says what broke and where`, async () => {
    const experiment = await pythonProject(
      `import pytest\n\n@pytest.mark.parametrize("number", range(5000))\ndef test_number(number):\n    if ${failing}:\n        raise ValueError(f"bad number {number}")\n`,
    );

    const { job_id } = await experiment.call('run_tests', {
      command: 'COLUMNS=200 pytest -v --tb=line',
      timeout: 600,
      background: true,
    });
    let result;
    do result = await server.call('get_job_result', { job_id });
    while (result.status === 'RUNNING');

    assert.ok(JSON.stringify(result).length <= 7000, `${JSON.stringify(result).length} characters`);
    assertFields(result.test_summary, { outcome: 'failed', total: 5000 });
    assertFields(result.test_summary.failures[0], { name: /test_number/, file: /test_it\.py$/, message: /bad number/ });
    const found = await server.call('get_job_result', { job_id, grep: 'FAILED.*\\[4000\\]' });
    assert.match(found.stdout, /bad number 4000/);
  });
}
