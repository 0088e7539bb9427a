import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { assertFields } from '../support/assertions.mjs';
import { execInContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { Installation, installationFor } from '../support/installation.mjs';
import { MB, withinMemory } from '../support/memory.mjs';
import { makeProject } from '../support/project.mjs';
import { engineProxyFor } from '../support/proxy.mjs';
import { CTRL_C, runOnTerminal, terminalFor } from '../support/pty.mjs';
import { runWithInput, startProgram } from '../support/running-program.mjs';

const installation = new Installation();
after(() => installation.remove());
afterEach(async () => assert.deepEqual(await installation.containers(), []));

const TREE = { 'a.txt': 'one\n', 'b.txt': 'two\n' };
const cwd = makeProject({ installation }, TREE);
const run = (args, options) => runWithInput(installation, ['run', ...args], { cwd, ...options });
const records = async (of = installation) => (await runWithInput(of, ['ls', '-aq'])).stdout;

test('it streams both outputs, lists the changes, keeps the patch and spares the folder', async () => {
  const command = String.raw`ls -A; echo err >&2; echo more >>a.txt; rm b.txt; touch "$(printf 'c\033[2J')"; exit 9`;
  const folder = makeProject({ installation }, { ...TREE, '.env': 'SECRET=1\n' });
  const { status, stdout, stderr } = await run(['--', command], { cwd: folder });
  assertFields({ status, stdout }, { status: 9, stdout: 'a.txt\nb.txt\n' });
  assert.match(stderr, /^warning: Withheld 1 secret path: \.env\n/);
  assert.match(stderr, /\nerr\n3 files changed.*\n +modified +a\.txt.*\n +deleted +b\.txt.*\n +created +c\\x1b\[2J/);
  assert.deepEqual(readdirSync(folder).sort(), ['.env', 'a.txt', 'b.txt']);
  assert.equal(readFileSync(join(folder, 'a.txt'), 'utf8'), 'one\n');
  const [, id] = /sandbox-mcp diff (\w+)/.exec(stderr);
  assert.match((await runWithInput(installation, ['diff', id])).stdout, /^\+more$/m);
});

test('several words reach the program as they are, and a run that changes nothing leaves no record', async () => {
  const before = await records();
  assertFields(
    await run(['-e', 'A=b', 'project', '--', 'sh', '-c', 'echo "$A $0"; cat a.txt', '$x *'], { cwd: join(cwd, '..') }),
    {
      status: 0,
      stdout: 'b $x *\none\n',
      stderr: 'No files changed.\n',
    },
  );
  assert.equal(await records(), before);
});

test('any bytes pass in and out, in flat memory while the reader stalls', async () => {
  const { child, ended } = startProgram(installation, ['run', '--', 'echo; cat'], { cwd });
  await once(child.stdout, 'readable');
  const block = randomBytes(MB);
  await withinMemory(child.pid, 24 * MB, async () => {
    for (let count = 0; count < 64; count++) child.stdin.write(block);
    await pause(500);
    assert.ok(child.stdin.writableLength > 32 * MB, 'the input is held back too');
  });
  child.stdin.end();
  const received = Buffer.concat(await child.stdout.toArray());
  assert.ok(received.equals(Buffer.concat([Buffer.from('\n'), ...Array(64).fill(block)])));
  assert.equal((await ended).status, 0);
});

test('a reader that leaves ends the command', async () => {
  const { child, ended } = startProgram(installation, ['run', '--', 'yes'], { cwd });
  await once(child.stdout, 'data');
  child.stdout.destroy();
  assertFields(await ended, { status: 141 });
});

test('a timeout kills the command even while nobody reads, and --json tells all', async () => {
  const { child, ended } = startProgram(installation, ['run', '--timeout', '1', '--', 'yes'], { cwd });
  await once(child.stdout, 'readable');
  const [{ Id }] = await installation.containers();
  await eventually('it is killed', async () => (await execInContainer(Id, ['pidof', 'yes'])).exitCode === 1);
  child.stdout.resume();
  assertFields(await ended, { status: 124, stderr: /killed after 1 s.*--timeout/ });

  const { status, stdout, stderr } = await run(['--json', '--', 'echo out; echo x >new; exit 4']);
  assertFields({ status, stderr }, { status: 4, stderr: 'out\n' });
  assertFields(JSON.parse(stdout), {
    experiment_id: /^exp_/,
    exit_code: 4,
    timed_out: false,
    changes: [{ path: 'new', change_type: 'created', insertions: 1, deletions: 0, binary: false }],
  });
});

test('Ctrl-C kills the command, and its changes are still listed', async (t) => {
  const command = `cat; trap '' TERM; touch new; echo ready; sleep 600`;
  const terminal = terminalFor(t, installation, ['run', '--', command], { cwd });
  await terminal.until('ready');
  terminal.type(CTRL_C);
  assertFields(await terminal.ended(), { status: 130, text: /created +new/ });
});

test('Ctrl-C while the sandbox is being made leaves nothing', async (t) => {
  const before = await records();
  const create = async (request, response, pass) => {
    terminal.type(CTRL_C);
    await terminal.until('^C');
    await pause(100);
    pass();
  };
  const { env } = await engineProxyFor(t, { routes: { 'POST /containers/create': create } });
  const terminal = terminalFor(t, installation, ['run', '--', 'echo', 'ran'], { cwd, env });
  const { status, text } = await terminal.ended();
  assert.equal(status, 130);
  assert.doesNotMatch(text, /ran|error/);
  assert.equal(await records(), before);
});

test('hints name its own options', async () => {
  for (const [args, status, stderr] of [
    [['--', 'cargo'], 127, /hint: A program was not found in sandbox-test\/busybox\. Pass an --image/],
    [['--', './a.txt'], 126, /Permission denied/],
    [['--', 'echo Network is unreachable; false'], 1, /hint: .*no network.*--network downloads/],
    [['--memory', '16MB', '--', 'dd if=/dev/zero of=/dev/null bs=32M count=1'], 137, /hint: .*higher --memory/],
  ]) {
    assertFields(await run(args), { status, stderr });
  }
});

test("the server's policy holds, and a refusal is 125 and leaves no record", async (t) => {
  const before = await records();
  const refusing = (request, response) => response.writeHead(500).end('{"message":"no room"}');
  const broken = await engineProxyFor(t, { routes: { 'POST /containers/create': refusing } });
  for (const [args, env, stderr] of [
    [['--image', 'stranger/image'], {}, /stranger\/image/],
    [['--network', 'enabled'], { SANDBOX_MCP_ALLOWED_NETWORK_MODES: 'none' }, /--network cannot be 'enabled'/],
    [[installation.home], {}, /home/],
    [['missing'], {}, /missing/],
    [[], broken.env, /no room/],
  ]) {
    assertFields(await run([...args, '--', 'true'], { env }), { status: 125, stdout: '', stderr });
  }
  assert.equal(await records(), before);
});

test('--keep leaves a sandbox to look into', async (t) => {
  const own = installationFor(t);
  const { stderr } = await runWithInput(own, ['run', '--keep', cwd, '--', 'echo kept >/tmp/note']);
  const [, id] = /sandbox-mcp shell (\w+)/.exec(stderr);
  assertFields(await runWithInput(own, ['shell', id, '--', 'cat', '/tmp/note']), { stdout: 'kept\n' });
});

/** An engine whose pull of any image is half done, and then fails. */
async function stalledPullFor(t) {
  const pull = (request, response) => {
    response.write('{"status":"Downloading","id":"a","progressDetail":{"current":1048576,"total":2097152}}\n');
    setTimeout(() => response.end('{"error":"gone\\u001b[2J"}\n'), 100);
  };
  return (await engineProxyFor(t, { routes: { 'POST /images/create': pull } })).env;
}

test('a pull has a bar that fits the terminal and is cleared, and a pipe or a dumb terminal has none', async (t) => {
  const args = ['run', '--image', 'sandbox-test/absent', '--', 'true'];
  const env = await stalledPullFor(t);
  const { raw } = await runOnTerminal(installation, args, { cwd, env, columns: 50 });
  assert.ok(
    raw.includes('\r[######      ]  50% Pulling sandbox-test/absent:…\x1b[K\r\x1b[K\x1b[31merror'),
    JSON.stringify(raw),
  );
  assert.ok(!raw.includes('\x1b[2J'));
  assert.match((await runOnTerminal(installation, args, { cwd, env: { ...env, TERM: 'dumb' } })).raw, /^error/);
  assert.match((await runWithInput(installation, args, { cwd, env })).stderr, /^error/);
});

test('the bar of a slow copy moves', async (t) => {
  async function* stallOnce(chunks) {
    let passed = 0;
    for await (const chunk of chunks) {
      if (passed < MB && (passed += chunk.length) >= MB) await pause(600);
      yield chunk;
    }
  }
  const { env } = await engineProxyFor(t, { filterStream: stallOnce });
  const large = makeProject({ installation }, { large: Buffer.alloc(8 * MB) });
  const { status, text } = await runOnTerminal(installation, ['run', large, '--', 'true'], { env });
  assert.equal(status, 0);
  assert.match(text, /\[#+ +\] +[1-9]\d% Copying the project: [\d.]+MB of 8MB, 1 of 1 file/);
});
