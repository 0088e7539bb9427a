// A command that gets the shell which started ahead of it must end as one with a new shell does.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { engineRequest } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

const create = () => server.createExperiment({ base_image: 'sandbox-test/debian' });

/** Runs `command`, and resolves once the engine shows the shell that waits for the next one. */
async function runAndAwaitShell(experiment, command = 'true', args = {}) {
  const container = await experiment.containerId();
  await experiment.output(command, args);
  await eventually('a shell waits', async () => {
    const { Processes } = await engineRequest('GET', `/containers/${container}/top`);
    return Processes.flat().some((field) => field.includes('BASH_EXECUTION_STRING'));
  });
}

const LINES = [
  'echo "$0" $# "$BASH_EXECUTION_STRING" $LINENO $- $? \'a;  b\'',
  'ls /proc/self/fd; cat; read line; echo $?',
  'env | grep -v "^_=" | sort; umask; pwd -P; id; ulimit -a',
  'printenv _ SHLVL PWD',
  'grep -E "^Sig(Blk|Ign)" /proc/self/status',
  'false; echo $?; false | true; exit 7',
  'missing-program',
  'sh -c "exit 9"',
  'setsid false',
  'cd /tmp && setsid false',
  'setsid false 2>&1',
  'bash tidy.sh',
  './tidy.sh',
  'f() { return 3; }; f && echo no || echo $? >&2; return',
  'kill -TERM $$',
  '[[ a ; echo b',
  'true ;; true',
  '  # only a comment',
  '-x',
];
const ENDS_ITS_GROUP = '#!/bin/bash\ntrap "kill 0" EXIT; trap "exit 0" TERM; echo "$0"\n';

test('output and exit code are those of bash -c', async () => {
  const experiment = await create();
  const endOf = ({ status, exit_code, stdout, stderr }) => ({ status, exit_code, stdout, stderr });
  await experiment.output('cat >tidy.sh; chmod +x tidy.sh', { stdin: ENDS_ITS_GROUP });
  await runAndAwaitShell(experiment);
  assert.match(await experiment.output('cat /proc/$$/cmdline; true'), /read/, 'the shell that waited runs it');
  for (const line of LINES) {
    const expected = await experiment.run(undefined, { argv: ['/bin/bash', '-c', '--', line] });
    await runAndAwaitShell(experiment);
    assert.deepEqual(endOf(await experiment.run(line)), endOf(expected), line);
  }
});

test('a command gets the folder, user, input and profile that hold when it is sent', async () => {
  const experiment = await create();
  await runAndAwaitShell(experiment, 'mkdir sub');
  assert.equal(await experiment.output('pwd', { workdir: 'sub' }), '/workspace/sub\n');
  await runAndAwaitShell(experiment);
  assert.equal(await experiment.output('id -u', { user: '4321' }), '4321\n');
  await runAndAwaitShell(experiment);
  assert.equal(await experiment.output('cat', { stdin: 'given' }), 'given');

  await runAndAwaitShell(experiment, 'true', { workdir: 'sub' });
  await experiment.execDirectly('sh', '-c', 'cd /workspace; mv sub old; mkdir sub; touch sub/new');
  assert.equal(await experiment.output('ls', { workdir: 'sub' }), 'new\n');
  await runAndAwaitShell(experiment);
  await experiment.execDirectly('sh', '-c', "echo 'export LATER=yes' >/etc/profile.d/later.sh");
  assert.equal(await experiment.output('echo $LATER'), 'yes\n');
});

test('no command sees it, and a timeout ends all that it started', async () => {
  const experiment = await create();
  const others = { argv: ['sh', '-c', 'cat /proc/[0-9]*/comm | grep -E "bash|sleep"'] };
  await runAndAwaitShell(experiment);
  assertFields(await experiment.run(undefined, others), { stdout: '' });
  await runAndAwaitShell(experiment);
  assertFields(await experiment.run('echo out; sleep 600 | sleep 600', { timeout: 1 }), { status: 'TIMEOUT', stdout: 'out\n' });
  assertFields(await experiment.run(undefined, others), { stdout: '' });
});

test('a command runs once though the shell that waited was killed', async () => {
  const experiment = await create();
  await runAndAwaitShell(experiment);
  await experiment.execDirectly('sh', '-c', 'for it in /proc/[0-9]*; do [ "$(cat $it/comm)" != bash ] || kill -9 ${it#/proc/}; done');
  assert.equal(await experiment.output('echo once >>log; cat log'), 'once\n');
});
