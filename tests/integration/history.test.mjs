// The repository that a sandbox gets.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields, assertWarns } from '../support/assertions.mjs';
import { execInContainer } from '../support/engine.mjs';
import { commit, emptyRepository, withGit } from '../support/histories.mjs';
import { git, writeTree } from '../support/project.mjs';
import { Random } from '../support/random.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { spareOf } from '../support/spares.mjs';

const server = await sharedServer();
const ALL_OBJECTS = 'git --no-replace-objects cat-file --batch-all-objects --batch';

async function assertAnswersAlike(pair, ...commands) {
  for (const command of commands) assert.equal(await pair.inSandbox(`git ${command}`), git(pair.root, command.split(' ')), command);
}

for (const format of ['sha1', 'sha256']) {
  test(`git answers as on the host, and has nothing else of the host's, with ${format}`, async (t) => {
    const root = emptyRepository(server, `--object-format=${format}`);
    commit(root, 'One', { a: '1\n', 'd/b': '1\n' });
    git(root, ['tag', '--annotate', 'v1', '--message', 'First']);
    git(root, ['switch', '--create', 'topic']);
    commit(root, 'Two', { a: '1\n2\n' });
    git(writeTree(root, { a: 'hidden stash\n' }), ['stash']);
    git(writeTree(root, { staged: 'new\n' }), ['add', 'staged']);
    git(writeTree(root, { 'meant*': 'new\n' }), ['add', '--intent-to-add', 'meant*']);
    writeTree(root, { 'd/b': 'edited\n', '.git/hooks/pre-commit': 'hidden hook' });
    git(root, ['remote', 'add', 'origin', 'https://user:hidden@example.invalid/x']);
    git(root, ['config', 'user.name', 'A "B"']);
    const pair = await withGit(t, server, root);
    await assertAnswersAlike(pair, 'status --short --branch', 'describe --tags --dirty', 'log --patch', 'blame a', 'diff main...', 'diff --cached');
    assert.equal(await pair.inSandbox(`git config user.name; git fsck --no-dangling; { ${ALL_OBJECTS}; cat .git/config; ls .git/hooks; } | grep -ac 'hidden\\|pre-commit'; true`), 'A "B"\n0\n');
    assertFields(await pair.experiment.call('inspect_changes'), { files_created: [], excluded_paths: [] });
    assert.equal(await (await withGit(t, server, root, { history: false })).inSandbox('ls -A'), 'a\nd\nmeant*\nstaged\n');
  });
}

test('a deleted secret, a login, an excluded folder and a sibling are in no object, and git works', async (t) => {
  const top = emptyRepository(server);
  const npmrc = 'fund=false\n//r.example/:_authToken=hidden\n';
  commit(top, 'One', { 'p/a': '1\n', 'p/old.key': 'hidden', 'p/.env': 'hidden', 'p/data/x': 'hidden data', 'p/.npmrc': npmrc, 'q/b': 'hidden too' });
  rmSync(join(top, 'p/old.key'));
  commit(top, 'Two', { 'p/a': '2\n' });
  for (const message of ['Three', 'Four']) {
    commit(top, message, { 'p/a': `${message}\n`, 'q/b': `hidden ${message}` });
    const pair = await withGit(t, server, join(top, 'p'), { exclude: ['data'] });
    assert.equal(await pair.inSandbox(`${ALL_OBJECTS} | grep -ac hidden; git status --short`), '0\n');
    await assertAnswersAlike(pair, 'log --format=%H');
    await pair.inSandbox('git log -p && echo 3 >a && git stash && git checkout HEAD~2 && git checkout main && git stash pop && git commit -am x && git gc && git fsck');
  }
});

test('a spare holds the last history ahead, and an experiment that may not see it finds no trace', async (t) => {
  const warm = await serverFor(t, { env: { SANDBOX_MCP_WARM_SANDBOXES: '1' } });
  const root = emptyRepository(warm);
  commit(root, 'One', { a: '1\n', 'data/x': `hidden ${new Random('stock').bytes(100_000).toString('hex')}` });
  const countUnnamedFiles = 'ls -l /proc/1/fd | grep -c "/workspace/.* (deleted)"; true';
  let spares = 0;
  async function fromSpare(args) {
    const { Id } = await spareOf(warm, ++spares);
    assert.equal((await execInContainer(Id, ['sh', '-c', countUnnamedFiles])).stdout, '1\n');
    const experiment = await warm.createExperiment({ project_path: root, base_image: 'sandbox-test/python', ...args });
    assert.equal(await experiment.containerId(), Id);
    assert.equal(await experiment.output(countUnnamedFiles), '0\n');
    return experiment;
  }
  await warm.createExperiment({ project_path: root, base_image: 'sandbox-test/python' });

  assert.equal(await (await fromSpare({ history: false })).output('ls -A'), 'a\ndata\n');
  assert.equal(await (await fromSpare()).output('git fsck && git status --short && git show main:data/x | head -c 6'), 'hidden');
  writeTree(root, { '.sandbox-mcp.json': '{"setup_commands": ["false"]}' });
  await (await fromSpare({ environment: 'auto' })).output('git fsck');
  assert.equal(await (await fromSpare({ exclude: ['data'] })).output(`${ALL_OBJECTS} | grep -ac hidden; ls -A`), '0\n.git\n.sandbox-mcp.json\na\n');
});

