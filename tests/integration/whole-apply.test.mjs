// APPLIED means that the host has all that the agent made and that git would track.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { test } from 'node:test';
import { numbered, Pair, pathsOf } from '../support/applying.mjs';
import { assertFields, assertWarns } from '../support/assertions.mjs';
import { outputOf } from '../support/command-line.mjs';
import { removeContainer } from '../support/engine.mjs';
import { binary } from '../support/paths.mjs';
import { git, makeRepository, named } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

const inRepository = (tree, args) => Pair.from(server, makeRepository(server, tree), args);
const making = (paths) => paths.map((path) => `mkdir -p $(dirname ${path}); echo ${path} >${path}`).join('\n');

test("in a git project git's rules decide, as the agent has left them", async () => {
  const pair = await inRepository({ '.gitignore': 'lib/\n*.tmp\n' });
  const work = ['.env.example', 'lib/a.js', 'notes.log', 'pkg/target/x.go', 'testdata/key.pem', 'tools/vendor/y.sh'];
  await pair.inSandbox(`${making([...work, 'a.tmp', 'out/x'])}; printf '*.tmp\\nout/\\n' >.gitignore`);

  const { status, files } = pair.apply();

  assert.deepEqual([status, pathsOf(files)], ['APPLIED', [...work, '.gitignore'].sort()]);
  assert.equal(git(pair.root, ['ls-files', '--others', '--exclude-standard']), `${work.join('\n')}\n`);
});

test('what is left out can be named, also after a destroy, and a later apply does not delete it', async () => {
  const pair = await inRepository({ '.gitignore': 'dist/\n*.log\n', 'src/a': '' });
  await pair.inSandbox(making(['dist/deep/app.js', 'src/run.log', 'src/b', 'late.log', 'node_modules/x/a.js']));
  assert.deepEqual(pathsOf(pair.apply('src', 'dist').files), ['dist/deep/app.js', 'src/b']);
  assertFields(pair.apply(), { status: 'APPLIED', files: [] });

  await pair.inSandbox('echo more >>late.log');
  await pair.experiment.call('destroy_experiment');
  await (await server.startAnother()).untilSwept();

  const last = pair.apply('late.log', 'node_modules');
  assert.deepEqual(pathsOf(last.files), ['late.log']);
  assertWarns(last, /'node_modules' matches no change/);
  assert.deepEqual(['late.log', 'dist/deep/app.js'].map(pair.read), ['late.log\nmore\n', 'dist/deep/app.js\n']);
});

test('an edit to an included, ignored file is applied when it is named', async () => {
  const pair = await Pair.of(server, { '.gitignore': 'deps\n', ...named(['deps/a', 'deps/b']) }, { include: ['deps'] });
  await pair.inSandbox('echo edited >deps/a');
  assert.deepEqual(pathsOf(pair.apply('deps').files), ['deps/a']);
  assert.equal(pair.read('deps/a'), 'edited\n');
});

test("a new file at a secret or excluded path makes an apply INCOMPLETE, and the host's secret stays", async () => {
  const pair = await inRepository(named(['a', 'docs/old', 'moved']), { exclude: ['docs'] });
  pair.write('.env', 'real\n');
  await pair.inSandbox(`${making(['b', '.env', 'docs/new.md'])}; mv moved server.key`);

  const first = pair.apply();
  assert.deepEqual(
    [first.status, pathsOf(first.files), pathsOf(first.left_out)],
    ['INCOMPLETE', ['b'], ['.env', 'docs/new.md', 'moved', 'server.key']],
  );
  assertFields(pair.apply('server.key', 'docs', 'moved'), { status: 'APPLIED' });
  assertFields(pair.apply('.env'), { status: 'INCOMPLETE', files: [] });
  assert.deepEqual(['.env', 'server.key', 'docs/new.md'].map(pair.read), ['real\n', 'moved\n', 'docs/new.md\n']);
});

