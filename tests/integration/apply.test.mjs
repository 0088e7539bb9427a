import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { numbered, Pair, pathsOf } from '../support/applying.mjs';
import { assertCode, assertFields, assertWarns } from '../support/assertions.mjs';
import { gate } from '../support/experiment.mjs';
import {
  emptyFolder,
  git,
  link,
  makeProject,
  makeRepository,
  named,
  withMode,
  writeTree,
} from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { describeTree, treeHash } from '../support/tree-hash.mjs';

const server = await sharedServer();
const modeOf = (path) => fs.statSync(path).mode & 0o777;

test("an apply merges with the host's later edits, and leaves git's own files alone", async () => {
  const root = makeRepository(server, { both: numbered(), ...named(['theirs', 'ours', 'old/gone']) });
  const pair = await Pair.from(server, root);
  await pair.inSandbox("sed -i 's/^2$/two/' both; echo more >>theirs; rm -r old; mkdir new; echo x >new/file");
  pair.write('both', numbered({ 9: 'nine' }));
  pair.write('ours', 'edited\n');
  const repository = treeHash(pair.path('.git'));
  assert.equal(await pair.hostState(), 'UNCHANGED');

  const { status, files } = pair.apply();

  assert.equal(status, 'APPLIED');
  assert.deepEqual(
    files.map((file) => [file.path, file.change_type, file.insertions, file.deletions, file.merged]),
    [
      ['both', 'modified', 1, 1, true],
      ['new/file', 'created', 1, 0, false],
      ['old/gone', 'deleted', 0, 1, false],
      ['theirs', 'modified', 1, 0, false],
    ],
  );
  assert.equal(pair.read('both'), numbered({ 2: 'two', 9: 'nine' }));
  assert.equal(pair.read('ours'), 'edited\n');
  assert.deepEqual(fs.readdirSync(root).sort(), ['.git', 'both', 'new', 'ours', 'theirs']);
  assert.equal(treeHash(pair.path('.git')), repository);
  assert.equal(git(root, ['status', '--short']), ' M both\n D old/gone\n M ours\n M theirs\n?? new/\n');
  assert.equal(await pair.hostState(), 'APPLIED');
});

test('every kind of conflict is named, and then nothing at all is written', async () => {
  const outside = makeProject(server, named(['file', 'gone']));
  const pair = await Pair.of(server, {
    lines: numbered(),
    binary: '\0base',
    link: link('base'),
    ...named(['clean', 'deleted-here', 'deleted-there', 'full/file', 'moved/file', 'moved/gone']),
  });
  await pair.inSandbox(`
    sed -i 's/^5$/five/' lines; echo x >>binary; ln -sf sandbox link; rm -r deleted-there full moved/gone
    for name in clean deleted-here twice full moved/file; do echo sandbox >$name; done; mkdir flat; echo >flat/file`);
  for (const name of ['link', 'deleted-here', 'moved']) fs.rmSync(pair.path(name), { recursive: true });
  writeTree(pair.root, {
    lines: numbered({ 5: 'V' }),
    binary: '\0host',
    link: link('host'),
    moved: link(outside),
    'deleted-there': 'host\n',
    ...named(['twice', 'full/mine', 'flat']),
  });
  const before = [describeTree(pair.root), describeTree(outside)];

  const { status, conflicts } = pair.apply();

  assert.equal(status, 'CONFLICT');
  assert.deepEqual(Object.fromEntries(conflicts.map(({ path, reason }) => [path, reason])), {
    binary: 'the host and the sandbox both changed it, and it is binary or over 8MB',
    'deleted-here': 'the host deleted it, and the sandbox changed it',
    'deleted-there': 'the host changed it, and the sandbox deleted it',
    'flat/file': "the host has a file at 'flat', where a folder must be",
    full: 'the host has a folder with files there',
    lines: 'the host and the sandbox changed the same or adjacent lines',
    link: 'the host and the sandbox both changed it, differently',
    'moved/file': "the host has a link at 'moved', where a folder must be",
    'moved/gone': "the host has a link at 'moved', where a folder must be",
    twice: 'the host and the sandbox both created it, differently',
  });
  assert.deepEqual([describeTree(pair.root), describeTree(outside)], before);
  assert.equal(await pair.hostState(), 'UNCHANGED');
  assert.deepEqual(pathsOf(pair.apply('clean').files), ['clean']);
});

