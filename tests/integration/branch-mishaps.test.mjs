// What a branch gets, or why it is refused, when git on either side is in an unusual state.
import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Pair } from '../support/applying.mjs';
import { assertFields, assertWarns } from '../support/assertions.mjs';
import { removeContainer, stopContainer } from '../support/engine.mjs';
import { commit, emptyRepository, toBranch, withGit } from '../support/histories.mjs';
import { git, writeTree } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

function repositoryOf(...trees) {
  const root = emptyRepository(server);
  for (const [index, tree] of trees.entries()) commit(root, `Host ${index}`, tree);
  return root;
}

const refusalOf = (pair) => toBranch(pair, 'fix').conflicts[0]?.reason ?? 'no conflict';
const subjectsOf = (outcome) => outcome.branch.commits.map(({ subject }) => subject);

test("a new version of the host's commit is refused if that commit changes withheld files", async (t) => {
  const pair = await withGit(t, server, `${repositoryOf({ 'p/a': '1', 'q/b': '1' }, { 'p/a': '2', 'q/b': '2' })}/p`);
  await pair.inSandbox('echo 3 >a && git commit -a --amend -m Other');
  assert.match(refusalOf(pair), /amended or rebased.*withheld/);
});

test('a branch that the host has merged grows with no warning, though its commits have other ids there', async (t) => {
  const pair = await withGit(t, server, repositoryOf({ a: '1', '.env': 'secret' }));
  await pair.inSandbox('echo 2 >a && git commit -am Two');
  toBranch(pair, 'fix');
  git(pair.root, ['merge', '--ff-only', 'fix']);
  await pair.experiment.call('sync_project');
  await pair.inSandbox('echo 3 >a && git commit -am Three');
  const outcome = toBranch(pair, 'fix');
  assert.deepEqual([subjectsOf(outcome), outcome.warnings], [['Three'], []]);
});

test('commits that were applied, synced and undone can be applied again', async (t) => {
  const pair = await withGit(t, server, repositoryOf({ a: '1' }));
  await pair.inSandbox('echo 2 >a && git commit -am Two');
  toBranch(pair, 'fix');
  await pair.experiment.call('sync_project');
  pair.undo();
  git(pair.root, ['gc', '--quiet', '--prune=now']);
  assert.deepEqual(subjectsOf(toBranch(pair, 'better')), ['Two']);
  git(pair.root, ['fsck', '--strict']);
});

test("where git ignores letter case, a branch keeps git's spellings, and filters and excludes hold in any", async (t) => {
  const root = repositoryOf({ '.gitignore': 'dist\n*.log\n!keep.log\n', '.gitattributes': '*.jpg filter=lfs\n*.bat text eol=crlf\n',
    'RUN.BAT': '1\n', 'Web/a': '1', 'dist/a': '1', 'Readme.md': '1', 'IMG.JPG': 'pointer', 'private/x': 'HIDDEN' });
  git(root, ['config', 'core.ignoreCase', 'true']);
  for (const [from, to] of [['dist/a', 'dist/A'], ['Readme.md', 'README.md'], ['private', 'Private'], ['Web', 'web']]) renameSync(join(root, from), join(root, to));
  const pair = await withGit(t, server, writeTree(root, { 'IMG.JPG': 'picture', 'RUN.BAT': '1\r\n' }), { exclude: ['Private'] });
  assert.equal(await pair.inSandbox('git show HEAD:private/x || echo absent'), 'absent\n');
  await pair.inSandbox('echo 2 >dist/A; echo 1 >new; echo 2 >NEW; git add new; touch Keep.log web/b');
  assertFields(toBranch(pair, 'fix'), { status: 'APPLIED' });
  assert.equal(git(root, ['diff', '--name-status', 'main', 'fix']), 'A\tKeep.log\nA\tNEW\nA\tWeb/b\nM\tdist/a\nA\tnew\n');
});

