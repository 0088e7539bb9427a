// Usage, ids, `ls`, `show`, `diff` and `logs`, beside a running server.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { assertOnlyColours, jsonOf, outputOf, runProgram, UNRULY } from '../support/command-line.mjs';
import { gate } from '../support/experiment.mjs';
import { installationFor } from '../support/installation.mjs';
import { binary } from '../support/paths.mjs';
import { git, makeRepository } from '../support/project.mjs';
import { CTRL_C, runOnTerminal, terminalFor } from '../support/pty.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { query } from '../support/state-directory.mjs';

const SUBCOMMANDS = ['ls', 'show', 'logs', 'diff', 'apply', 'undo', 'shell', 'run', 'doctor', 'rm', 'prune'];

const server = await sharedServer();
const { installation } = server;

const project = makeRepository(server, { 'src/a.txt': 'one\n-- two\n', 'old.txt': 'old\n' }, 'shop');
const fix = await server.createExperiment({ project_path: project, objective: '修理 the cart' });
await fix.output("printf 'one\\n2\\n' >src/a.txt; rm old.txt; printf '\\0\\1' >blob; echo edited");
await fix.run('echo trouble >&2; exit 3');
await fix.call('inspect_changes');

/** Runs a line of bash in which `$0` is the program. */
const inShell = (line) => spawnSync('bash', ['-c', line, binary], { env: installation.env(), encoding: 'utf8' });

test('--help lists the subcommands, and each has examples', () => {
  const help = outputOf(installation, ['--help']);
  for (const name of SUBCOMMANDS) {
    assert.match(help, new RegExp(`^  ${name} +[A-Z]`, 'm'));
    assert.match(outputOf(installation, [name, '--help']), new RegExp(`Examples?:\\n  sandbox-mcp ${name}\\b`));
  }
  assert.equal(outputOf(installation, ['help', 'rm']), outputOf(installation, ['rm', '-h']));
});

test('a mistake in usage exits with 2, and says what to type', () => {
  for (const [args, complaint] of [
    [['aply', 'x'], /'aply' is not a command\. Did you mean 'apply'\?/],
    [['ps'], /Did you mean 'ls'\?/],
    [['serve'], /To start the server, name none/],
    [['show'], /ID is required\nSee 'sandbox-mcp show --help'/],
    [['ls', '--no-such-flag'], /--no-such-flag/],
    [['ls', '--', 'extra'], /extra/],
    [['ls', '--port', '1'], /--port is for the server/],
    [['prune', '--older-than', '7'], /a whole number and a unit/],
    [['diff', fix.id, '--', '../up'], /inside the project/],
  ]) {
    const { status, stdout, stderr } = runProgram(installation, args);
    assert.deepEqual({ status, stdout }, { status: 2, stdout: '' }, args.join(' '));
    assert.match(stderr, complaint);
  }
});

test('with nothing stored, ls says so on a terminal and prints no id into a pipe', async (t) => {
  const empty = installationFor(t);
  assert.match((await runOnTerminal(empty, ['ls'])).text, /^No sandboxes/);
  assert.equal(outputOf(empty, ['ls', '-aq']), '');
  assert.deepEqual(jsonOf(empty, ['ls']), []);
});

test('an id may be any unique start, or the identifier of run_sandbox', async () => {
  for (const typed of [fix.id, fix.id.slice(0, 12), fix.id.slice(4, 12)]) {
    assert.equal(jsonOf(installation, ['show', typed]).experiment_id, fix.id);
  }
  for (const typed of ['', 'exp_', '%', 'nothing']) {
    assertFields(runProgram(installation, ['show', typed]), { status: 1, stderr: /no experiment.*sandbox-mcp ls -a/ });
  }

  const runs = await server.startAnother({ env: { SANDBOX_MCP_SANDBOX_IMAGE: 'sandbox-test/busybox' } });
  const commands = [{ argv: ['echo', 'by name'] }];
  await runs.call('run_sandbox', { identifier: 'chat-1', commands, options: { await_completion: true } });
  assert.match(outputOf(installation, ['logs', 'chat-1']), /^by name$/m);
  await runs.call('delete_sandbox', { identifier: 'chat-1' });
});