test('a second apply adds only what is new, and does not bring back what the person took out', async () => {
  const pair = await Pair.of(server, { file: numbered(), other: 'base\n' });
  await pair.inSandbox("sed -i 's/^2$/two/' file; echo tried >other; echo >scratch; echo >unwanted");
  pair.apply();
  assertFields(pair.apply(), { status: 'APPLIED', files: [] });

  pair.write('file', numbered({ 2: 'my own two' }));
  fs.rmSync(pair.path('unwanted'));
  await pair.inSandbox("sed -i 's/^8$/eight/' file; echo base >other; rm scratch");

  assert.deepEqual(pathsOf(pair.apply().files), ['file', 'other', 'scratch']);
  assert.equal(pair.read('file'), numbered({ 2: 'my own two', 8: 'eight' }));
  assert.equal(pair.read('other'), 'base\n');
  assert.deepEqual(fs.readdirSync(pair.root).sort(), ['file', 'other']);
});

test('paths choose a part, the rest can follow, and a glob that matches nothing is named', async () => {
  const pair = await Pair.of(server, named(['src/a.js', 'docs/a.md']));
  await pair.inSandbox('echo >>src/a.js; echo >>docs/a.md');
  const first = pair.apply('src/', '*.typo');
  assert.deepEqual(pathsOf(first.files), ['src/a.js']);
  assertWarns(first, /'\*\.typo' matches no change/);
  assert.deepEqual(pathsOf(pair.apply().files), ['docs/a.md']);
});

test('undo takes applies back one by one, to the byte and the mode, and they can be made again', async () => {
  const pair = await Pair.of(server, {
    script: withMode(0o744, 'base\n'),
    'private/key-list': withMode(0o600, 'base\n'),
    'turns/into/file': 'base\n',
    'turns/empty': emptyFolder,
    'into-folder': 'base\n',
    link: link('base'),
  });
  fs.chmodSync(pair.path('private'), 0o770);
  const start = describeTree(pair.root);
  await pair.inSandbox(`chmod -x script; rm -r private turns into-folder link
    echo >turns; echo >link; mkdir -p into-folder/deep; ln -s x into-folder/deep/link`);
  pair.apply();
  const middle = describeTree(pair.root);
  await pair.inSandbox('echo later >>script');
  await pair.experiment.call('destroy_experiment');
  pair.apply();
  const end = describeTree(pair.root);

  assertFields(pair.undo(), { status: 'UNDONE' });
  assert.deepEqual(describeTree(pair.root), middle);
  assert.equal(await pair.hostState(), 'APPLIED');
  pair.undo();
  assert.deepEqual(describeTree(pair.root), start);
  assert.equal(await pair.hostState(), 'UNCHANGED');
  assertFields(pair.attempt('undo'), { status: 1, stderr: /nothing to undo/ });
  pair.apply();
  assert.deepEqual(describeTree(pair.root), end);
});

test('undo refuses to overwrite later edits, and keeps those made before the apply', async () => {
  const pair = await Pair.of(server, { file: numbered(), ...named(['gone', 'plain']) });
  await pair.inSandbox("sed -i 's/^2$/two/' file; rm gone; echo >>plain; mkdir made; echo >made/file");
  pair.write('file', numbered({ 9: 'nine' }));
  pair.apply();
  writeTree(pair.root, { file: numbered({ 2: 'two', 6: 'six', 9: 'nine' }), gone: 'new\n', 'made/file': 'mine\n' });
  const edited = describeTree(pair.root);

  const { status, conflicts } = pair.undo();

  assert.equal(status, 'CONFLICT');
  assert.deepEqual(conflicts, [
    { path: 'file', reason: 'it was changed after the apply' },
    { path: 'gone', reason: 'it was created after the apply' },
    { path: 'made/file', reason: 'it was changed after the apply' },
  ]);
  assert.deepEqual(describeTree(pair.root), edited);

  writeTree(pair.root, { file: numbered({ 2: 'two', 9: 'nine' }), gone: 'gone\n', 'made/file': '\n', 'made/mine': '' });
  assert.equal(pair.undo().status, 'UNDONE');
  assert.equal(pair.read('file'), numbered({ 9: 'nine' }));
  assert.deepEqual(fs.readdirSync(pair.path('made')), ['mine']);
});

test("a file keeps its mode, a new one gets no more than the umask allows, and a hard link's twin stays", async () => {
  const outside = makeProject(server, { twin: 'base\n' });
  const pair = await Pair.of(server, {
    private: withMode(0o600, 'base\n'),
    tool: withMode(0o640, 'base\n'),
    linked: (path) => fs.linkSync(join(outside, 'twin'), path),
  });
  await pair.inSandbox('echo x | tee private linked open; chmod 666 private; chmod +x tool; chmod 4777 open');
  const umask = process.umask(0o027);
  const { files } = pair.apply();
  process.umask(umask);

  assert.deepEqual(['private', 'tool', 'open'].map(pair.path).map(modeOf), [0o600, 0o750, 0o750]);
  assert.equal(fs.statSync(pair.path('open')).mode & 0o7000, 0);
  assert.deepEqual(pathsOf(files.filter((file) => file.new_executable)), ['open', 'tool']);
  assert.equal(pair.read('linked'), 'x\n');
  assert.equal(fs.readFileSync(join(outside, 'twin'), 'utf8'), 'base\n');
});

