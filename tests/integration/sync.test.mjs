import assert from 'node:assert/strict';
import { chmodSync, rmSync, utimesSync } from 'node:fs';
import { test } from 'node:test';
import { numbered, Pair, pathsOf } from '../support/applying.mjs';
import { assertCode, assertFields, assertWarns } from '../support/assertions.mjs';
import { emptyFolder, git, link, makeRepository, named, writeTree } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { treeHash } from '../support/tree-hash.mjs';

const server = await sharedServer();
const NO_CHANGES = { created: [], modified: [], deleted: [] };

test("a sync merges the host's edits in, and later diffs hold only the sandbox's", async () => {
  const tree = { both: numbered(), ...named(['plain', 'tool', 'old/gone', 'stays/gone']) };
  const pair = await Pair.of(server, tree, { base_image: 'sandbox-test/nonroot' });
  await pair.inSandbox("sed -i 's/^2$/two/' both; echo >own; mkdir node_modules; echo >node_modules/installed");
  for (const name of ['old', 'stays/gone']) rmSync(pair.path(name), { recursive: true });
  writeTree(pair.root, { both: numbered({ 9: 'nine' }), plain: 'host\n', 'new/link': link('x'), empty: emptyFolder });
  chmodSync(pair.path('tool'), 0o755);
  utimesSync(pair.path('plain'), 1, 1);
  const host = treeHash(pair.root);
  const expected = {
    updated: ['both', 'new/link', 'plain', 'tool'],
    merged: ['both'],
    deleted: ['old/gone', 'stays/gone'],
    conflicts: [],
  };

  assertFields(await pair.sync({ dry_run: true }), { status: 'DRY_RUN', ...expected });
  assert.equal(await pair.inSandbox('cat plain'), 'plain\n');
  assertFields(await pair.sync(), { status: 'SYNCED', ...expected });

  assert.equal(await pair.inSandbox('cat both plain'), `${numbered({ 2: 'two', 9: 'nine' })}host\n`);
  await pair.inSandbox('test -x tool -a -L new/link -a -d empty -a -d stays -a ! -e old -a -e node_modules/installed');
  assert.equal(await pair.inSandbox('find . ! -user $(id -u); find plain -mmin +10'), '');
  assert.deepEqual(await pair.experiment.changedPaths(), { ...NO_CHANGES, created: ['own'], modified: ['both'] });
  assert.equal(treeHash(pair.root), host);
  assertFields(await pair.sync(), { updated: [], deleted: [] });

  await pair.experiment.call('destroy_experiment');
  git(pair.root, ['apply'], await pair.experiment.resource('patch'));
  assert.equal(pair.read('both'), numbered({ 2: 'two', 9: 'nine' }));
  assertCode(await pair.experiment.refusal('sync_project'), 'EXPERIMENT_DESTROYED');
});

test('a conflict changes nothing, and goes away as its advice says', async () => {
  const pair = await Pair.of(server, { file: numbered(), ...named(['plain', 'folder/file']) });
  await pair.inSandbox("sed -i 's/^5$/five/' file; mv folder /tmp; ln -s /tmp/folder folder");
  writeTree(pair.root, { file: numbered({ 5: 'V' }), plain: 'host\n', 'folder/new': '' });
  const patch = await pair.experiment.resource('patch');

  const { status, conflicts, next } = await pair.sync();

  assert.equal(status, 'CONFLICT');
  assert.deepEqual(pathsOf(conflicts), ['file', 'folder/new']);
  assert.match(next, /Nothing was changed/);
  assert.equal(await pair.inSandbox('cat plain; ls /tmp/folder'), 'plain\nfile\n');
  assert.equal(await pair.experiment.resource('patch'), patch);

  await pair.inSandbox("sed -i 's/^five$/5/' file; rm folder; mv /tmp/folder .");
  assertFields(await pair.sync(), { status: 'SYNCED', updated: ['file', 'folder/new', 'plain'] });
});

