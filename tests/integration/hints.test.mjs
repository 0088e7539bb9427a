import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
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
