import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertCode, assertFields, assertWarns } from '../support/assertions.mjs';
import { git, link, makeProject, makeRepository, named, writeTree } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { treeHash } from '../support/tree-hash.mjs';

const BIND = { mount_strategy: 'READ_ONLY_BIND_MOUNT' };

const server = await sharedServer();

test('nothing done to a copy reaches the host, .git and the targets of links included', async () => {
  const neighbour = makeProject(server, named(['file']));
  const project = makeRepository(server, { ...named(['a', 'b', 'src/c', '.env']), out: link(neighbour) });
  // Uncommitted work makes the index stale, which tempts a reader to refresh it.
  writeTree(project, { a: 'uncommitted\n', untracked: '' });
  const observe = () => [treeHash(project), treeHash(neighbour), statSync(join(project, '.git/index')).mtimeMs];
  const before = observe();

  const experiment = await server.createExperiment({ project_path: project });
  await experiment.writeFile('a', 'rewritten');
  await experiment.output(
    `mkdir -p ${neighbour}; echo x >out/file; chmod 777 b; rm -r src; echo y >.env; mkdir .git; touch .git/HEAD`,
  );
  await experiment.call('inspect_changes', { include_diff: true });
  await experiment.call('collect_artifacts', { patterns: ['*'] });
  const { report } = await experiment.call('destroy_experiment');

  assert.equal(report.changes.files_changed, 3);
  assert.deepEqual(observe(), before);
});

test("importing a linked worktree, a submodule or a sub-folder leaves the repository's own folder alone", async () => {
  const repository = makeRepository(server, named(['src/a']));
  const worktree = server.installation.folder('worktree');
  git(repository, ['worktree', 'add', worktree]);
  const library = makeRepository(server, named(['a']));
  git(repository, ['-c', 'protocol.file.allow=always', 'submodule', 'add', library, 'lib']);
  const observe = () => [repository, worktree].map(treeHash);
  const before = observe();
  for (const project_path of [worktree, join(repository, 'lib'), join(repository, 'src')]) {
    const experiment = await server.createExperiment({ project_path });
    await experiment.writeFile('a', 'rewritten');
    assert.equal((await experiment.call('destroy_experiment')).report.changes.files_changed, 1);
  }
  assert.deepEqual(observe(), before);
});

test('a copy does not follow later edits on the host', async () => {
  const project_path = makeProject(server, { a: 'then\n' });
  const experiment = await server.createExperiment({ project_path });
  writeTree(project_path, { a: 'now\n' });
  assert.equal(await experiment.readFile('a'), 'then\n');
  await experiment.writeFile('a', 'mine\n');
  assert.match(await experiment.resource('patch'), /^-then\n\+mine$/m);
});

test('a read-only workspace has the ignored files too, but not .git or later secrets, and cannot be written', async () => {
  const project_path = makeRepository(server, { '.gitignore': 'node_modules', ...named(['a', '.env', 'docs/b']) });
  writeTree(project_path, named(['node_modules/x']));
  git(project_path, ['remote', 'add', 'origin', 'https://user:made-up@example.invalid/repository']);
  const experiment = await server.createExperiment({ project_path, exclude: ['docs'], ...BIND });
  assertFields(experiment.created, BIND);
  writeTree(project_path, named(['later.key']));
  const before = treeHash(project_path);
  assert.deepEqual(await experiment.files(), ['.gitignore', 'a', 'node_modules/x']);

  for (const command of ['echo x >a', 'touch new', 'rm a', 'chmod 777 a']) {
    assertFields(await experiment.run(command), { exit_code: 1, stderr: /Read-only file system/ });
  }
  assert.match((await experiment.refusal('write_sandbox_file', { path: 'a', content: 'x' })).text, /read.only/i);
  const edit = { path: 'a', old_text: 'a', new_text: 'x' };
  assert.match((await experiment.refusal('edit_sandbox_file', edit)).text, /read.only/i);
  assert.deepEqual(await experiment.changedPaths(), { created: [], modified: [], deleted: [] });
  assert.ok((await experiment.container()).Mounts.every(({ Type }) => Type !== 'bind'));
  await experiment.call('destroy_experiment');
  assert.equal(treeHash(project_path), before);
});

test("a read-only workspace does not show a remote's password", async () => {
  const project_path = makeRepository(server, named(['a']));
  git(project_path, ['remote', 'add', 'origin', 'https://user:made-up@example.invalid/repository']);
  const experiment = await server.createExperiment({ project_path, ...BIND });
  assertFields(await experiment.run('cat a; grep -r made-up .'), { stdout: 'a\n' });
});

test('a read-only workspace does without the ignored files if they are too many, and says so', async (t) => {
  const small = await serverFor(t, { env: { SANDBOX_MCP_MAX_PROJECT_FILES: '1' } });
  const project_path = makeProject(small, named(['a', 'node_modules/x']));
  const experiment = await small.createExperiment({ project_path, ...BIND });
  assertWarns(experiment.created, /stayed out.*MAX_PROJECT_FILES/);
  assert.deepEqual(await experiment.files(), ['a']);
});

test('a bind mount with no project warns that the workspace is empty and writable', async () => {
  const experiment = await server.createExperiment(BIND);
  assertWarns(experiment.created, /project_path/);
  assert.equal(await experiment.output('touch new; ls -A'), 'new\n');
});

test('allowing writable binds yields none: bind requests are refused', async (t) => {
  const lax = await serverFor(t, { env: { SANDBOX_MCP_ALLOW_WRITABLE_BIND_MOUNTS: 'true' } });
  assertCode(
    await lax.refusal('create_experiment', { project_path: makeProject(lax, {}), ...BIND }),
    'POLICY_VIOLATION',
  );
});
