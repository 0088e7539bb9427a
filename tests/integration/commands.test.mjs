import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { eventually } from '../support/eventually.mjs';
import { gate } from '../support/experiment.mjs';
import { listenerFor } from '../support/listener.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();
const experiment = await server.createExperiment();

test('a command gives its exit code and both streams, and failing is no error', async () => {
  const command = 'echo out; echo err >&2; exit 3';
  const job = await experiment.run(command);
  assertFields(job, {
    job_id: /^job_[0-9a-f]{12}$/,
    experiment_id: experiment.id,
    status: 'COMPLETED',
    command,
    exit_code: 3,
    stdout: 'out\n',
    stderr: 'err\n',
    stdout_truncated: false,
    stderr_truncated: false,
    stdout_bytes: 4,
    stderr_bytes: 4,
    oom_killed: false,
    error: null,
  });
  assert.ok(Number.isInteger(job.duration_ms));
});

test('argv reaches the program with no shell in between', async () => {
  const job = await experiment.call('execute_experiment', {
    argv: ['printf', '[%s]', 'a b', '$HOME', '*', '', '; exit 1'],
  });
  assertFields(job, { exit_code: 0, stdout: '[a b][$HOME][*][][; exit 1]' });
});

test('a command runs in the workspace, or in a workdir given either way', async () => {
  assert.equal(await experiment.output('mkdir -p sub/dir; pwd'), '/workspace\n');
  assert.equal(await experiment.output('pwd', { workdir: 'sub/dir' }), '/workspace/sub/dir\n');
  assert.equal(await experiment.output('pwd', { workdir: '/workspace/sub' }), '/workspace/sub\n');
});

test('a workdir that does not exist is named, and the command does not run', async () => {
  const error = await experiment.refusal('execute_experiment', { command: 'touch /tmp/ran', workdir: 'nowhere' });
  assert.match(error.text, /^\[INVALID_ARGUMENT\] 'workdir'.*'nowhere'/);
  assert.equal((await experiment.run('test -e /tmp/ran')).exit_code, 1);
});

test('files last from one command to the next, and shell state does not', async () => {
  await experiment.output('echo kept >/tmp/note; export LEFT=over; cd /tmp');
  assert.equal(await experiment.output('cat /tmp/note; echo "[$LEFT]"; pwd'), 'kept\n[]\n/workspace\n');
});

test('bash runs the command where the image has it', async () => {
  const debian = await server.createExperiment({ base_image: 'sandbox-test/debian' });
  assert.equal(await debian.output('words=(a b); echo "${words[1]}"'), 'b\n');
});

test('a program that waits for input gets none', async () => {
  assert.equal(await experiment.output('cat; readlink /proc/self/fd/0'), '/dev/null\n');
});

test('a prompt on the terminal, or a shell that expects one, ends instead of waiting', async () => {
  assertFields(await experiment.run('read -r answer </dev/tty'), { status: 'COMPLETED', stderr: /\/dev\/tty/ });
  assertFields(await experiment.run('sh -i'), { status: 'COMPLETED', exit_code: 0 });
});

test('a here-document, a pipe or a loop that is left open does not wait for the rest', async () => {
  for (const command of ['cat <<END\ntext', 'echo a |', 'while true; do', 'echo $(']) {
    assert.equal((await experiment.run(command)).status, 'COMPLETED', command);
  }
});

test('a command that does not parse fails with the complaint of the shell', async () => {
  assertFields(await experiment.run('echo "unclosed'), { exit_code: 2, stderr: /syntax error/i });
});

test('a program that the image lacks gets a hint, by command and by argv', async () => {
  assertFields(await experiment.run('cargo build'), { exit_code: 127, hint: /image/ });
  assertFields(await experiment.call('execute_experiment', { argv: ['cargo', 'build'] }), {
    exit_code: 127,
    hint: /image/,
  });
});

test('an ordinary failure gets no hint', async () => {
  assert.equal((await experiment.run('false')).hint ?? null, null);
});

test('death by a signal is the exit code that a shell would give', async () => {
  assertFields(await experiment.run('kill -TERM $$'), { status: 'COMPLETED', exit_code: 143, oom_killed: false });
});

test('a command starts with no signal ignored or blocked', async () => {
  const { stdout } = await experiment.call('execute_experiment', {
    argv: ['grep', '-E', '^Sig(Ign|Blk)', '/proc/self/status'],
  });
  assert.match(stdout, /^SigBlk:\s+0+\nSigIgn:\s+0+\n$/);
});

test('a program put in /tmp can be run, by any user', async () => {
  for (const sandbox of [experiment, await server.createExperiment({ base_image: 'sandbox-test/nonroot' })]) {
    assert.equal(await sandbox.output('cp /bin/busybox /tmp/busybox && /tmp/busybox echo ran'), 'ran\n');
  }
});

test('a job ends when its command does, and what it left in the background lives on', async () => {
  assert.equal(await experiment.output('sleep 300 & setsid sleep 300 & echo ok'), 'ok\n');
  await experiment.untilProcesses('sleep 300', 2);
});

test('a process left in the background can write more than a pipe holds, and none of it is kept', async () => {
  const { job_id } = await experiment.run(`(${gate()}; seq 200000 && touch /tmp/wrote) & echo ok`);
  await experiment.open();
  await eventually('it has written it all', async () => (await experiment.run('test -e /tmp/wrote')).exit_code === 0);
  assert.equal((await server.call('get_job_result', { job_id })).stdout, 'ok\n');
});

for (const start of ['', 'setsid ']) {
  test(`a server started by \`${start}httpd &\` logs each request, and serves later jobs`, async () => {
    const site = await server.createExperiment();
    await site.output(`echo served >index.html; ${start}httpd -f -vv -p 8080 &`);
    const get = 'wget -q -O - localhost:8080';
    await eventually('it serves', async () => (await site.run(get)).exit_code === 0);
    assertFields(await site.run(`for n in $(seq 20); do ${get}; done`), { stdout: 'served\n'.repeat(20), stderr: '' });
  });
}

test('a leftover that writes without pause holds up neither its job nor the next', async () => {
  const noisy = await server.createExperiment();
  assertFields(await noisy.run('yes & echo ok >&2'), { status: 'COMPLETED', exit_code: 0, stderr: 'ok\n' });
  await eventually('it writes', async () => (await noisy.run('pidof yes')).exit_code === 0);
  assert.equal(await noisy.output('pidof yes | wc -w; killall yes'), '1\n');
});

test('npm install with no network fails without retrying, and gets a hint', async (t) => {
  const { NetworkSettings } = await (await server.createExperiment({ network_mode: 'enabled' })).container();
  const registry = await listenerFor(t, NetworkSettings.Networks.bridge.Gateway);
  const offline = await server.createExperiment({ base_image: 'sandbox-test/node22' });
  const job = await offline.run(`npm install --registry http://${registry} --loglevel http some-package`);
  assertFields(job, { status: 'COMPLETED', exit_code: 1, stderr: /attempt 1 failed/, hint: /network_mode/ });
  assert.doesNotMatch(job.stderr, /attempt 2/);
});

test('commands sent at once each get their own output', async () => {
  const numbers = Array.from({ length: 30 }, (_, number) => `${number}\n`);
  assert.deepEqual(await Promise.all(numbers.map((number) => experiment.output(`echo ${number}`))), numbers);
});
