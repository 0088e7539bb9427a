import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { assertFields } from '../support/assertions.mjs';
import { removeContainer, stopContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { FRAME, fakeGuestFor } from '../support/fake-guest.mjs';
import { binary } from '../support/paths.mjs';
import { makeProject } from '../support/project.mjs';
import { answer, engineProxyFor } from '../support/proxy.mjs';
import { CTRL_C, CTRL_D, runOnTerminal, terminalFor } from '../support/pty.mjs';
import { runWithInput } from '../support/running-program.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const CTRL_Z = '\x1a';
const PROMPT = /[#$] $/;

const server = await sharedServer();
const { installation } = server;
const busybox = await server.createExperiment();

async function shellFor(t, experiment, options) {
  const terminal = terminalFor(t, options?.installation ?? installation, ['shell', experiment.id], options);
  await terminal.until(PROMPT);
  return terminal;
}

/** The shell inside a script that says its pid first, and at the end its status and the terminal's modes. */
async function watchedShellFor(t, experiment) {
  const script = `modes=$(stty -g); sh -c 'echo pid $$; exec "$@"' - "$@"; echo status $?
    [ "$modes" = "$(stty -g)" ] && echo restored`;
  const terminal = terminalFor(t, installation, ['-c', `ulimit -c 0; ${script}`, '-', binary, 'shell', experiment.id], {
    program: '/bin/sh',
  });
  const pid = Number((await terminal.until(/pid (\d+)\n/))[1]);
  await terminal.until(PROMPT);
  return { terminal, pid };
}

test("it is bash on a terminal, with the sandbox's variables and workdir, job control and a window", async (t) => {
  const experiment = await server.createExperiment({
    base_image: 'sandbox-test/debian',
    project_path: makeProject(server, { 'src/a': 'a\n' }),
    workdir: 'src',
    environment_allowlist: ['COLOUR=blue'],
  });
  const terminal = await shellFor(t, experiment, { columns: 101, rows: 33, env: { TERM: 'vt220' } });
  terminal.type('echo "<$0 $TERM $COLOUR $PWD $(stty size </dev/tty)>"\r');
  await terminal.until('</bin/bash vt220 blue /workspace/src 33 101>');

  terminal.type(`sh -c 'trap "stty size; exit" WINCH; echo $((6*7)); while sleep 0.02; do :; done'\r`);
  await terminal.until('42\n');
  terminal.resize(90, 20);
  await terminal.until('20 90\n');

  terminal.type(`sh -c 'echo $((7*7)); exec sleep 600'\r`);
  await terminal.until('49\n');
  terminal.type(CTRL_Z);
  await terminal.until('Stopped');
  terminal.type('kill -KILL %1; yes\r');
  await terminal.until('y\ny\ny\n');
  terminal.type(CTRL_C);
  await terminal.until(PROMPT);
  terminal.type('echo "<$?>"; echo b >>a; exit 7\r');
  await terminal.until('<130>');
  assertFields(await terminal.ended(), { status: 7, text: /1 file changed, \+1 -0. `sandbox-mcp diff exp_/ });

  // The edit was saved, so it outlives the container.
  await removeContainer(await experiment.containerId());
  assert.match(await experiment.resource('patch'), /^\+b$/m);
});

test('a large paste arrives whole, and the last output is not lost at the exit', async (t) => {
  const paste = randomBytes(750_000).toString('base64');
  const command = `stty raw -echo; echo ready; sleep 0.3; head -c ${paste.length} | md5sum; seq 20000`;
  const terminal = terminalFor(t, installation, ['shell', busybox.id, '--', command]);
  await terminal.until('ready');
  terminal.type(paste);
  const { status, text } = await terminal.ended();
  const numbers = Array.from({ length: 20000 }, (_, index) => `${index + 1}\n`).join('');
  assert.equal(status, 0);
  assert.equal(text, `ready\n${createHash('md5').update(paste).digest('hex')}  -\n${numbers}`);
});

test('without a terminal, the shell reads its input and keeps the streams apart', async () => {
  const input = 'echo out; echo err >&2; [ -t 0 ] || exit 3\n';
  assertFields(await runWithInput(installation, ['shell', busybox.id], { input }), {
    status: 3,
    stdout: 'out\n',
    stderr: 'err\n',
  });
  const bytes = randomBytes(3_000_000);
  assert.ok(
    (await runWithInput(installation, ['shell', busybox.id, '--', 'cat'], { input: bytes })).bytes.equals(bytes),
  );
  assertFields(
    await runWithInput(installation, ['shell', busybox.id, '--', 'exec <&-; sleep 0.1; echo deaf'], { input: bytes }),
    {
      status: 0,
      stdout: 'deaf\n',
    },
  );
});

test("it runs as the sandbox's user, and --user obeys the operator", async () => {
  const { id } = await server.createExperiment({ base_image: 'sandbox-test/nonroot' });
  const who = ['--', 'id -un; stat -c %U $(tty)'];
  assertFields(await runOnTerminal(installation, ['shell', id, ...who]), { status: 0, text: 'app\napp\n' });
  assertFields(await runOnTerminal(installation, ['shell', '-u', 'root', id, ...who]), { text: 'root\nroot\n' });
  assertFields(await runWithInput(installation, ['shell', '-u', 'ghost', id]), {
    status: 125,
    stderr: /no user 'ghost'/,
  });
  const env = { SANDBOX_MCP_SANDBOX_USER: 'app' };
  for (const args of [['-u', 'root', id], [busybox.id]]) {
    assertFields(await runWithInput(installation, ['shell', ...args], { env }), {
      status: 125,
      stderr: /SANDBOX_USER/,
    });
  }
});

test('an image with no shell, a missing program and a destroyed sandbox are each named', async () => {
  const empty = await server.createExperiment({ base_image: 'sandbox-test/empty' });
  assertFields(await runOnTerminal(installation, ['shell', empty.id]), {
    status: 127,
    text: /no shell; name a program/,
  });
  assertFields(await runOnTerminal(installation, ['shell', empty.id, '--', 'top']), {
    status: 127,
    text: /top: No such/,
  });
  await empty.call('destroy_experiment');
  assertFields(await runOnTerminal(installation, ['shell', empty.id]), { status: 125, text: /destroyed/i });
});

for (const [signal, status] of [
  ['SIGTERM', 143],
  ['SIGQUIT', 131],
]) {
  test(`${signal} restores the terminal and hangs up all that the shell started`, async (t) => {
    const { terminal, pid } = await watchedShellFor(t, busybox);
    terminal.type(`(trap '' HUP; exec setsid /bin/sleep 701) >/dev/null & /bin/sleep 701\r`);
    await busybox.untilProcesses('/bin/sleep 701', 2);
    process.kill(pid, signal);
    await terminal.until(`status ${status}\nrestored`);
    await busybox.untilProcesses('/bin/sleep 701', 0);
  });
}

for (const [name, end] of [
  ['closed window', (it) => it.hangUp()],
  ['killed client', (it) => it.kill('SIGKILL')],
]) {
  test(`a ${name} hangs up`, async (t) => {
    const command = `trap 'touch "/tmp/${name}"' HUP; sleep 702 & echo ready; wait`;
    const terminal = terminalFor(t, installation, ['shell', busybox.id, '--', command]);
    await terminal.until('ready');
    end(terminal);
    await terminal.ended();
    await eventually('it got HUP', async () => (await busybox.output('ls /tmp')).includes(name));
    await busybox.untilProcesses('sleep 702', 0);
  });
}

for (const [message, end] of [
  ['was destroyed', (experiment) => experiment.call('destroy_experiment')],
  ['connection to the sandbox broke', async (experiment) => stopContainer(await experiment.containerId())],
]) {
  test(`it says '${message}', and restores the terminal`, async (t) => {
    const experiment = await server.createExperiment();
    const { terminal } = await watchedShellFor(t, experiment);
    await end(experiment);
    await terminal.until(new RegExp(`${message}.*\nstatus 125\nrestored`));
    assert.ok(terminal.raw.includes('\x1b[?25h'), 'the cursor is shown again');
  });
}

test('it says that the sandbox was destroyed, though the engine is slow to confirm that', async (t) => {
  const removeSlowly = async (request, response) => {
    await removeContainer(await experiment.containerId());
    await pause(3000);
    answer(response, 204, '');
  };
  const { env } = await engineProxyFor(t, { routes: { 'DELETE /containers/ID': removeSlowly } });
  const slow = await serverFor(t, { env });
  const experiment = await slow.createExperiment();
  const terminal = await shellFor(t, experiment, { installation: slow.installation, env });
  await experiment.call('destroy_experiment');
  assertFields(await terminal.ended(), { status: 125, text: /is being destroyed.*was destroyed/s });
});

test("it wakes the sandbox and keeps it awake, blocks no agent, and outlives a dead server's recovery", async (t) => {
  const first = await serverFor(t, { env: { SANDBOX_MCP_IDLE_MINUTES: '0.07' } });
  const experiment = await first.createExperiment();
  await stopContainer(await experiment.containerId());
  const terminal = await shellFor(t, experiment, { installation: first.installation });
  assert.match(terminal.text, /had to be started again/);
  assert.equal(await experiment.output('echo agent'), 'agent\n');

  await experiment.start('sleep 703');
  await experiment.untilProcesses('sleep 703', 1);
  await first.kill();
  const second = await first.startAnother({ env: { SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS: '1' } });
  await experiment.untilProcesses('sleep 703', 0);

  terminal.type('sleep 5; echo $((6*7))\r');
  await terminal.until('42\n');
  assert.equal((await second.refusal('create_experiment')).code, 'CAPACITY_EXCEEDED');
  terminal.type(CTRL_D);
  assert.equal((await terminal.ended()).status, 0);
});

test('a guest that acknowledges input it never got is cut off', async (t) => {
  const openTerminal = (request) => request.send(FRAME.acknowledge);
  const env = await fakeGuestFor(t, await busybox.containerId(), { openTerminal });
  assertFields(await runWithInput(installation, ['shell', busybox.id], { env }), { status: 125, stderr: /broke/ });
});

test('rm spares a sandbox with a shell open, unless it is forced', async (t) => {
  const { id } = await server.createExperiment();
  const terminal = terminalFor(t, installation, ['shell', id, '--', 'echo ready; sleep 703']);
  await terminal.until('ready');
  assertFields(await runOnTerminal(installation, ['rm', id]), { status: 1, text: /shell.*--force/ });
  assertFields(await runOnTerminal(installation, ['rm', '--force', id]), { status: 0 });
  assertFields(await terminal.ended(), { status: 125, text: /destroyed/ });
});
