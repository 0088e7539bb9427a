// A sandbox's commits, brought back as a branch.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { pathsOf } from '../support/applying.mjs';
import { CAN_ASK, YES } from '../support/approval.mjs';
import { assertFields, assertWarns } from '../support/assertions.mjs';
import { outputOf } from '../support/command-line.mjs';
import { checkoutOf, commit, emptyRepository, toBranch, withGit } from '../support/histories.mjs';
import { binary } from '../support/paths.mjs';
import { git, withMode, writeTree } from '../support/project.mjs';
import { Random, WITH_SEED } from '../support/random.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

function started(tree = { a: '1\n' }, where = server) {
  const root = emptyRepository(where);
  commit(root, 'Start', tree);
  return root;
}

test('a person is shown the commits, and a yes holds only for that tip', async (t) => {
  const asking = await serverFor(t, { capabilities: CAN_ASK });
  const root = started({ a: '1\n' }, asking);
  writeTree(root, { '.git/hooks/reference-transaction': withMode(0o755, `#!/bin/sh\ntouch ${root}/hook-ran\n`) });
  const experiment = await asking.createExperiment({ project_path: root, base_image: 'sandbox-test/python', objective: 'Round once' });
  await experiment.output('echo t >test && git add test && git commit -m "Add a test" && echo 2 >a');
  const questions = [];
  asking.onQuestion = async ({ message }) => {
    if (questions.push(message) === 1) await experiment.via(await asking.startAnother()).output('git commit --amend -m "Add the test"');
    return YES;
  };
  const result = await experiment.call('apply_changes', { branch: 'fix' });
  assertFields(result, { status: 'APPLIED' });
  assert.equal(questions.length, 2);
  assert.match(questions[1], /branch `fix`.*`Add the test`: `test`.*`Round once`: `a`/s);
  assert.equal(git(root, ['log', '--format=%s', 'fix']), 'Round once\nAdd the test\nStart\n');
  assert.equal(git(root, ['rev-parse', 'fix']).trim(), result.branch.tip);
  assert.ok(!existsSync(join(root, 'hook-ran')));
});

test('a branch moves only forwards and only if it is its own, and undo takes it back unless it has moved', async (t) => {
  const root = started();
  git(root, ['branch', 'taken']);
  const pair = await withGit(t, server, root);
  await pair.inSandbox('echo 2 >a && git commit -am Two');
  assert.match(toBranch(pair, 'taken').conflicts[0].reason, /did not make/);
  assert.match(pair.attempt('apply', ['--branch', 'a..b']).stderr, /must be a name/);
  const first = toBranch(pair, 'fix').branch.tip;
  assert.equal(first, (await pair.inSandbox('git rev-parse HEAD')).trim());
  await pair.inSandbox('echo 3 >a');
  assertFields(toBranch(pair, 'fix'), { status: 'APPLIED' });
  await pair.inSandbox('git commit -a --amend -m Other');
  assert.match(toBranch(pair, 'fix').conflicts[0].reason, /no fast-forward/);

  assertFields(pair.undo(), { status: 'UNDONE' });
  assert.equal(git(root, ['rev-parse', 'fix']).trim(), first);
  git(root, ['branch', '--force', 'fix', 'main']);
  assert.match(pair.undo().conflicts[0].reason, /has moved it/);
  git(root, ['branch', '--force', 'fix', first]);
  pair.undo();
  assert.equal(git(root, ['branch', '--list', 'fix']), '');
});

test('a commit with a secret, a reserved path, a withheld file or a bad form is refused', async (t) => {
  const root = started({ a: '1\n', 'data/x': 'hidden\n', '.gitattributes': '*.bin filter=lfs\n' });
  const hidden = git(root, ['rev-parse', 'HEAD:data/x']).trim();
  const pair = await withGit(t, server, root, { exclude: ['data'] });
  const withTree = (entry) => `git update-ref HEAD $(git commit-tree -p HEAD -m x $(printf '${entry}\\n' | git mktree --missing))`;
  for (const [script, reason] of [
    ['echo x >.env && git add .env && git commit -m x && git rm .env && git commit -m y', /named like a secret/],
    ['echo x >data && git add data && git commit -m x', /withheld|excluded/],
    ['echo x >b.bin && git add b.bin && git commit -m x', /filter/],
    [withTree(`100644 blob ${hidden}\\tcopy`), /lacks/],
    [withTree(`100644 blob ${git(root, ['rev-parse', 'HEAD:a']).trim()}\\t.GIT`), /git reserves/],
    ['git update-ref HEAD $(git cat-file commit HEAD | sed "s/^author.*/parent $(git rev-parse HEAD)\\nauthor nobody/" | git hash-object -w -t commit --literally --stdin)', /well-formed/],
  ]) {
    await pair.inSandbox(`git tag -f start && ${script}`);
    const outcome = toBranch(pair, 'fix');
    assert.match(outcome.conflicts[0]?.reason ?? outcome.status, reason, script);
    await pair.inSandbox('git update-ref HEAD start && git reset -q --hard && git clean -fdq');
  }
  assert.equal(git(root, ['branch', '--list', 'fix']), '');
});

