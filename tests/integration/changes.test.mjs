import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { link, makeProject, makeRepository, named, withMode } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const NO_CHANGES = { created: [], modified: [], deleted: [] };

const server = await sharedServer();

const experimentOn = (tree, on = server) => on.createExperiment({ project_path: makeProject(on, tree) });
const withDiffs = (experiment, args) => experiment.call('inspect_changes', { include_diff: true, ...args });

test('changes are listed modified, created, deleted, with counts and unified diffs', async () => {
  const experiment = await experimentOn({ 'z.txt': '1\n2\n3\n4\n5\n6\n7\n8\n9\n', 'a.txt': 'gone\n', same: '' });
  await experiment.output("sed -i s/5/five/ z.txt; rm a.txt; mkdir m; printf 'x\\ny\\n' >m/new.txt");

  const found = await withDiffs(experiment);

  assertFields(found, {
    experiment_id: experiment.id,
    files_modified: ['z.txt'],
    files_created: ['m/new.txt'],
    files_deleted: ['a.txt'],
    insertions: 3,
    deletions: 2,
    truncated: false,
    note: null,
  });
  const [modified, created, deleted] = found.changes;
  assertFields(modified, {
    path: 'z.txt',
    change_type: 'modified',
    size_bytes: 21,
    insertions: 1,
    deletions: 1,
    binary: false,
  });
  assert.ok(
    modified.diff.endsWith('--- a/z.txt\n+++ b/z.txt\n@@ -2,7 +2,7 @@\n 2\n 3\n 4\n-5\n+five\n 6\n 7\n 8\n'),
    modified.diff,
  );
  assertFields(created, {
    path: 'm/new.txt',
    change_type: 'created',
    size_bytes: 4,
    insertions: 2,
    diff: /^\+x\n\+y$/m,
  });
  assertFields(deleted, { path: 'a.txt', change_type: 'deleted', size_bytes: null, deletions: 1, diff: /^-gone$/m });
  assert.deepEqual(
    (await experiment.call('inspect_changes')).changes.map(({ diff }) => diff),
    [null, null, null],
  );
  assertFields(await experiment.resource('diff'), found);
});

test('a touch, a rewrite with the same bytes and an undone edit are no changes', async () => {
  const experiment = await experimentOn(named(['touched', 'rewritten', 'undone']));
  await experiment.output('touch touched; rm rewritten; echo rewritten >rewritten; echo edit >undone; touch brief');
  assert.deepEqual(await experiment.changedPaths(), { created: ['brief'], modified: ['undone'], deleted: [] });
  await experiment.output('echo undone >undone; rm brief');
  assert.deepEqual(await experiment.changedPaths(), NO_CHANGES);
});

test('an edit that keeps the size and the time is seen, again and again', async () => {
  const experiment = await experimentOn({ file: 'v0\n' });
  for (const version of ['v1', 'v2', 'v3']) {
    await experiment.output(`touch -r file /tmp/time; echo ${version} >file; touch -r /tmp/time file`);
    assert.match((await withDiffs(experiment)).changes[0].diff, new RegExp(`^\\+${version}$`, 'm'));
  }
});

test('of a mode, only the executable bit is a change', async () => {
  const experiment = await experimentOn({ gains: '', loses: withMode(0o755, ''), narrows: '' });
  await experiment.output('chmod +x gains; chmod -x loses; chmod 600 narrows');
  assert.deepEqual((await experiment.changedPaths()).modified, ['gains', 'loses']);
});

test('links change by their targets, and nothing is read through them', async () => {
  const outside = join(makeProject(server, { file: 'host content' }), 'file');
  const experiment = await experimentOn({ a: '', retargeted: link('a'), replaced: link(outside) });
  await experiment.output(
    `echo sandbox content >/tmp/file; ln -sf /tmp/file retargeted; rm replaced; echo x >replaced; ln -s ${outside} new`,
  );
  const found = await withDiffs(experiment);
  assertFields(found, { files_modified: ['replaced', 'retargeted'], files_created: ['new'] });
  assert.doesNotMatch(JSON.stringify(found) + (await experiment.resource('patch')), /(host|sandbox) content/);
});

test('a link to a folder is never entered, whether it came in or replaced a folder', async () => {
  const outside = makeProject(server, { file: 'host content' });
  const experiment = await experimentOn({ 'was-folder/file': 'old\n', 'was-link': link(outside), loop: link('.') });
  await experiment.output(`set -e; mkdir /tmp/there; echo sandbox content >/tmp/there/file
    rm -r was-folder was-link; ln -s /tmp/there was-folder; mkdir was-link; echo new >was-link/file`);
  const found = await withDiffs(experiment);
  assertFields(found, {
    files_created: ['was-folder', 'was-link/file'],
    files_deleted: ['was-folder/file', 'was-link'],
  });
  assert.doesNotMatch(JSON.stringify(found) + (await experiment.resource('patch')), /(host|sandbox) content/);
});

