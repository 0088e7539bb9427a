import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { makeProject } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer({ SANDBOX_MCP_DEFAULT_PIDS_LIMIT: '64' });
const experiment = await server.createExperiment({ base_image: 'sandbox-test/python' });
const python = (program) => ({ argv: ['python', '-c', program] });

for (const [what, args, hint] of [
  ['a missing module', python('import no_such_module'), null],
  ['a bare exit 127', { command: 'exit 127' }, null],
  ['words that hold error codes', { command: 'echo numberOfSteps; exit 1' }, null],
  ['a missing script', { command: './nope.sh' }, /file is not there/],
  ['a script with CRLF', { command: "printf '#!/bin/sh\\r\\n' >crlf; chmod +x crlf; ./crlf" }, /CRLF/],
  ['a whole command in argv', { argv: ['ls -la'] }, /Split it/],
  [
    'too many threads',
    python('import threading, time\nwhile True: threading.Thread(target=time.sleep, args=[99], daemon=True).start()'),
    /limit of 64 processes and threads/,
  ],
]) {
  test(`the hint for ${what} does not mislead`, async () => {
    const job = await experiment.call('execute_experiment', args);
    assert.notEqual(job.exit_code, 0);
    assertFields(job, { hint });
  });
}

test('what Python prints is seen before it ends', async () => {
  const job_id = await experiment.start('python -c "import time; print(1); time.sleep(999)"');
  assertFields(await server.call('get_job_result', { job_id, wait_for: '1' }), { matched: true, status: 'RUNNING' });
});

test('a test run has CI set, which keeps runners out of watch mode, unless it was given', async () => {
  const command = 'echo "[$CI]"';
  assert.equal(await experiment.output(command), '[]\n');
  assertFields(await experiment.call('run_tests', { command }), { stdout: '[true]\n' });
  const own = await server.createExperiment({ environment_allowlist: ['CI='] });
  assertFields(await own.call('run_tests', { command }), { stdout: '[]\n' });
});

test('a failure for want of the node_modules that stayed on the host names include', async () => {
  const project_path = makeProject(server, {
    'package.json': '{"scripts": {"test": "nyc tape"}}',
    'node_modules/tape/index.js': '',
  });
  const project = await server.createExperiment({ project_path, base_image: 'sandbox-test/node22' });
  assertFields(await project.call('run_tests'), { hint: /include \["node_modules"\]/ });
  assertFields(await project.run(`node -e 'require("tape")'`), { hint: /include \["node_modules"\]/ });
  assertFields(await project.run(`node -e 'require("./own")'`), { hint: null });
  assertFields(await project.run('cargo test'), { hint: /pick a base_image/ });
});

test('a missing dependency is to be installed, and the image is not blamed', async () => {
  const project_path = makeProject(server, { 'package.json': '{"scripts": {"test": "jest"}}' });
  const project = await server.createExperiment({ project_path, base_image: 'sandbox-test/node22' });
  const { hint } = await project.call('run_tests');
  assert.match(hint, /^jest is not installed.*npm install/);
  assert.doesNotMatch(hint, /base_image/);
});

test('apt, as a user who is not root, is told how to be root', async () => {
  const debian = await server.createExperiment({ base_image: 'sandbox-test/debian', user: '1000' });
  assertFields(await debian.run('apt-get install jq'), { stderr: /are you root/, hint: /with user "root"/ });
});

test('a failure for want of a withheld file names it', async () => {
  const project = await server.createExperiment({ project_path: makeProject(server, { 'certs/server.key': 'made up' }) });
  assertFields(await project.run('cat certs/server.key'), { hint: /withheld.*certs\/server\.key/ });
});

test("tests that cannot import the project's own package are told of PYTHONPATH, which mends them", async () => {
  const project_path = makeProject(server, {
    'src/cart/__init__.py': '',
    'test_cart.py': 'import unittest, cart\nclass Cart(unittest.TestCase):\n  def test_it(self): pass\n',
  });
  const project = await server.createExperiment({ project_path, base_image: 'sandbox-test/python' });
  const broken = await project.call('run_tests');
  assertFields(broken, { hint: /did not find cart\. .*PYTHONPATH=src/ });
  const mended = await project.call('run_tests', { command: `PYTHONPATH=src ${broken.command}` });
  assertFields(mended, { exit_code: 0, hint: null });
  assertFields(mended.test_summary, { passed: 1 });
});

test("a panic of Go's says that the counts are short", async () => {
  const command = "printf -- '--- FAIL: TestA (0.00s)\\npanic: oops [recovered]\\nFAIL\\tshop\\t0.1s\\n'; exit 1";
  assertFields(await experiment.call('run_tests', { command }), { hint: /tests after it are in no count/ });
});

test("a failure's place is relative to any workspace, and has no line in code that was put on one", async (t) => {
  const other = await serverFor(t, { env: { SANDBOX_MCP_WORKSPACE_PATH: '/srv/code' } });
  const own = await other.createExperiment();
  const placeOf = async (at) => {
    const command = `printf 'TAP version 13\\nnot ok 1 a\\n  ---\\n    at: Test.x (${at})\\n  ...\\n1..1\\n'; exit 1`;
    const [{ file, line }] = (await own.call('run_tests', { command })).test_summary.failures;
    return [file, line];
  };
  assert.deepEqual(await placeOf('/srv/code/test/a.js:7:12'), ['test/a.js', 7]);
  assert.deepEqual(await placeOf('/srv/code/test/a.js:1:74913'), ['test/a.js', null]);
});

test("a failure's place in a pnpm workspace is from the workspace's top", async () => {
  const output = ['TAP version 13', 'not ok 1 a', '  ---', '    at: Test.x (test/a.js:7:12)', '  ...', '1..1'];
  const project_path = makeProject(server, {
    'packages/api/test/a.js': '',
    'packages/web/test/a.js': '',
    output: output.map((line) => `packages/web test: ${line}\n`).join(''),
  });
  const project = await server.createExperiment({ project_path });
  const { test_summary } = await project.call('run_tests', { command: 'cat output; exit 1' });
  assertFields(test_summary.failures[0], { file: 'packages/web/test/a.js', line: 7 });
});