test('an ambiguous id lists the candidates', () => {
  const twin = `${fix.id.slice(0, -1)}${fix.id.endsWith('0') ? 1 : 0}`;
  query(
    installation,
    `CREATE TEMP TABLE twin AS SELECT * FROM experiments WHERE id = '${fix.id}';
    UPDATE twin SET number = NULL, id = '${twin}', status = 'DESTROYED'; INSERT INTO experiments SELECT * FROM twin`,
  );

  const { status, stderr } = runProgram(installation, ['rm', fix.id.slice(4, -1)]);

  assert.equal(status, 1);
  assert.ok(stderr.includes(`${twin}, ${fix.id}`), stderr);
});

test('ls lists sandboxes, and with -a the destroyed too', async () => {
  const gone = await server.createExperiment();
  await gone.call('destroy_experiment');

  assert.match(
    outputOf(installation, ['ls']),
    new RegExp(`^${fix.id} +FAILED +yes +${project} +sandbox-test/busybox +3 files \\+1 -2 +\\d+[sm] ago +修理 the cart$`, 'm'),
  );
  assert.equal(outputOf(installation, ['ls', '-q']), `${fix.id}\n`);
  assert.ok(outputOf(installation, ['ls', '-aq']).startsWith(`${gone.id}\n`));
  assertFields(jsonOf(installation, ['ls'])[0], { experiment_id: fix.id, project_path: project, commands_run: 2 });
});

test('on a terminal the columns of ls line up and fit, with wide characters too', async () => {
  const project_path = makeRepository(server, { a: '' }, '商店'.repeat(9));
  await server.createExperiment({ project_path, objective: 'long '.repeat(40) });

  const { text } = await runOnTerminal(installation, ['ls'], { columns: 80 });

  const [titles, wide, narrow] = text.replace(/\p{Script=Han}/gu, '##').split('\n');
  assert.equal(wide.indexOf('long'), titles.indexOf('OBJECTIVE'));
  assert.equal(narrow.indexOf('#### the'), titles.indexOf('OBJECTIVE'));
  assert.ok(wide.length <= 80 && wide.endsWith('…'), wide);
});

test('colour is for a terminal, unless NO_COLOR or TERM=dumb says otherwise', async () => {
  const isColoured = async (env) => (await runOnTerminal(installation, ['ls'], { env })).raw.includes('\x1b');
  assert.equal(await isColoured({}), true);
  assert.equal(await isColoured({ NO_COLOR: '1' }), false);
  assert.equal(await isColoured({ TERM: 'dumb' }), false);
  assert.ok(!outputOf(installation, ['ls'], { TERM: 'xterm' }).includes('\x1b'));
});

test('show has the facts, the commands and the files', async () => {
  const { status, text } = await runOnTerminal(installation, ['show', fix.id]);
  assert.equal(status, 0);
  assert.ok(text.includes(`Project     ${project}\n`), text);
  assert.match(text, /^ {2}exit 3 +[\d.]+m?s +[\d.]+m?s CPU +[\d.]+[KM]B {2}echo trouble >&2; exit 3$/m);
  assert.match(text, /^Changes \(3 files changed, \+1 -2\)\n {2}modified +src\/a\.txt +\+1 +-1$/m);
});

test("the terminal need not repeat the server's list of images, but one that it names counts", () => {
  assert.match(outputOf(installation, ['diff', fix.id], { SANDBOX_MCP_ALLOWED_IMAGE_PREFIXES: undefined }), /^\+2$/m);
  assert.equal(runProgram(installation, ['diff', fix.id], { SANDBOX_MCP_ALLOWED_IMAGE_PREFIXES: 'other' }).status, 1);
});

test('diff into a pipe is the patch that git applies', async () => {
  const patch = outputOf(installation, ['diff', fix.id]);
  assert.equal(patch, await fix.resource('patch'));
  const copy = makeRepository(server, { 'src/a.txt': 'one\n-- two\n', 'old.txt': 'old\n' });
  git(copy, ['apply'], patch);
  assert.equal(readFileSync(join(copy, 'blob'), 'latin1'), '\0\x01');
});

test('diff on a terminal is coloured, and names a binary file without its bytes', async () => {
  const { raw, text } = await runOnTerminal(installation, ['diff', fix.id]);
  assert.ok(raw.includes('\x1b[31m--- two\x1b[0m\r\n\x1b[32m+2\x1b[0m'), raw);
  assert.match(text, /^Binary file blob created/);
});