test('beside a withheld file, worktrees, archives and bundles of new commits work, and a clone says why it cannot', async (t) => {
  const root = emptyRepository(server);
  commit(root, 'One', { a: '1\n', '.env': 'hidden' });
  const pair = await withGit(t, server, root);
  assert.equal(await pair.inSandbox('git worktree add -q /tmp/tree && ls -A /tmp/tree && git archive main | tar t'), '.git\na\na\n');
  for (const command of ['git clone . /tmp/refused', 'git bundle create /tmp/all main', 'git init --bare /tmp/bare && git push /tmp/bare main']) {
    assertFields(await pair.experiment.run(command), { hint: /withheld.*git worktree add/ });
  }
  await pair.inSandbox('git switch -c fix && echo 2 >a && git commit -am Two && git bundle create /tmp/new main..fix');
  assert.equal(await pair.inSandbox('git clone -q . /tmp/clone && cat /tmp/clone/a'), '2\n');
});

test('what the host has rewritten away does not come from the cache', async (t) => {
  const root = emptyRepository(server);
  commit(root, 'One', { a: '1\n' });
  await withGit(t, server, root);
  commit(root, 'Two', { a: 'hidden\n' });
  await withGit(t, server, root);
  git(writeTree(root, { a: '2\n' }), ['commit', '--all', '--amend', '--no-edit']);
  assert.equal(await (await withGit(t, server, root)).inSandbox(`${ALL_OBJECTS} | grep -ac hidden; git log --format=%s`), '0\nTwo\nOne\n');
});

test("a sync brings new commits, beside the sandbox's own, and copies keep the repository", async (t) => {
  const root = emptyRepository(server);
  commit(root, 'One', { a: '1\n' });
  const pair = await withGit(t, server, root);
  commit(root, 'Two', { b: '2\n' });
  await pair.sync();
  await assertAnswersAlike(pair, 'log', 'status --short');
  await pair.inSandbox('echo own >a && git commit -am Own');
  commit(root, 'Three', { b: '3\n' });
  assertWarns(await pair.sync(), /host\/main/);
  for (const copy of [pair, await pair.fork(), pair.with(await pair.experiment.replay())]) {
    assert.equal(await copy.inSandbox('git rebase -q --autostash host/main >/dev/null && git log --format=%s'), 'Own\nThree\nTwo\nOne\n');
    assertFields(await copy.experiment.changedPaths(), { modified: ['a'] });
  }
});

test('a linked worktree, a shallow, a sparse and a partial clone, an empty repository and a read-only workspace work', async (t) => {
  const root = emptyRepository(server);
  commit(root, 'One', { a: '1\n', 'd/b': '1\n' });
  commit(root, 'Two', { a: '2\n' });
  git(root, ['config', 'uploadpack.allowFilter', 'true']);
  const made = (...args) => {
    const folder = server.installation.folder();
    git(root, [...args, folder]);
    return folder;
  };
  const clone = (option) => made('clone', option, `file://${root}`);
  for (const folder of [made('worktree', 'add', '--detach'), clone('--depth=1'), clone('--sparse'), clone('--filter=blob:none'), emptyRepository(server)]) {
    await assertAnswersAlike(await withGit(t, server, folder), 'status --short', 'rev-list --all');
  }
  const readOnly = await withGit(t, server, root, { mount_strategy: 'READ_ONLY_BIND_MOUNT', exclude: ['d'] });
  for (const pair of [readOnly, await readOnly.fork()]) assert.equal(await pair.inSandbox('git log --format=%s --name-only; git status --short; ls'), 'Two\n\na\nOne\n\na\na\n');
});

test('a large history is cut, and no shorter than the nearest tag', async (t) => {
  const small = await serverFor(t, { env: { SANDBOX_MCP_MAX_HISTORY_BYTES: '50KB' } });
  const root = emptyRepository(small);
  const random = new Random('cut');
  for (let number = 1; number <= 8; number++) {
    commit(root, `${number}`, { a: random.bytes(40_000) });
    if (number === 1 || number === 5) git(root, ['tag', `v${number}`]);
  }
  const experiment = await small.createExperiment({ project_path: root, base_image: 'sandbox-test/python' });
  assertWarns(experiment.created, /MAX_HISTORY_BYTES/);
  assert.equal(await experiment.output('git describe --tags; git log --format=%s; git tag; git fsck'), `${git(root, ['describe', '--tags'])}8\n7\n6\n5\nv5\n`);
});

test('a secret is withheld under its other names too, whenever it got them, unless the workspace has it', async (t) => {
  const root = emptyRepository(server);
  commit(root, 'One', { 'env.txt': 'hidden one\n', 'table.csv': 'hidden two\n', sample: 'shown\n', 'data/keep': '' });
  git(root, ['tag', '--annotate', 'inner', '--message', 'Inner']);
  git(root, ['-c', 'advice.nestedTag=false', 'tag', '--annotate', 'outer', 'inner', '--message', 'Outer']);
  git(root, ['tag', '--delete', 'inner']);
  await withGit(t, server, root, { exclude: ['data'] });
  git(root, ['mv', 'env.txt', '.env']);
  git(root, ['mv', 'table.csv', 'data']);
  commit(root, 'Two', { '.env.local': 'shown\n' });
  const pair = await withGit(t, server, root, { exclude: ['data'] });
  assert.equal(await pair.inSandbox(`${ALL_OBJECTS} | grep -ac hidden; git status --short; git show HEAD~:sample`), '0\nshown\n');
  await assertAnswersAlike(pair, 'describe');
});
