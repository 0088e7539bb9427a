// What applies, syncs and undos do to each other.
import assert from 'node:assert/strict';
import { chmodSync, existsSync, rmSync } from 'node:fs';
import { test } from 'node:test';
import { numbered, Pair, pathsOf } from '../support/applying.mjs';
import { assertFields, assertWarns } from '../support/assertions.mjs';
import { jsonOf, outputOf } from '../support/command-line.mjs';
import { engineRequest } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { makeRepository, named } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();
const TOKEN_LINE = '//registry.test/:_authToken=private\n';

test('a file that an apply put in a tracked build/ still counts after a sync', async () => {
  const pair = await Pair.from(server, makeRepository(server, named(['src/build/a.c'])));
  await pair.inSandbox('echo one >src/build/new.c');
  pair.apply();
  await pair.inSandbox('echo two >>src/build/new.c');
  for (let round = 0; round < 2; round++) assertFields(await pair.sync(), { status: 'SYNCED', warnings: [] });
  pair.apply();
  assert.equal(pair.read('src/build/new.c'), 'one\ntwo\n');
});

test('a sync keeps work that the host has taken back, and it can be applied again', async () => {
  const pair = await Pair.of(server, named(['edited', 'deleted']));
  await pair.inSandbox('echo fix | tee edited new; rm deleted');
  pair.apply();
  for (const name of ['edited', 'deleted']) pair.write(name, `${name}\n`);
  rmSync(pair.path('new'));

  const synced = await pair.sync();

  assertFields(synced, { status: 'SYNCED', updated: [], deleted: [] });
  assertWarns(synced, /taken back what was applied to deleted, edited.*new/);
  assert.deepEqual(pathsOf(pair.apply().files), ['deleted', 'edited', 'new']);
});

test('a blank path chooses nothing, an absolute one its file, and what is excluded is named', async () => {
  const pair = await Pair.of(server, named(['a', 'b', 'src/package.json']));
  await pair.inSandbox('rm a b; mkdir src/build; echo new >src/build/x.js');

  assertFields(pair.attempt('apply', ['--', '']), { stderr: /'PATH' is blank/ });
  assert.match((await pair.experiment.refusal('apply_changes', { paths: [' '] })).text, /'paths' is blank/);
  assertFields(pair.apply(pair.path('a')), { warnings: [] });

  assert.deepEqual([existsSync(pair.path('a')), existsSync(pair.path('b'))], [false, true]);
  assertWarns(pair.apply(), /not applied.*: src\/build\//);
});

test('a sync says when a new ignore rule takes work out of the patch', async () => {
  const pair = await Pair.of(server, {});
  await pair.inSandbox('echo work >notes.txt');
  pair.write('.gitignore', '*.txt\n');
  assertWarns(await pair.sync(), /now ignores notes\.txt/);
});

test('an apply makes no git folder of its own', async () => {
  const pair = await Pair.of(server, {});
  await pair.inSandbox('mkdir -p x/objects x/refs; touch x/HEAD x/objects/k x/refs/k x/config plain');
  const { files, left_out } = pair.apply();
  assert.deepEqual([pathsOf(files), left_out.length], [['plain'], 4]);
  assert.equal(existsSync(pair.path('x')), false);
});

test('what diff cannot show, --patch does, and prune warns of it', async (t) => {
  const pair = await Pair.of(await serverFor(t), { file: 'old\n' });
  const { installation, experiment } = pair;
  await pair.inSandbox('echo new >file');
  pair.apply();
  await pair.sync();
  pair.undo();
  await experiment.call('destroy_experiment');

  assert.equal(outputOf(installation, ['diff', experiment.id]), '');
  assert.match(outputOf(installation, ['apply', experiment.id, '--dry-run', '--patch']), /^-old\n\+new$/m);
  const plan = () => jsonOf(installation, ['prune', '--dry-run', '--older-than', '0']).warnings.join();
  assert.match(plan(), /never applied/);
  pair.apply();
  assert.doesNotMatch(plan(), /never applied/);
});

test('a token that the person adds to .npmrc outlives any round of merges', async () => {
  const pair = await Pair.of(server, { '.npmrc': numbered() });
  await pair.inSandbox("sed -i 's/^2$/two/' .npmrc");
  pair.write('.npmrc', numbered() + TOKEN_LINE);
  pair.apply();
  await pair.sync();
  pair.undo();
  assert.deepEqual(pathsOf(pair.apply().left_out), ['.npmrc']);
  assert.equal(pair.read('.npmrc'), numbered() + TOKEN_LINE);
});

test('an .npmrc that was cleaned goes when the host deletes it', async () => {
  const pair = await Pair.of(server, { 'a/.npmrc': `fund=false\n${TOKEN_LINE}` });
  rmSync(pair.path('a'), { recursive: true });
  assertFields(await pair.sync(), { deleted: ['a/.npmrc'] });
  assert.equal(await pair.inSandbox('ls -A'), '');
});

test('an undo goes by content, as it must where files have no modes', async () => {
  const pair = await Pair.of(server, { file: 'old\n' });
  await pair.inSandbox('echo new | tee file added');
  pair.apply();
  for (const name of ['file', 'added']) chmodSync(pair.path(name), 0o777);
  assertFields(pair.undo(), { status: 'UNDONE' });
  assert.deepEqual([pair.read('file'), existsSync(pair.path('added'))], ['old\n', false]);
});

for (const [tool, args, kind] of [
  ['apply_changes', { dry_run: true }, 'apply'],
  ['sync_project', {}, 'sync'],
]) {
  test(`a sandbox that stalls in ${tool} holds up no other project`, async () => {
    const [stalled, other] = await Promise.all([Pair.of(server, {}), Pair.of(server, {})]);
    await other.inSandbox('echo new >file');
    const container = `/containers/${await stalled.experiment.containerId()}`;
    await engineRequest('POST', `${container}/pause`);
    const waiting = stalled.experiment.call(tool, args);
    await eventually('it is at work', async () =>
      (await server.read('sandbox://actors')).actors.some((it) => it.kind === kind),
    );
    assertFields(other.apply(), { status: 'APPLIED' });
    await engineRequest('POST', `${container}/unpause`);
    await waiting;
  });
}

test('what an apply leaves out is named, whether include covers it or not, and behind any number of caches', async () => {
  const files = { '.gitignore': 'deps\n*.local\n', 'deps/a': '', 'config/kept': '' };
  const pair = await Pair.of(server, files, { include: ['deps', 'config'] });
  await pair.inSandbox('for n in $(seq 12); do mkdir -p $n/__pycache__; touch $n/a $n/__pycache__/a; done');
  await pair.inSandbox('echo edited >deps/a; touch config/a-long-and-new-name.local');
  assert.deepEqual(pair.apply().warnings, [
    "Ignored or excluded, and so not applied unless named in 'paths': deps/, config/a-long-and-new-name.local.",
  ]);
});

test('an apply that leaves out more than it can name says so', async () => {
  const pair = await Pair.of(server, { '.gitignore': '*.local\n' });
  await pair.inSandbox('touch a; for n in $(seq 10 40); do touch $n.local; done');
  assert.match(pair.apply().warnings.join(), /: 10\.local, .*, 19\.local, and perhaps others\.$/);
});
