import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import { Pair } from '../support/applying.mjs';
import { assertCode, assertFields, assertWarns } from '../support/assertions.mjs';
import { jsonOf, outputOf } from '../support/command-line.mjs';
import { engineRequest, inspectContainer, removeContainer, startContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { makeProject, named } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';
import { query } from '../support/state-directory.mjs';

const listed = async (server) => (await server.read('sandbox://snapshots')).snapshots;
const save = (experiment, name) => experiment.call('snapshot_experiment', { name });

test('a name may have 100 letters of any script, and checking it leaves the log as JSON', async (t) => {
  const server = await serverFor(t);
  const experiment = await server.createExperiment();
  assertCode(await experiment.refusal('snapshot_experiment', { name: 'é'.repeat(101) }), 'INVALID_ARGUMENT');
  assertFields(await save(experiment, 'é'.repeat(100)), { name: 'é'.repeat(100) });
  assert.doesNotMatch(server.log.trimEnd(), /^[^{]/m);
});

test('a snapshot outlives its experiment and its server, with its files and without its variables or network', async (t) => {
  const first = await serverFor(t);
  const { experiment, root } = await Pair.of(first, named(['a', 'b']), {
    environment_allowlist: ['COLOUR=red'],
    network_mode: 'restricted',
  });
  await experiment.output('head -c 3000000 /dev/zero >/installed; echo edited >a');
  const snapshot = await save(experiment, 'deps');
  assertFields(snapshot, {
    snapshot_id: /^snap_[0-9a-f]{12}$/,
    name: 'deps',
    status: 'READY',
    warnings: [],
    next: null,
  });
  assert.ok(snapshot.size_bytes > 3e6 && snapshot.size_bytes < 9e6, JSON.stringify(snapshot));
  await experiment.output('echo later >b');
  await experiment.call('destroy_experiment');
  await first.kill();

  const server = await first.startAnother();
  await server.untilSwept();
  assertFields((await listed(server))[0], {
    snapshot_id: snapshot.snapshot_id,
    size_bytes: snapshot.size_bytes,
    project_path: root,
  });
  const copy = await server.createExperiment({ from_snapshot: 'deps', setup_commands: ['echo set up >c'] });

  assertFields(copy.created, { network_mode: 'none', project_name: 'project', files_copied: 2 });
  assertWarns(copy.created, /lacks: COLOUR/);
  assert.equal(await copy.output('wc -c </installed; cat a b; echo "$COLOUR"'), '3000000\nedited\nb\n\n');
  assert.deepEqual(await copy.changedPaths(), { created: ['c'], modified: ['a'], deleted: [] });
});

test("with project_path, yesterday's dependencies lie under today's tree", async (t) => {
  const server = await serverFor(t);
  const pair = await Pair.of(server, {
    '.gitignore': 'node_modules\n',
    ...named(['same', 'edited', 'deleted', 'both', 'removed']),
  });
  await pair.inSandbox(
    'mkdir node_modules; echo dep >node_modules/dep; echo mine | tee both added lock; rm removed; touch /tmp/old',
  );
  await save(pair.experiment, 'deps');
  for (const name of ['edited', 'both', 'added', 'new', '.env']) pair.write(name, 'today\n');
  rmSync(pair.path('deleted'));

  const copy = await server.createExperiment({ from_snapshot: 'deps', project_path: pair.root });

  assert.equal(
    await copy.output('grep . $(ls -p | grep -v /) node_modules/dep; ls -A | grep env || true'),
    'added:today\nboth:today\nedited:today\nlock:mine\nnew:today\nremoved:removed\nsame:same\nnode_modules/dep:dep\n',
  );
  assert.deepEqual(await copy.changedPaths(), { created: ['lock'], modified: [], deleted: [] });
  assertWarns(copy.created, /changes of its own in added, both, removed/);
  assertWarns(copy.created, /stay and count as changes: lock/);
  await copy.output('echo more >>edited');
  const replay = await copy.replay();
  assertFields(replay.created, { first_difference: null });
  assert.equal(await replay.resource('patch'), await copy.resource('patch'));
});

test('a name belongs to its project, where a newer snapshot takes it over', async (t) => {
  const server = await serverFor(t, { env: { SANDBOX_MCP_MAX_SNAPSHOTS: '2' } });
  const [one, two] = await Promise.all(
    ['one', 'two'].map((word) => Pair.of(server, {}, { setup_commands: [`echo ${word} >/word`] })),
  );
  const old = await save(one.experiment, 'deps');
  const { snapshot_id } = await save(two.experiment, 'deps');
  const wordOf = async (args) => (await server.createExperiment(args)).output('cat /word');
  const refusal = (args) => server.refusal('create_experiment', args);

  assertFields(await refusal({ from_snapshot: 'deps' }), { code: 'INVALID_ARGUMENT', text: new RegExp(snapshot_id) });
  assertCode(await refusal({ from_snapshot: 'deps', project_path: makeProject(server, {}) }), 'SNAPSHOT_NOT_FOUND');
  assert.equal(await wordOf({ from_snapshot: 'deps', project_path: two.root }), 'two\n');
  assertCode(await one.experiment.refusal('snapshot_experiment', { name: 'third' }), 'CAPACITY_EXCEEDED');
  assertCode(await one.experiment.refusal('snapshot_experiment', { name: 'two words' }), 'INVALID_ARGUMENT');

  await one.inSandbox('echo newer >/word');
  assertWarns(await save(one.experiment, 'deps'), new RegExp(`replaces ${old.snapshot_id}`));
  assert.equal(await wordOf({ from_snapshot: 'deps', project_path: one.root }), 'newer\n');
  assertCode(await refusal({ from_snapshot: old.snapshot_id }), 'SNAPSHOT_NOT_FOUND');
  assert.equal((await server.installation.images()).length, 2);
});

test("today's policy decides, and what a snapshot cannot change is refused", async (t) => {
  const server = await serverFor(t);
  const { experiment, root } = await Pair.of(server, named(['data/file']), { memory_limit: '1GB' });
  const from_snapshot = (await save(experiment)).snapshot_id;
  const under = (env) => server.startAnother({ env });

  assertCode(
    await (
      await under({ SANDBOX_MCP_ALLOWED_IMAGE_PREFIXES: 'other' })
    ).refusal('create_experiment', { from_snapshot }),
    'INVALID_IMAGE',
  );
  const elsewhere = { from_snapshot, project_path: makeProject(server, {}) };
  assertCode(
    await (await under({ SANDBOX_MCP_DENIED_PROJECT_ROOTS: root })).refusal('create_experiment', elsewhere),
    'UNAUTHORIZED_PATH',
  );
  const smaller = await (await under({ SANDBOX_MCP_MAX_MEMORY_LIMIT: '512MB' })).createExperiment({ from_snapshot });
  assertWarns(smaller.created, /clamped/);
  for (const env of [{ SANDBOX_MCP_SANDBOX_USER: '1000' }, { SANDBOX_MCP_SNAPSHOT_EXCLUDES: 'data' }]) {
    assertCode(await (await under(env)).refusal('create_experiment', { from_snapshot }), 'POLICY_VIOLATION');
  }
  for (const args of [{ base_image: 'sandbox-test/debian' }, { exclude: ['a'] }]) {
    assertCode(await server.refusal('create_experiment', { from_snapshot, ...args }), 'INVALID_ARGUMENT');
  }
  await smaller.call('destroy_experiment');
  await engineRequest('DELETE', `/images/sandbox-mcp-snapshot:${from_snapshot}`);
  assertFields(await server.refusal('create_experiment', { from_snapshot }), {
    code: 'SNAPSHOT_NOT_FOUND',
    text: /was removed/,
  });
});

test('snapshots expire, are pruned and are removed, but an image stays for a sandbox on it', async (t) => {
  const server = await serverFor(t);
  const { installation } = server;
  const source = await server.createExperiment();
  const ids = {};
  for (const name of ['expired', 'pruned', 'used']) ids[name] = (await save(source, name)).snapshot_id;
  const copy = await server.createExperiment({ from_snapshot: 'used' });
  await source.call('destroy_experiment');
  const age = (name) =>
    query(installation, `UPDATE snapshots SET used_at = used_at - 8 * 86400000 WHERE name = '${name}'`);

  age('expired');
  await (await server.startAnother()).untilSwept();
  assert.deepEqual(outputOf(installation, ['ls', '-sq']), `${ids.used}\n${ids.pruned}\n`);
  age('pruned');
  assert.match(
    outputOf(installation, ['prune', '--dry-run']),
    new RegExp(`Snapshots to remove:\n.*\n${ids.pruned} +pruned`),
  );
  assertFields(jsonOf(installation, ['prune', '--yes']), { snapshots: [ids.pruned], forgotten: [] });
  assert.equal(outputOf(installation, ['rm', ids.used.slice(0, 14)]), `${ids.used} is removed.\n`);

  assert.deepEqual(await listed(server), []);
  assert.equal((await installation.images()).length, 1);
  await copy.call('destroy_experiment');
  assert.deepEqual(await installation.images(), []);
  assert.equal(jsonOf(installation, ['prune', '--yes', '--older-than', '0']).forgotten.length, 2);
});

test("an image with no record is swept, and a person's own container from a snapshot is not", async (t) => {
  const server = await serverFor(t);
  const source = await server.createExperiment();
  const [kept, lost] = [await save(source), await save(source)].map(({ snapshot_id }) => snapshot_id);
  const own = await startContainer({
    Image: `sandbox-mcp-snapshot:${kept}`,
    Entrypoint: ['sleep', '900'],
    HostConfig: { NetworkMode: 'none' },
  });
  query(server.installation, `DELETE FROM snapshots WHERE id = '${lost}'`);

  await server.startAnother();

  await eventually('it is swept', async () => (await server.installation.images()).length === 1);
  assert.equal((await inspectContainer(own)).State.Running, true);
  await removeContainer(own);
});

test("a snapshot that is laid under another folder's tree says so", async (t) => {
  const server = await serverFor(t);
  const { snapshot_id } = await save((await Pair.of(server, named(['a']))).experiment);
  const copy = await server.createExperiment({ from_snapshot: snapshot_id, project_path: makeProject(server, {}) });
  assertWarns(copy.created, /snapshot is of another folder/);
});
