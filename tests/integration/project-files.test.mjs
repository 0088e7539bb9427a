import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertCode, assertWarns } from '../support/assertions.mjs';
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
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { sha256 } from '../support/tree-hash.mjs';

const NO_CHANGES = { created: [], modified: [], deleted: [] };

const server = await sharedServer();

async function importing(project_path, on = server) {
  const experiment = await on.createExperiment({ project_path });
  assert.deepEqual(await experiment.changedPaths(), NO_CHANGES);
  return experiment;
}

test('modes, times, links, empty folders and bytes arrive as they are', async () => {
  const bytes = Buffer.from(Array.from({ length: 300_000 }, (_, index) => (index * 7) % 256));
  const deep = `${'long-folder-name/'.repeat(20)}é x.txt`;
  const outside = join(makeProject(server, { file: 'host only' }), 'file');
  const project = makeProject(server, {
    'run.sh': withMode(0o755, 'true'),
    private: withMode(0o600, ''),
    'data.bin': bytes,
    [deep]: 'deep\n',
    hollow: emptyFolder,
    'to-file': link('run.sh'),
    'to-folder': link('hollow'),
    'to-nothing': link('missing'),
    'to-host': link(outside),
  });
  utimesSync(join(project, 'run.sh'), 1_500_000_000, 1_500_000_000);

  const experiment = await importing(project);

  assert.equal(experiment.created.files_copied, 4);
  assert.equal(
    await experiment.output('stat -c "%a %Y" run.sh; stat -c %a private; stat -c %F hollow'),
    '755 1500000000\n600\ndirectory\n',
  );
  assert.equal(
    await experiment.output('for name in to-*; do readlink $name; done'),
    `run.sh\nhollow\n${outside}\nmissing\n`,
  );
  assert.equal(await experiment.output('sha256sum <data.bin'), `${sha256(bytes)}  -\n`);
  assert.equal(await experiment.readFile(deep), 'deep\n');
  assert.equal((await experiment.run('cat to-host')).exit_code, 1);
});

test('in a plain folder the default excludes stay out, a build folder only at the top or beside a manifest, and are reported', async () => {
  const kept = ['.github/ci.yml', 'builder.js', 'src/main.js', 'test/build/a.js', 'web/package.json'];
  const excluded = ['node_modules/x/index.js', 'src/__pycache__/a.pyc', 'web/dist/out.js', 'debug.log', '.DS_Store'];
  const experiment = await importing(makeProject(server, named([...kept, ...excluded])));
  assert.deepEqual(await experiment.files(), kept);
  const [{ reason, count, examples }, ...others] = experiment.created.skipped;
  assert.match(reason, /default/i);
  assert.equal(count, excluded.length);
  assert.match(examples.join(), /node_modules/);
  assert.deepEqual(others, []);
});

test('in a repository tracked files go in whatever the rules, and ignored ones stay out', async () => {
  const tracked = ['.github/ci.yml', 'dist/app.js', 'forced.tmp', 'src/build/rules.js', 'vendor/lib.js'];
  const project = makeRepository(server, {
    ...named(tracked),
    '.gitignore': '*.tmp\n!wanted.tmp\ncache/\n',
    'src/.gitignore': 'local\n',
  });
  writeTree(project, {
    ...named([
      'new.js',
      'wanted.tmp',
      'local',
      'junk.tmp',
      'cache/x',
      'src/local',
      'dist/untracked.js',
      'node_modules/x.js',
      'mine',
    ]),
    '.git/info/exclude': 'mine\n',
  });

  const experiment = await importing(project);

  assert.deepEqual(
    await experiment.files(),
    [...tracked, '.gitignore', 'src/.gitignore', 'new.js', 'wanted.tmp', 'local', 'dist/untracked.js'].sort(),
  );
  const ignored = experiment.created.skipped.find(({ reason }) => /ignore/i.test(reason));
  assert.ok(ignored.examples.includes('junk.tmp'), JSON.stringify(ignored));
  await experiment.output(`for file in ${tracked.join(' ')}; do echo edit >>$file; done`);
  assert.deepEqual((await experiment.changedPaths()).modified, tracked);
});