test('a destroy names what HEAD does not reach, and the commits can be read and applied afterwards', async (t) => {
  const root = started();
  const pair = await withGit(t, server, root);
  await pair.inSandbox('git switch -c side && echo s >a && git commit -am Side && git switch main && echo w >a && git stash && echo 2 >a && git commit -am Two && git gc');
  assertWarns((await pair.experiment.call('destroy_experiment')).report, /side \(.*stash@\{0\}/);
  assert.match(outputOf(server.installation, ['diff', pair.experiment.id, '--commits']), /Two.*\+2\n.*Not reached by HEAD: refs\/heads\/side.*\+s\n/s);
  assert.deepEqual(pathsOf(toBranch(pair, 'fix').files), ['a']);
});

/** A shell script that makes one random edit. */
function randomEdit(random) {
  const path = `${random.pick(['', 'd/', 'd/e/'])}${random.pick(['a', 'b c', 'é', 'x'])}`;
  const make = random.pick([`echo ${random.between(1, 99)} >`, `echo ${random.between(1, 99)} >`, 'ln -s a ', 'install -m 755 /dev/null ', 'true ']);
  return `rm -rf '${path}' && mkdir -p "$(dirname '${path}')" && ${make}'${path}'`;
}

const sh = (script, cwd) => new Promise((resolve) => spawn('sh', ['-ec', script], { cwd, stdio: 'inherit' }).on('exit', resolve));

for (const [index, folder] of ['', '', 'p', 'p'].entries()) {
  test(`random history ${index}: ids match, the branch has the sandbox's tree, and the host stays as it was ${WITH_SEED}`, async (t) => {
    const random = new Random(`history ${index}`);
    const top = started({ [join(folder, 'keep')]: '', sibling: '0\n' });
    const root = join(top, folder);
    const edits = () => random.several(1, 4, () => randomEdit(random)).join('\n');
    for (let number = random.between(2, 6); number > 0; number--) {
      assert.equal(await sh(edits(), root), 0);
      commit(top, `Host ${number}`, { sibling: `${number}\n`, ...(index % 2 === 1 && { [join(folder, '.env')]: `${number}` }) });
    }
    assert.equal(await sh(edits(), root), 0);
    const before = checkoutOf(top);
    const pair = await withGit(t, server, root);
    assert.equal(await pair.inSandbox('git rev-list HEAD'), git(top, ['rev-list', 'HEAD']));

    const committing = (message) => `${edits()}\ngit add -A\ngit commit -q --allow-empty -m '${message}'`;
    const steps = random.several(1, 4, (_, number) => committing(`Own ${number}`));
    const merge = `git switch -qc side\n${committing('Side')}\ngit switch -q main\ngit merge -q --no-ff -m Merge side`;
    await pair.inSandbox(['set -e', ...steps, merge, edits()].join('\n'));
    assertFields(toBranch(pair, 'work'), { status: 'APPLIED', conflicts: [] });

    const own = await pair.inSandbox(`git log --topo-order --format=%s ${before[1].trim()}..`);
    assert.ok(git(top, ['log', '--topo-order', '--format=%s', 'main..work']).endsWith(own));
    const withoutSecret = git(root, ['ls-tree', '-r', '-z', 'work']).replace(/[^\0]*\t\.env\0/, '').replaceAll('\0', '\n');
    assert.equal(withoutSecret, await pair.inSandbox("git add -A && git ls-tree -r -z $(git write-tree) | tr '\\0' '\\n'"));
    assert.equal(git(top, ['diff', 'main', 'work', '--', 'sibling', join(folder, '.env')]), '');
    assert.deepEqual(checkoutOf(top), before);
    assert.ok(!existsSync(join(top, 'p/.git')));
    git(top, ['fsck', '--strict']);
  });
}

test(`the host's repository is sound after a kill at any moment of an apply ${WITH_SEED}`, async (t) => {
  const random = new Random('kills');
  const root = started();
  const before = checkoutOf(root);
  const pair = await withGit(t, server, root);
  await pair.inSandbox('seq 100000 >b && git add b && git commit -m Two && echo 3 >a');
  const began = performance.now();
  const { tip } = toBranch(pair, 'whole').branch;
  const duration = performance.now() - began;
  for (let round = 0; round < 6; round++) {
    git(root, ['update-ref', '-d', 'refs/heads/whole']);
    git(root, ['gc', '--quiet', '--prune=now']);
    const child = spawn(binary, ['apply', pair.experiment.id, '--yes', '--branch', 'whole'], { env: server.installation.env(), stdio: 'ignore' });
    const ended = once(child, 'exit');
    await setTimeout(duration * (0.6 + 0.5 * random.fraction()));
    child.kill('SIGKILL');
    await ended;
    git(root, ['fsck', '--strict']);
    assertFields(toBranch(pair, 'whole'), { status: 'APPLIED' });
    assert.equal(git(root, ['rev-parse', 'whole']).trim(), tip);
  }
  assert.deepEqual(checkoutOf(root), before);
});