test('a real Python environment and marked caches are no changes, and get no warning', async () => {
  const pair = await inRepository(named(['a.py']), { base_image: 'sandbox-test/python' });
  await pair.inSandbox(`python3 -m venv --without-pip env
    ${making(['.tox/py/log', '.pnpm-store/v3/files/00/x', 'scratch/deep/x', 'b.py'])}
    echo 'Signature: 8a477f597d28d172789f06886806bc55' >scratch/CACHEDIR.TAG`);
  const { status, files, warnings } = pair.apply();
  assert.deepEqual([status, pathsOf(files), warnings], ['APPLIED', ['b.py'], []]);
});

test('a Latin-1 file has a diff, and keeps its bytes in the patch and the apply', async () => {
  const latin1 = (text) => Buffer.from(text, 'latin1');
  const tree = { 'app/menu': latin1('café\nthé\n') };
  const pair = await Pair.from(server, `${makeRepository(server, tree)}/app`);
  await pair.inSandbox("printf 'caf\\351\\ncr\\350me\\n' >menu");

  const { changes, note } = await pair.experiment.call('inspect_changes', { include_diff: true });
  assertFields(changes[0], { binary: false, insertions: 1, deletions: 1, diff: /^-th\\xe9\n\+cr\\xe8me$/m });
  assert.match(note, /not UTF-8/);
  git(pair.root, ['apply'], await pair.experiment.resource('patch'));
  assert.deepEqual(readFileSync(pair.path('menu')), latin1('café\ncrème\n'));
  git(pair.root, ['checkout', '.']);
  pair.apply();
  assert.deepEqual(readFileSync(pair.path('menu')), latin1('café\ncrème\n'));
});

test('the move of a large file is whole after the container is lost', async () => {
  const pair = await Pair.of(server, { old: Buffer.alloc(12 << 20, 'x') });
  await pair.inSandbox('mv old new');
  await pair.experiment.changedPaths();
  await removeContainer(await pair.experiment.containerId());
  assert.deepEqual(pathsOf(pair.apply().files), ['new', 'old']);
  assert.equal(statSync(pair.path('new')).size, 12 << 20);
});

test('a move past MAX_PROJECT_BYTES is whole, and what lacks content deletes only what is asked', async (t) => {
  const env = { SANDBOX_MCP_MAX_PROJECT_BYTES: '2000' };
  const pair = await Pair.of(await serverFor(t, { env }), { moved: 'm'.repeat(1000), grown: 'g'.repeat(900) });
  await pair.inSandbox('mv moved there; head -c 900 /dev/zero | tee one >two; mv grown giant; seq 1000 >>giant');
  await pair.experiment.call('destroy_experiment');

  assert.doesNotMatch(await pair.experiment.resource('patch'), /^deleted file/m);
  assert.match(outputOf(pair.installation, ['diff', pair.experiment.id, '--', 'moved']), /^deleted file/m);
  const { status, files, left_out } = pair.apply();
  assert.deepEqual(
    [status, pathsOf(files), pathsOf(left_out)],
    ['INCOMPLETE', ['one', 'there', 'two'], ['giant', 'grown', 'moved']],
  );
  assertFields(pair.apply('moved'), { status: 'APPLIED' });
  assert.deepEqual(['moved', 'grown'].map(pair.path).map(existsSync), [false, true]);
});

test("a fork merges from what its parent had applied by then, and learns of the parent's undo", async () => {
  const pair = await Pair.of(server, { file: numbered() });
  await pair.inSandbox("sed -i 's/^2$/first/' file; echo made >new");
  pair.apply();
  const { snapshot_id } = await pair.experiment.call('snapshot_experiment');
  const fork = await pair.fork();
  await fork.inSandbox('sed -i s/first/second/ file');
  assertFields(fork.apply(), { status: 'APPLIED' });
  assert.equal(pair.read('file'), numbered({ 2: 'second' }));
  fork.undo();

  await pair.inSandbox('echo later >later');
  pair.apply();
  const copy = pair.with(await server.createExperiment({ from_snapshot: snapshot_id }));
  assertFields(copy.apply(), { status: 'APPLIED', files: [] });

  pair.undo();
  pair.undo();
  assert.deepEqual(pathsOf(copy.apply().files), ['file', 'new']);
});

test('an apply that the host took back is INCOMPLETE until it is named', async () => {
  const pair = await inRepository({ file: 'old\n' });
  await pair.inSandbox('echo new >file');
  pair.apply();
  git(pair.root, ['checkout', '.']);
  assertFields(pair.apply(), { status: 'INCOMPLETE', files: [] });
  assertFields(pair.apply('file'), { status: 'APPLIED' });
  assert.equal(pair.read('file'), 'new\n');
});