test('diff takes paths, --stat and --json', () => {
  assert.deepEqual(outputOf(installation, ['diff', fix.id, '--', 'src']).match(/^\+\+\+ .*/gm), ['+++ b/src/a.txt']);
  assert.equal(
    outputOf(installation, ['diff', '--stat', fix.id, '*.txt']),
    '  deleted   old.txt        -1\n  modified  src/a.txt  +1  -1\n2 files changed, +1 -2\n',
  );
  assertFields(jsonOf(installation, ['diff', fix.id, 'src']).changes[0], { path: 'src/a.txt', diff: /^\+2$/m });
  assertFields(runProgram(installation, ['diff', fix.id, '--', 'nothing']), { stdout: '', stderr: /No changed file/ });
});

test("a sandbox's control characters never reach the terminal", async () => {
  const project_path = makeRepository(server, { a: '' }, UNRULY);
  const unruly = await server.createExperiment({ project_path, objective: UNRULY });
  await unruly.output(`printf '%s\\r\\377\\n' '${UNRULY}' | tee log; echo '${UNRULY}' | tee '${UNRULY}'`);

  for (const args of [['show'], ['show', '--json'], ['diff'], ['diff', '--stat'], ['diff', '--json'], ['logs']]) {
    const { status, raw } = await runOnTerminal(installation, [...args, unruly.id]);
    assert.equal(status, 0, raw);
    assert.match(raw, /\\u202e/);
    assertOnlyColours(raw);
  }
  for (const args of [['ls'], ['show', UNRULY], [UNRULY]]) {
    assertOnlyColours((await runOnTerminal(installation, args)).raw);
  }
  assert.equal(jsonOf(installation, ['show', unruly.id]).objective, UNRULY);
});

test('logs has each command, its output and its end', () => {
  assert.match(
    outputOf(installation, ['logs', fix.id]),
    /\nedited\n\[exit 0 after .*\]\n\n\$ echo .*\ntrouble\n\[exit 3/,
  );
  assertFields(jsonOf(installation, ['logs', fix.id])[1], { exit_code: 3, stdout: '', stderr: 'trouble\n' });
});

test('logs has all that was captured of old commands, and a reader may leave early', async () => {
  const noisy = await server.createExperiment();
  for (let round = 0; round < 5; round++) await noisy.output('seq 200000 | tee numbers');

  const text = outputOf(installation, ['logs', noisy.id]);

  assert.equal(text.match(/^50000$/gm).length, 5);
  assert.equal(text.match(/^\[\.\.\. 288895 bytes omitted \.\.\.\]$/gm).length, 5);
  for (const command of [`logs ${noisy.id}`, `diff ${noisy.id}`, `logs -f ${fix.id}`]) {
    assertFields(inShell(`"$0" ${command} | head -n 1`), { status: 0, stdout: /^.+\n$/, stderr: '' });
  }
  assertFields(inShell('"$0" ls >/dev/full'), { status: 1, stderr: /No space left/ });
});

test("logs -f follows a server's jobs, old and new, until the experiment is destroyed", async (t) => {
  const watched = await server.createExperiment();
  await watched.start(`echo ear''ly; ${gate()}; echo la''te`);
  const terminal = terminalFor(t, installation, ['logs', '-f', watched.id]);

  await terminal.until('early\n');
  assert.match(outputOf(installation, ['show', watched.id]), /^Status +RUNNING$/m);
  await watched.open();
  await terminal.until('late\n[exit 0');
  await watched.run("echo ne''w");
  await terminal.until('new\n');
  await watched.call('destroy_experiment');

  const { status, text } = await terminal.ended();
  assert.equal(status, 0);
  assert.deepEqual(text.match(/^(early|late|new)$/gm), ['early', 'late', 'new']);
});

test('logs -f and ls notice that a server has died, and Ctrl-C ends the former', async (t) => {
  const doomed = await server.startAnother();
  const [watched, listed] = await Promise.all([doomed.createExperiment(), doomed.createExperiment()]);
  await Promise.all([watched.start(gate()), listed.start(gate())]);
  const terminal = terminalFor(t, installation, ['logs', '-f', watched.id]);
  await terminal.until('$ until');

  await doomed.kill();

  await terminal.until('The server stopped');
  assert.match(outputOf(installation, ['ls']), new RegExp(`${listed.id} +FAILED`));
  terminal.type(CTRL_C);
  assert.equal((await terminal.ended()).status, 130);
});