test('a link counts as leaving the project by where it leads, through other links too', async () => {
  const pair = await Pair.of(server, { 'src/file': '', out: link('..') });
  await pair.inSandbox(`ln -s ../src/file src/inside; ln -s ${pair.root}/src absolute-inside; ln -s loop loop
    ln -s . here; ln -s here/.. climbs; ln -s out/x via-host; ln -s /workspace/src absolute; ln -s ../../x src/up`);
  const { files } = await pair.experiment.call('apply_changes', { dry_run: true });
  assert.equal(files.length, 8);
  assert.deepEqual(pathsOf(files.filter((file) => file.leaves_project)), ['absolute', 'climbs', 'src/up', 'via-host']);
  assert.deepEqual(fs.readdirSync(pair.root).sort(), ['out', 'src']);
});

test("nothing goes into git's folders, to a secret or protected path, or over credentials", async () => {
  const npmrc = 'save-exact=true\n_authToken=secret\n';
  const root = makeRepository(server, { '.npmrc': npmrc, '.env.example': 'A=\n', 'vault/file': '' });
  git(root, ['init', '--bare', 'elsewhere']);
  const pair = await Pair.from(server, root);
  await pair.inSandbox(`mkdir -p .git/hooks .GIT .ssh git~1 elsewhere/hooks; echo B= >>.env.example
    echo x | tee .git/hooks/pre-commit .GIT/config git~1/config elsewhere/hooks/update .env .ssh/config vault/file
    echo x >>.npmrc`);
  const before = describeTree(root)[1];

  const { stdout } = pair.attempt('apply', [], { SANDBOX_MCP_DENIED_PROJECT_ROOTS: pair.path('vault') });

  const { files, left_out } = JSON.parse(stdout);
  assert.deepEqual(pathsOf(files), ['.env.example']);
  assert.deepEqual(pathsOf(left_out), ['.env', '.npmrc', '.ssh/config', 'elsewhere/hooks/update', 'git~1/config', 'vault/file']);
  const others = (entries) => entries.filter(([name]) => name !== '.env.example');
  assert.deepEqual(others(describeTree(root)[1]), others(before));
});

test('it is refused when it is off, with no copied project, and where the project has moved', async () => {
  const pair = await Pair.of(server, named(['file']));
  await pair.inSandbox('echo >>file');
  const before = describeTree(pair.root);
  const off = { SANDBOX_MCP_APPLY_MODE: 'off' };
  assertFields(pair.attempt('apply', [], off), { status: 1, stderr: /SANDBOX_MCP_APPLY_MODE. You can take/ });
  assertCode(
    await pair.experiment.via(await server.startAnother({ env: off })).refusal('apply_changes'),
    'POLICY_VIOLATION',
  );
  const narrowed = { SANDBOX_MCP_ALLOWED_PROJECT_ROOTS: server.installation.folder() };
  assertFields(pair.attempt('apply', [], narrowed), { status: 1, stderr: /ALLOWED_PROJECT_ROOTS/ });

  for (const args of [{}, { project_path: pair.root, mount_strategy: 'READ_ONLY_BIND_MOUNT' }]) {
    const experiment = await server.createExperiment(args);
    for (const tool of ['apply_changes', 'sync_project']) assertCode(await experiment.refusal(tool), 'UNSUPPORTED');
  }

  fs.renameSync(pair.root, `${pair.root}-moved`);
  assertFields(pair.attempt('apply'), { status: 1, stderr: /no longer at/ });
  fs.symlinkSync(`${pair.root}-moved`, pair.root);
  assertFields(pair.attempt('apply'), { status: 1, stderr: /no longer at/ });
  assert.deepEqual(describeTree(`${pair.root}-moved`), before);
});

test("it works beside the server's running job, and a later discard does not take it back", async () => {
  const pair = await Pair.of(server, named(['file']));
  await pair.inSandbox('echo first >file');
  await pair.experiment.changedPaths();
  await pair.experiment.start(gate());
  await pair.inSandbox('echo second >file');
  pair.apply();
  await pair.experiment.call('destroy_experiment', { discard_changes: true });
  assert.deepEqual(pair.apply().files, []);
  assert.equal(pair.read('file'), 'second\n');
});

test('what an undo needs survives a sweep', async () => {
  const pair = await Pair.of(server, { file: numbered() });
  await pair.inSandbox("sed -i 's/^2$/two/' file");
  pair.write('file', numbered({ 9: 'only the host ever had this' }));
  pair.apply();
  await pair.experiment.call('destroy_experiment');
  await (await server.startAnother()).untilSwept();
  pair.undo();
  assert.equal(pair.read('file'), numbered({ 9: 'only the host ever had this' }));
});