test('a patch to a file that git filters says how it applies', async () => {
  const pair = await inRepository({ '.gitattributes': '*.dat filter=lfs -text\n', 'sub/a.dat': 'one\n' });
  git(pair.root, ['config', 'filter.lfs.clean', 'sha256sum']);
  await pair.inSandbox('echo two >sub/a.dat');
  const patch = await pair.experiment.resource('patch');

  assert.throws(() => git(pair.root, ['apply'], patch), /does not apply/);
  git(pair.root, /^# .*sub\/a\.dat.*: git (-c .* apply)$/m.exec(patch)[1].split(' '), patch);
  assert.equal(pair.read('sub/a.dat'), 'two\n');
});

test('a file 1,000 folders deep is found, applied, and copied in again', async () => {
  const folder = 'd/'.repeat(1000);
  const pair = await inRepository({ '.gitignore': '/a/b\n**/c/e\n' }, { exclude: ['x/y'] });
  await pair.inSandbox(`mkdir -p ${folder}; echo deep >${folder}file`);
  assertFields(pair.apply(), { status: 'APPLIED' });
  assert.equal(await (await Pair.from(server, pair.root)).inSandbox(`cat ${folder}file`), 'deep\n');
});

// Runs a program, and prints how often the folder itself was opened or closed. Two like events in a row would be one.
const COUNT_OPENS = `
import ctypes, os, subprocess, sys
IN_OPEN, IN_CLOSE_NOWRITE, EVENT_BYTES = 0x20, 0x10, 16
libc = ctypes.CDLL(None)
events = libc.inotify_init1(os.O_NONBLOCK)
libc.inotify_add_watch(events, os.fsencode(sys.argv[1]), IN_OPEN | IN_CLOSE_NOWRITE)
subprocess.run(sys.argv[2:], check=True, stdout=subprocess.DEVNULL)
os.listdir(sys.argv[1])
print(len(os.read(events, 1 << 20)) // EVENT_BYTES)`;

const skip = binary.endsWith('/portable/sandbox-mcp') && 'POSIX cannot open a whole path without following links';

test('an apply does not walk down from the top again for each folder of a deep tree', { skip }, async () => {
  const eventsAt = async (depth) => {
    const pair = await Pair.of(server, named(['d/a']));
    await pair.inSandbox(making([`${'d/'.repeat(depth)}file`]));
    const args = ['-c', COUNT_OPENS, pair.path('d'), binary, 'apply', pair.experiment.id, '--yes'];
    return Number(execFileSync('/usr/bin/python3', args, { env: server.installation.env(), stdio: 'pipe' }));
  };
  const [shallow, deep] = [await eventsAt(5), await eventsAt(100)];
  assert.ok(deep < 2 * shallow, `${shallow}, then ${deep}`);
});

test('a folder with the name of a cache is work where the ignore rules or its place say so', async () => {
  const pair = await Pair.from(server, makeRepository(server, {
    '.gitignore': '/node_modules\n.yarn/*\n!.yarn/cache\n',
    'web/package.json': '{}',
  }));
  const work = ['.yarn/cache/a.zip', 'test/resolver/node_modules/dep/index.js'];
  const installed = ['node_modules/a/index.js', 'web/node_modules/a/index.js', 'web/node_modules/.package-lock.json'];
  await pair.inSandbox(`for path in ${[...work, ...installed].join(' ')}; do mkdir -p \${path%/*}; echo >$path; done`);

  assert.deepEqual(pair.apply().files.map(({ path }) => path), work);
});

test('a file that is moved to an ignored place and edited there is not just deleted', async () => {
  const pair = await Pair.from(server, makeRepository(server, { '.gitignore': 'local\n', 'src/a.js': 'a\n', 'src/b.js': 'b\n' }));
  await pair.inSandbox('mkdir local; mv src/a.js local; echo more >>local/a.js');

  assertFields(pair.apply(), { status: 'INCOMPLETE' });
  assert.equal(pair.read('src/a.js'), 'a\n');
});