test('a NUL anywhere makes a file binary, as do control characters in what is not UTF-8', async () => {
  const experiment = await server.createExperiment();
  await experiment.writeFile('early-nul', '\0x');
  await experiment.writeFile('late-nul', `${'x'.repeat(8000)}\0`);
  await experiment.output("printf 'caf\\351\\n' >latin1; printf '\\351\\1' >packed; echo café >utf8");
  const { changes } = await experiment.call('inspect_changes');
  assert.deepEqual(
    changes.filter(({ binary }) => binary).map(({ path }) => path),
    ['early-nul', 'late-nul', 'packed'],
  );
  assert.equal(changes.length, 5);
});

test('secret, ignored and excluded paths made in the sandbox are no changes', async () => {
  const experiment = await server.createExperiment({
    project_path: makeRepository(server, { '.gitignore': '*.tmp\nout/\n*.log\n' }),
  });
  await experiment.output('mkdir out node_modules .git; touch .env a.tmp out/x node_modules/x .git/HEAD run.log real');
  assert.deepEqual(await experiment.changedPaths(), { ...NO_CHANGES, created: ['real'] });
});

test('a write says so when its path will not count as a change', async () => {
  const experiment = await server.createExperiment({
    project_path: makeRepository(server, { '.gitignore': '*.tmp\n', 'kept.tmp': '' }),
  });
  const reply = async (path) => (await experiment.writeFile(path, 'x')).result;
  for (const path of ['.env', 'a.tmp', 'node_modules/new.js']) assert.match(await reply(path), /no diff or patch/);
  for (const path of ['src/build/new.js', 'kept.tmp']) assert.doesNotMatch(await reply(path), /patch/);
  assert.deepEqual(await experiment.changedPaths(), { created: ['src/build/new.js'], modified: ['kept.tmp'], deleted: [] });
});

test('beyond max_files_with_diff the details are cut, and the lists and totals stay complete', async () => {
  const experiment = await server.createExperiment({ setup_commands: ['for name in a b c; do seq 2 >$name; done'] });
  assertFields(await withDiffs(experiment, { max_files_with_diff: 3 }), { truncated: false, note: null });
  const cut = await withDiffs(experiment, { max_files_with_diff: 2 });
  assertFields(cut, { truncated: true, note: /./, files_created: ['a', 'b', 'c'], insertions: 6 });
  assert.deepEqual(
    cut.changes.map(({ path }) => path),
    ['a', 'b'],
  );
});

test('many changes and a long diff are cut to fit a result, and the totals stay complete', async () => {
  const experiment = await server.createExperiment({
    setup_commands: [
      'seq 50000 >a-long-file; mkdir many; for n in $(seq 700); do echo $n >many/a-file-with-a-long-name-$n; done',
    ],
  });
  const found = await withDiffs(experiment, { max_files_with_diff: 500 });
  assertFields(found, { truncated: true, note: /./, insertions: 50_700 });
  assert.equal(found.totals.files_created, 701);
  // About the 25,000 tokens beyond which a client shows a result no more.
  assert.ok(JSON.stringify(found).length < 100_000);
  assert.equal((await experiment.resource('patch')).match(/^diff --git /gm).length, 701);
});

test('a file over MAX_DIFF_FILE_BYTES is a change without a diff, and is whole in the patch', async (t) => {
  const experiment = await experimentOn({}, await serverFor(t, { env: { SANDBOX_MCP_MAX_DIFF_FILE_BYTES: '2000' } }));
  await experiment.writeFile('fits', 'x\n'.repeat(1000));
  await experiment.writeFile('over', `${'x\n'.repeat(1000)}y`);
  const [fits, over] = (await withDiffs(experiment)).changes;
  assertFields(fits, { path: 'fits', size_bytes: 2000, diff: /^\+x$/m });
  assertFields(over, { path: 'over', diff: null });
  assert.match(await experiment.resource('patch'), /^\+y$/m);
});

test('changes outlive the sandbox and the server, even those that nobody had looked at', async (t) => {
  const first = await serverFor(t);
  const experiment = await experimentOn({ file: 'old\n' }, first);
  await experiment.output('echo new >file');
  await experiment.call('destroy_experiment');
  await first.kill();

  const later = experiment.via(await first.startAnother());
  for (const { changes } of [await withDiffs(later), await later.resource('diff')])
    assert.match(changes[0].diff, /^-old\n\+new$/m);
});
