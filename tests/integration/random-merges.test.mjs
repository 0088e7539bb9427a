import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { Pair, pathsOf } from '../support/applying.mjs';
import { makeProject, writeTree } from '../support/project.mjs';
import { RandomTree, readEntries } from '../support/random-tree.mjs';
import { Random, WITH_SEED } from '../support/random.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const FILES = 300;

const server = await sharedServer();

const bytes = (text) => Buffer.from(text, 'latin1');
const contents = (root) => new Map([...readEntries(root)].map(([path, { content }]) => [path, content]));

/** Three versions of a file. Lines repeat, since that is where two ways of merging would part. */
function versions(random) {
  const ending = random.pick(['\n', '\n', '\r\n']);
  const line = () => random.pick(['', '}', '}', 'x', 'caf\xe9', '<<<<<<< a', `${random.between(1, 99)}`]) + ending;
  const edit = (lines) => {
    const edited = [...lines];
    const splice = () =>
      edited.splice(random.between(0, edited.length), random.between(0, 2), ...random.several(0, 2, line));
    random.several(0, 3, splice);
    return edited;
  };
  const text = (lines) => bytes(random.chance(0.1) ? lines.join('').trimEnd() : lines.join(''));
  const base = random.several(0, 40, line);
  const shared = random.chance(0.2) ? edit(base) : base;
  return { base: text(base), host: text(edit(shared)), sandbox: text(edit(shared)) };
}

function run(pair, script) {
  return pair.experiment.output('base64 -d >/tmp/edits && sh -e /tmp/edits', { stdin: script.toString('base64') });
}

for (const direction of ['apply', 'sync']) {
  test(`${direction} merges as git merge-file does, and conflicts where it does ${WITH_SEED}`, async () => {
    const random = new Random(direction);
    const cases = Array.from({ length: FILES }, (_, index) => [`f${String(index).padStart(3, '0')}`, versions(random)]);
    const side = (name, chosen = cases) => Object.fromEntries(chosen.map(([path, sides]) => [path, sides[name]]));
    const pair = await Pair.of(server, side('base'));
    const fill = ([path, { sandbox }]) => `echo ${sandbox.toString('base64')} | base64 -d >${path}`;
    await run(pair, bytes(cases.map(fill).join('\n')));
    writeTree(pair.root, side('host'));

    const order = direction === 'apply' ? ['host', 'base', 'sandbox'] : ['sandbox', 'base', 'host'];
    const folders = order.map((name) => makeProject(server, side(name)));
    const byGit = new Map(
      cases.map(([path]) => {
        const args = ['merge-file', '-p', ...folders.map((folder) => `${folder}/${path}`)];
        const { status, stdout } = spawnSync('git', args, { encoding: 'latin1', cwd: folders[0] });
        assert.ok(status >= 0 && status < 128);
        return [path, status === 0 ? stdout : undefined];
      }),
    );
    const conflicting = cases.filter(([path]) => byGit.get(path) === undefined);
    assert.ok(conflicting.length > FILES / 10 && conflicting.length < FILES / 2, `${conflicting.length} conflict`);

    const outcome = direction === 'apply' ? pair.apply() : await pair.sync();
    assert.deepEqual(pathsOf(outcome.conflicts), conflicting.map(([path]) => path).slice(0, outcome.conflicts.length));
    assert.equal(outcome.totals.conflicts ?? outcome.conflicts.length, conflicting.length);

    writeTree(pair.root, side('sandbox', conflicting));
    for (const [path, { sandbox }] of conflicting) byGit.set(path, sandbox.toString('latin1'));
    if (direction === 'sync') assert.equal((await pair.sync()).status, 'SYNCED');
    const { files } = pair.apply();
    assert.deepEqual(contents(pair.root), byGit);
    assert.equal(
      files.some(({ merged }) => merged),
      direction === 'apply',
    );
  });
}

for (let round = 1; round <= 3; round++) {
  test(`random trees go to the host, back, and into a sandbox, round ${round} ${WITH_SEED}`, async () => {
    const tree = new RandomTree(new Random(`tree ${round}`), { textOnly: false });
    const root = server.installation.folder();
    tree.writeTo(root);
    const start = readEntries(root);
    const [pair, follower] = await Promise.all([Pair.from(server, root), Pair.from(server, root)]);

    for (let step = 0; step < 2; step++) {
      await run(pair, tree.edit());
      assert.deepEqual(pair.apply().conflicts, []);
      assert.deepEqual(readEntries(root), tree.entries);
      assert.deepEqual((await follower.sync()).conflicts, []);
      assert.equal(await follower.experiment.resource('patch'), '');
    }
    pair.undo();
    pair.undo();
    assert.deepEqual(readEntries(root), start);
  });
}
