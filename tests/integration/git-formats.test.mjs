// Whatever its format, a repository gives the files that `git ls-files` does.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { assertWarns } from '../support/assertions.mjs';
import { recentGit } from '../support/programs.mjs';
import { makeProject, makeRepository, named, withMode, writeTree } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const program = recentGit();
const elsewhere = '/no/such/repository';
const server = await sharedServer({
  PATH: `${dirname(program)}:${process.env.PATH}`, GIT_DIR: elsewhere, GIT_INDEX_FILE: elsewhere,
});

function git(cwd, ...args) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  return execFileSync(program, [...identity, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' });
}

function repository(on, ...options) {
  const root = makeProject(on, { '.gitignore': 'dist/\n', ...named(['dist/a', 'far/b', 'testdata/key.pem']) });
  git(root, 'init', ...options);
  git(root, 'add', '--force', '.');
  git(root, 'commit', '--message', 'Start');
  return writeTree(root, { '.git/info/exclude': 'private\n' });
}

const then = (root, ...args) => (git(root, ...args), root);

const FORMATS = {
  'a split index': (on) => then(repository(on), 'update-index', '--split-index'),
  'a sparse index': (on) => then(repository(on), 'sparse-checkout', 'set', '--sparse-index', 'dist', 'testdata'),
  'SHA-256': (on) => repository(on, '--object-format=sha256'),
  reftable: (on) => repository(on, '--ref-format=reftable'),
  'a worktree with relative paths': (on) => {
    const worktree = on.installation.folder('worktree');
    git(repository(on), 'worktree', 'add', '--relative-paths', worktree);
    return worktree;
  },
};

const withUntracked = (root) => writeTree(root, named(['private', 'dist/built', 'build/new']));

for (const [format, make] of Object.entries(FORMATS)) {
  test(`${format} gives what git lists, and no configured program runs`, async () => {
    const project_path = withUntracked(make(server));
    const listed = git(project_path, 'ls-files', '--cached', '--others', '--exclude-standard').split('\n');
    const tools = server.installation.folder();
    writeTree(tools, { monitor: withMode(0o755, `#!/bin/sh\ntouch ${tools}/ran\n`) });
    git(project_path, 'config', 'core.fsmonitor', join(tools, 'monitor'));

    const experiment = await server.createExperiment({ project_path });

    const present = listed.filter((path) => path && existsSync(join(project_path, path)));
    assert.deepEqual(await experiment.files(), present.sort());
    assert.deepEqual([experiment.created.warnings, existsSync(join(tools, 'ran'))], [[], false]);
  });
}

for (const format of ['a worktree with relative paths', 'a usual repository']) {
  test(`in ${format} of a Mac's git, a name counts in any letter case and in either encoding of an accent`, async () => {
    const project_path = FORMATS[format]?.(server) ?? repository(server);
    const [folder, tracked] = ['Verträge/offer', 'dist/café'];
    writeTree(project_path, { '.gitignore': 'dist/\nlogins.yml\n/debug\nVerträge/\n', ...named([tracked, 'Logins.YML', 'Debug/a', folder.normalize('NFD')]) });
    git(project_path, 'add', '--force', tracked);
    renameSync(join(project_path, tracked), join(project_path, tracked.normalize('NFD')));
    renameSync(join(project_path, 'dist/a'), join(project_path, 'dist/A'));
    const common = ['.gitignore', 'far/b', 'testdata/key.pem'];
    const exact = await server.createExperiment({ project_path });
    assert.deepEqual(await exact.files(), [...common, 'Debug/a', 'Logins.YML', folder.normalize('NFD')].sort());

    for (const name of ['core.ignoreCase', 'core.precomposeUnicode']) git(project_path, 'config', name, 'true');
    const lenient = await server.createExperiment({ project_path });
    assert.deepEqual(await lenient.files(), [...common, 'dist/A', tracked.normalize('NFD')].sort());
    await lenient.output('mkdir DEBUG; touch DEBUG/a far/LOGINS.yml new');
    assert.deepEqual(await lenient.changedPaths(), { created: ['new'], modified: [], deleted: [] });
  });
}

test("a repository's setting holds for a project that is a folder of it, and not for the repositories beside it", async () => {
  const outer = makeProject(server, { 'api/.gitignore': 'logins.yml\n[[:upper:]]x\n', 'api/web/logins.yml': '', 'b/.gitignore': 'build\n', 'b/Build/a': '' });
  const root = join(outer, 'api');
  for (const args of [['init'], ['add', '--force', '.'], ['config', 'core.ignoreCase', 'true']]) git(root, ...args);
  renameSync(join(root, 'web'), join(root, 'Web'));
  writeTree(root, named(['Web/Ax', 'Web/private/a']));
  git(join(outer, 'b'), 'init');
  assert.ok((await (await server.createExperiment({ project_path: outer })).files()).includes('b/Build/a'));
  const inner = await server.createExperiment({ project_path: join(root, 'Web'), exclude: ['Private'] });
  assert.deepEqual([await inner.files(), inner.created.warnings.filter((it) => it.includes('no difference'))], [['logins.yml'], []]);
});

test('with no git, ignore rules still hold, and a warning says what is missing', async (t) => {
  const bare = await serverFor(t, { env: { PATH: elsewhere } });
  const create = (format) => bare.createExperiment({ project_path: withUntracked(FORMATS[format](bare)) });

  const split = await create('a split index');
  assert.deepEqual(await split.files(), ['.gitignore', 'build/new', 'far/b']);
  assertWarns(split.created, /index.*git is not on the server's PATH/);
  const worktree = await create('a worktree with relative paths');
  assert.deepEqual(await worktree.files(), ['.gitignore', 'build/new', 'dist/a', 'far/b', 'testdata/key.pem']);
});

test('including .git gets a warning that names the next step', async () => {
  const project_path = makeRepository(server, named(['a']));
  assertWarns((await server.createExperiment({ project_path, include: ['.git'] })).created, /\.git.*repository of its own/);
});