test('uncommitted work goes in as it is now', async () => {
  const project = makeRepository(server, named(['edited', 'removed', 'staged']));
  writeTree(project, { staged: 'in the index\n' });
  git(project, ['add', 'staged']);
  writeTree(project, { edited: 'edited now\n', staged: 'on disk\n' });
  rmSync(join(project, 'removed'));
  const experiment = await importing(project);
  assert.equal(await experiment.output('ls; cat *'), 'edited\nstaged\nedited now\non disk\n');
});

test("a sub-folder of a repository follows the repository's index and ignore rules", async () => {
  const repository = makeRepository(server, {
    ...named(['other/x', 'app/main.js', 'app/dist/kept.js']),
    '.gitignore': '*.tmp\n/app/out\n',
  });
  writeTree(repository, named(['app/junk.tmp', 'app/out/x']));
  const experiment = await importing(join(repository, 'app'));
  assert.deepEqual(await experiment.files(), ['dist/kept.js', 'main.js']);
  await experiment.output('mkdir out; touch more.tmp out/y real');
  assert.deepEqual((await experiment.changedPaths()).created, ['real']);
});

test('a linked worktree goes in without its pointer to the repository', async () => {
  const worktree = server.installation.folder('worktree');
  git(makeRepository(server, named(['a', 'dist/b'])), ['worktree', 'add', worktree]);
  writeTree(worktree, { a: 'uncommitted\n' });
  const experiment = await importing(worktree);
  assert.deepEqual(await experiment.files(), ['a', 'dist/b']);
  assert.equal(await experiment.readFile('a'), 'uncommitted\n');
});

test('a dirty submodule goes in as it is now', async () => {
  const project = makeRepository(server, named(['a']));
  git(project, [
    '-c',
    'protocol.file.allow=always',
    'submodule',
    'add',
    makeRepository(server, named(['b', 'dist/c'])),
    'lib',
  ]);
  writeTree(project, { 'lib/b': 'dirty\n' });
  const experiment = await importing(project);
  assert.deepEqual(await experiment.files(), ['.gitmodules', 'a', 'lib/b', 'lib/dist/c']);
  assert.equal(await experiment.readFile('lib/b'), 'dirty\n');
});

test('a repository with no commit, one in mid-merge, and one inside another go in as they are now', async () => {
  const unborn = makeProject(server, { ...named(['a', 'junk.tmp']), '.gitignore': '*.tmp\n' });
  git(unborn, ['init']);
  assert.deepEqual(await (await importing(unborn)).files(), ['.gitignore', 'a']);

  const merging = makeRepository(server, named(['dist/a']));
  for (const branch of ['theirs', 'ours']) {
    git(merging, ['checkout', '-b', branch, ...(branch === 'ours' ? ['HEAD~'] : [])]);
    writeTree(merging, { 'dist/a': `${branch}\n` });
    git(merging, ['commit', '--all', '--message', branch]);
  }
  assert.throws(() => git(merging, ['merge', 'theirs']), { stdout: /CONFLICT/ });
  assert.match(await (await importing(merging)).readFile('dist/a'), /^<{7} HEAD\nours\n={7}\ntheirs\n/);

  const outer = makeRepository(server, named(['a']));
  git(outer, ['clone', makeRepository(server, named(['b', 'dist/c'])), 'inner']);
  assert.deepEqual(await (await importing(outer)).files(), ['a', 'inner/b', 'inner/dist/c']);
});

test('tracked files go in from a sparse checkout, and from an index of version 4', async () => {
  for (const args of [
    ['sparse-checkout', 'set', 'dist'],
    ['update-index', '--index-version', '4'],
  ]) {
    const project = makeRepository(server, named(['a', 'dist/b']));
    git(project, args);
    assert.deepEqual(await (await importing(project)).files(), ['a', 'dist/b']);
  }
});