test("the rules of the first copy hold for a sync, with today's ignore files", async () => {
  const root = makeRepository(server, named(['file']));
  writeTree(root, { ...named(['notes', 'generated']), '.git/info/exclude': 'dist\n' });
  const pair = await Pair.from(server, root, { exclude: ['*.big'] });
  await pair.inSandbox('mkdir dist; echo built >dist/app');
  writeTree(root, { '.gitignore': 'generated\n*.tmp\n', '.npmrc': '_authToken=secret\nsave-exact=true\n' });
  writeTree(root, named(['.env', 'x.big', 'x.tmp', 'node_modules/x']));

  const synced = await pair.sync();

  assertFields(synced, { updated: ['.gitignore', '.npmrc'], deleted: [] });
  assertWarns(synced, /Withheld 1 secret path: \.env/);
  assert.deepEqual(await pair.experiment.files(), ['.gitignore', '.npmrc', 'dist/app', 'file', 'generated', 'notes']);
  assert.equal(await pair.inSandbox('cat .npmrc; echo >y.tmp'), 'save-exact=true\n');
  assert.deepEqual(await pair.experiment.changedPaths(), NO_CHANGES);

  // The sandbox's file is in no diff, and is still not overwritten.
  writeTree(root, named(['dist/app']));
  git(root, ['add', '--force', 'dist']);
  assert.deepEqual(pathsOf((await pair.sync()).conflicts), ['dist/app']);
});

test('applying, editing on both sides and syncing go round without a conflict', async () => {
  const pair = await Pair.of(server, { file: numbered() });
  await pair.inSandbox("sed -i 's/^2$/two/' file; echo >unwanted");
  pair.apply();
  pair.write('file', numbered({ 2: 'II' }));
  rmSync(pair.path('unwanted'));
  await pair.inSandbox("sed -i 's/^8$/eight/' file");

  assertFields(await pair.sync(), { status: 'SYNCED', merged: ['file'], deleted: [] });
  await pair.inSandbox('rm unwanted');
  assert.deepEqual(pathsOf(pair.apply().files), ['file']);
  assert.equal(pair.read('file'), numbered({ 2: 'II', 8: 'eight' }));
  assertFields(await pair.sync(), { updated: [] });
  assert.deepEqual(await pair.experiment.changedPaths(), NO_CHANGES);
});

test('an apply that is undone after a sync is still in the sandbox, and can be made again', async () => {
  const pair = await Pair.of(server, { file: numbered() });
  await pair.inSandbox("sed -i 's/^2$/two/' file; echo >new");
  pair.write('file', numbered({ 9: 'nine' }));
  pair.apply();
  await pair.sync();
  pair.undo();
  assert.equal(pair.read('file'), numbered({ 9: 'nine' }));
  assert.deepEqual(pathsOf((await pair.experiment.call('apply_changes', { dry_run: true })).files), ['file', 'new']);

  assertFields(await pair.sync(), { updated: [], deleted: [] });
  assert.deepEqual(await pair.experiment.changedPaths(), { ...NO_CHANGES, created: ['new'], modified: ['file'] });
  pair.apply();
  assert.equal(pair.read('file'), numbered({ 2: 'two', 9: 'nine' }));
});

test('a sync that brings files makes earlier test results stale', async () => {
  const pairs = await Promise.all([1, 2].map(() => Pair.of(server, named(['file']))));
  for (const { experiment } of pairs) await experiment.call('run_tests', { command: 'true' });
  pairs[0].write('file', 'host\n');
  for (const pair of pairs) await pair.sync();
  const experiment_ids = pairs.map(({ experiment }) => experiment.id);
  const labels = { [experiment_ids[0]]: 'moved', [experiment_ids[1]]: 'still' };

  const { notes } = await server.call('compare_experiments', { experiment_ids, labels });

  const stale = notes.filter((note) => /edited/.test(note));
  assert.equal(stale.length, 1, notes.join('\n'));
  assert.match(stale[0], /moved/);
});

test('long lists are cut, and the totals are not', async () => {
  const pair = await Pair.of(server, named(['file']));
  writeTree(pair.root, named(Array.from({ length: 150 }, (_, index) => `many/${index}`)));
  const synced = await pair.sync();
  assert.equal(synced.updated.length, 100);
  assertFields(synced, { truncated: true, totals: { updated: 150, deleted: 0, conflicts: 0 } });
  assert.equal((await pair.experiment.files()).length, 151);
});

test('a write that a job makes while the files arrive is not replaced', async () => {
  const pair = await Pair.of(server, { 'a-first': '', 'm-large': '', 'z-last': '' });
  writeTree(pair.root, { 'a-first': 'host\n', 'm-large': Buffer.alloc(40_000_000), 'z-last': 'host\n' });
  await pair.inSandbox('(until [ -s a-first ]; do :; done; echo job >z-last; echo >/tmp/done) >/dev/null 2>&1 &');

  // On a busy machine the write may come only after the sync.
  await pair.sync().catch((error) => assert.match(error.message, /a job wrote to 'z-last' during the sync/));
  assert.equal(await pair.inSandbox('until [ -e /tmp/done ]; do sleep 0.1; done; cat z-last'), 'job\n');
});