test('the last commit is what git add --all would make', async (t) => {
  const root = repositoryOf({ '.gitignore': 'dist\n', gen: '1', dos: '1\r\n2\r\n', tool: '1', local: '1' });
  git(root, ['config', 'core.autocrlf', 'input']);
  git(root, ['update-index', '--assume-unchanged', 'local']);
  const pair = await withGit(t, server, writeTree(root, { local: 'private' }));
  await pair.inSandbox(`mkdir dist && echo 1 >dist/x && git add -f dist/x && git rm -q --cached gen && echo gen >>.gitignore && chmod +x tool
    git commit -qam One && echo 2 | tee gen dist/x dist/y dist/z && git add -f dist/y && printf '3\\r\\n' >>dos && chmod -x tool`);
  assertFields(toBranch(pair, 'fix'), { status: 'APPLIED' });
  assert.equal(git(root, ['ls-tree', '-r', 'fix']), await pair.inSandbox('git add --all && git ls-tree -r $(git write-tree)'));
});

test('rules from above a sub-folder hold in the sandbox', async (t) => {
  const top = repositoryOf({ '.gitattributes': '*.txt text eol=crlf\n', '.gitignore': '/p/out/\n', 'p/a.txt': '1\r\n' });
  const pair = await withGit(t, server, `${top}/p`);
  assert.equal(await pair.inSandbox('mkdir out && touch out/x a.txt && git status --short'), '');
  assertWarns(toBranch(pair, 'fix'), /No branch was made/);
});

test('a name that another branch has in other letter case is refused', async (t) => {
  const pair = await withGit(t, server, repositoryOf({ a: '1' }));
  git(pair.root, ['branch', 'Fix']);
  await pair.inSandbox('echo 2 >a && git commit -am Two');
  assert.match(refusalOf(pair), /beside the branch Fix/);
});

test('a rebase or a bisect on either side holds the branch back', async (t) => {
  const pair = await withGit(t, server, repositoryOf({ a: '1' }, { a: '2' }));
  await pair.inSandbox('git bisect start');
  assert.match(refusalOf(pair), /bisect has stopped half-way/);
  await pair.inSandbox('git bisect reset && echo 3 >a && git commit -am Three');
  toBranch(pair, 'fix');
  git(pair.root, ['-c', 'sequence.editor=sed -i s/pick/edit/', 'rebase', '--interactive', 'main', 'fix']);
  assert.match(pair.undo().conflicts[0].reason, /checked out/);
});

test('damage beside HEAD costs only its own commits, and a removed .git leaves the last save', async (t) => {
  const pair = await withGit(t, server, repositoryOf({ a: '1' }));
  const objectOf = (name) => `.git/objects/$(git rev-parse ${name} | sed 's|..|&/|')`;
  await pair.inSandbox(`echo 2 >a && git commit -qam Two && echo 3 >a && git stash -q && rm ${objectOf('stash:a')}
    git tag -a kept -m Kept $(git commit-tree -m Tagged HEAD^{tree}) && mv ${objectOf('HEAD:a')} /tmp/blob`);
  assert.match(refusalOf(pair), /lacks, or which is damaged/);
  await pair.inSandbox(`mv /tmp/blob ${objectOf('HEAD:a')}`);
  const outcome = toBranch(pair, 'fix');
  assertWarns(outcome, /stash@\{0\} are damaged/);
  assertWarns(outcome, /does not reach the commits of refs\/tags\/kept/);
  await pair.inSandbox('rm -r .git');
  assert.deepEqual(subjectsOf(toBranch(pair, 'other')), ['Two']);
});

test('the command that a sync advises puts the sandbox on the new commits, also with the first withheld file', async (t) => {
  const pair = await withGit(t, server, repositoryOf({ a: '1' }));
  await pair.inSandbox('echo 2 >a && git commit -am Own');
  commit(pair.root, 'Later', { b: '1', '.env': 'secret' });
  const [, advice] = /run: (.*)/.exec((await pair.experiment.call('sync_project')).warnings.join('\n'));
  await pair.inSandbox(`${advice} && git gc && git fsck`);
  assert.equal(await pair.inSandbox('git status --short; git log --format=%s'), 'Own\nLater\nHost 0\n');
});

test('commits that no server has saved outlive their container', async (t) => {
  const own = await serverFor(t);
  const pair = await Pair.from(own, repositoryOf({ a: '1' }), { base_image: 'sandbox-test/python' });
  const container = await pair.experiment.containerId();
  await pair.inSandbox('echo 2 >a && git commit -am Two && git gc -q && echo 3 >a && git commit -am Three');
  await own.kill();
  await stopContainer(container);
  await removeContainer(container);
  assert.deepEqual(subjectsOf(toBranch(pair, 'fix')), ['Two', 'Three']);
});