test('an index that cannot be read gets a warning, and what stayed out for that is named', async () => {
  const tree = { '.gitignore': 'dist\n', ...named(['a', 'dist/b']) };
  const project = writeTree(makeRepository(server, tree), { '.git/index': 'damaged' });
  const experiment = await importing(project);
  assertWarns(experiment.created, /index.*untracked/);
  assert.ok(experiment.created.skipped.some(({ examples }) => examples.includes('dist')));
  assert.deepEqual(await experiment.files(), ['.gitignore', 'a']);
});

test('a written source is newer than what was just built, which is all that make looks at', async () => {
  const project_path = makeProject(server, named(['source', 'built']));
  utimesSync(join(project_path, 'source'), 1_500_000_000, 1_500_000_000.25);
  utimesSync(join(project_path, 'built'), 1_500_000_000, 1_500_000_000.5);
  // Bash compares times to the nanosecond, as make does.
  const experiment = await server.createExperiment({ project_path, base_image: 'sandbox-test/debian' });
  const make = () => experiment.output('if [ source -nt built ]; then cat source; : >built; fi');
  assert.equal(await experiment.output('[ built -nt source ] && echo fresh'), 'fresh\n');
  // Repeated, because the kernel dates files by a clock that ticks only every few milliseconds.
  for (let round = 0; round < 200; round++) {
    await experiment.writeFile('source', `version ${round}`);
    assert.equal(await make(), `version ${round}`);
  }
});

test('a pipe in the project is passed over', async () => {
  const project = makeProject(server, { a: '', pipe: (path) => execFileSync('mkfifo', [path]) });
  assert.deepEqual(await (await importing(project)).files(), ['a']);
});

test("the operator's excludes replace the defaults and beat tracking, and .git stays out", async (t) => {
  const strict = await serverFor(t, { env: { SANDBOX_MCP_SNAPSHOT_EXCLUDES: '["*.csv", "docs/internal"]' } });
  const project = makeRepository(strict, named(['a.js', 'data/big.csv', 'docs/internal/x', 'docs/public']));
  writeTree(project, named(['debug.log']));
  assert.deepEqual(await (await importing(project, strict)).files(), ['a.js', 'debug.log', 'docs/public']);
});

test('a project may reach the limits on files and bytes, but not pass them', async (t) => {
  const small = await serverFor(t, {
    env: { SANDBOX_MCP_MAX_PROJECT_FILES: '3', SANDBOX_MCP_MAX_PROJECT_BYTES: '3000' },
  });
  const kilobyte = 'x'.repeat(1000);
  const full = { a: kilobyte, b: kilobyte, c: kilobyte, 'node_modules/not-counted': kilobyte };
  for (const [extra, limit] of [
    [{ d: '' }, 3],
    [{ c: `${kilobyte}x` }, 3000],
  ]) {
    const project_path = makeProject(small, { ...full, ...extra });
    assertCode(await small.refusal('create_experiment', { project_path }), 'POLICY_VIOLATION', { limit });
  }
  assert.deepEqual(await small.installation.containers(), []);
  assert.equal((await importing(makeProject(small, full), small)).created.files_copied, 3);
});

test("outside git, a new source folder called build is a change, and a written file in the top's is owed", async () => {
  const experiment = await importing(makeProject(server, named(['src/a.py'])));
  await experiment.output('mkdir src/build dist && echo | tee src/build/rules.py dist/out.js');
  await experiment.writeFile('build/by-hand.py', '');
  assert.deepEqual((await experiment.changedPaths()).created, ['src/build/rules.py']);
  const { left_out } = await experiment.call('apply_changes', { dry_run: true });
  assert.deepEqual(left_out.map(({ path }) => path), ['build/by-hand.py']);
});

test("a read-only workspace gets what is installed or built, and no other ignored file", async () => {
  const project_path = makeRepository(server, { '.gitignore': '/*\n!.gitignore\n' });
  const wanted = ['dist/a.log', 'env/bin/python', 'env/pyvenv.cfg', 'fast.so', 'node_modules/a/b.js'];
  writeTree(project_path, named([...wanted, '.envrc', 'private/notes', 'terraform.tfstate']));
  const experiment = await server.createExperiment({ project_path, mount_strategy: 'READ_ONLY_BIND_MOUNT' });
  assert.deepEqual(await experiment.files(), ['.gitignore', ...wanted]);
});
