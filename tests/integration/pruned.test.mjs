// Work that no server has saved, in sandboxes that stop and are pruned while no server runs.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Pair } from '../support/applying.mjs';
import { assertFields, assertWarns } from '../support/assertions.mjs';
import { jsonOf, outputOf } from '../support/command-line.mjs';
import { engineRequest, removeContainer, stopContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { Experiment } from '../support/experiment.mjs';
import { useOwnEngine } from '../support/own-engine.mjs';
import { serverFor } from '../support/server.mjs';
import { sha256 } from '../support/tree-hash.mjs';

await useOwnEngine();

const PROJECT = { 'edited.txt': 'old\n', 'deleted.txt': 'doomed\n', 'folder/moved.txt': 'moved\n', same: 'same\n' };
const MISSING = /Work is missing.*replay_experiment can recover/;

async function prune(experiment) {
  await engineRequest('POST', '/containers/prune');
  assert.equal(await experiment.container(), null);
}

async function stopAndPrune(experiment) {
  await stopContainer(await experiment.containerId());
  await prune(experiment);
}

async function started(t, options, args) {
  const server = await serverFor(t, options);
  const pair = await Pair.of(server, PROJECT, args);
  await pair.experiment.containerId();
  return { server, pair, experiment: pair.experiment };
}

for (const ending of ['EOF', 'SIGTERM', 'SIGKILL']) {
  test(`writes, a command's edits and a large file survive ${ending}, a stop and a prune`, async (t) => {
    const { server, pair, experiment } = await started(t, {}, { user: '4321' });
    await experiment.writeFile('edited.txt', 'new\n');
    const [digest] = (
      await experiment.output(
        'rm deleted.txt; mv folder renamed; ln -s same link; head -c 9000000 /dev/urandom | tee large.bin | sha256sum',
      )
    ).split(' ');

    await (ending === 'EOF' ? server.stop() : server.kill(ending));
    await stopAndPrune(experiment);

    assertFields(pair.apply(), { status: 'APPLIED' });
    assert.deepEqual(['edited.txt', 'renamed/moved.txt', 'link'].map(pair.read), ['new\n', 'moved\n', 'same\n']);
    assert.equal(sha256(readFileSync(pair.path('large.bin'))), digest);
    assert.deepEqual(['deleted.txt', 'folder/moved.txt'].map(pair.path).filter(existsSync), []);
  });
}

test('what a background process writes after the server has gone survives the idle stop and a prune', async (t) => {
  const { server, pair, experiment } = await started(t, { env: { SANDBOX_MCP_IDLE_MINUTES: '0.05' } });
  await experiment.output('echo early >edited.txt');
  // Reading the patch saves all, after which the guest keeps only what is newer.
  await experiment.resource('patch');
  await experiment.output('(until [ -e /tmp/gate ]; do sleep 0.02; done; echo late >late.txt) &');
  await server.kill();
  await experiment.execDirectly('sh', '-c', 'touch /tmp/gate; until [ -s late.txt ]; do sleep 0.02; done');
  await eventually('it stops', async () => !(await experiment.container()).State.Running);
  await prune(experiment);

  const later = experiment.via(await server.startAnother());
  assert.deepEqual(await later.changedPaths(), { created: ['late.txt'], modified: ['edited.txt'], deleted: [] });
  assertWarns((await later.call('destroy_experiment')).report, /All its changes were recovered/);
  assertFields(pair.apply(), { status: 'APPLIED' });
  assert.deepEqual(['edited.txt', 'late.txt'].map(pair.read), ['early\n', 'late\n']);
  const { Volumes } = await engineRequest('GET', '/volumes');
  assert.deepEqual(
    (Volumes ?? []).filter(({ Name }) => Name.includes(experiment.id)),
    [],
  );
});

test('a folder of older files that is moved into place after the last save survives a prune', async (t) => {
  const { server, pair, experiment } = await started(t);
  await experiment.output('cp -r folder /tmp/other && echo MOVED >/tmp/other/moved.txt');
  await experiment.resource('patch');
  await experiment.output('rm -r folder && mv /tmp/other folder');
  await experiment.containerId();
  await server.kill();
  await stopAndPrune(experiment);

  assertFields(pair.apply(), { status: 'APPLIED' });
  assert.equal(pair.read('folder/moved.txt'), 'MOVED\n');
});

test("a pruned fork has its parent's changes and its own", async (t) => {
  const { server, pair, experiment } = await started(t);
  await experiment.writeFile('edited.txt', 'parent\n');
  const [fork] = await experiment.fork('child');
  await fork.output('echo child >own.txt');
  await fork.containerId();
  await server.kill();
  await stopAndPrune(fork);

  assertFields(jsonOf(server.installation, ['apply', fork.id, '--yes']), { status: 'APPLIED' });
  assert.deepEqual(['edited.txt', 'own.txt'].map(pair.read), ['parent\n', 'child\n']);
});

test('a sandbox that is lost with unsaved work says so everywhere, and a replay recovers it', async (t) => {
  const { server, pair, experiment } = await started(t);
  await experiment.writeFile('edited.txt', 'seen\n');
  await experiment.call('inspect_changes');
  await experiment.output('echo unseen >unseen.txt');
  await removeContainer(await experiment.containerId());
  const later = experiment.via(await server.startAnother());

  assertFields(await later.call('inspect_changes'), {
    files_modified: ['edited.txt'],
    files_created: [],
    note: MISSING,
  });
  const assertIncomplete = () => {
    const { status, stdout } = pair.attempt('apply');
    assertFields({ code: status, ...JSON.parse(stdout) }, { code: 1, status: 'INCOMPLETE' });
    assertWarns(JSON.parse(stdout), MISSING);
  };
  assertIncomplete();
  assert.equal(pair.read('edited.txt'), 'seen\n');
  assertWarns((await later.call('destroy_experiment')).report, MISSING);
  assertIncomplete();

  const replay = new Experiment(server, await later.call('replay_experiment'));
  assert.equal(await replay.readFile('unseen.txt'), 'unseen\n');
});

test('the next day, a list says which are usable, with their paths, totals and whether they are applied', async (t) => {
  const { server, pair: failed } = await started(t);
  const [applied, pruned] = [await Pair.of(server, PROJECT), await Pair.of(server, PROJECT)];
  await failed.experiment.run('echo one >one; echo two >two; exit 3');
  for (const { experiment } of [applied, pruned]) {
    await experiment.writeFile('edited.txt', 'new\n');
    await experiment.containerId();
  }
  applied.apply();
  await server.kill();
  await stopAndPrune(pruned.experiment);
  await stopContainer(await failed.experiment.containerId());

  const next = await server.startAnother();
  await next.untilSwept();
  const { result } = await next.call('list_experiments');

  assert.deepEqual(
    result.map((it) => [it.status, it.usable, it.project_path, it.changes.files_changed, it.applied]),
    [
      ['READY', false, pruned.root, 1, false],
      ['READY', true, applied.root, 1, true],
      ['FAILED', true, failed.root, 2, false],
    ],
  );
  assert.equal((await failed.experiment.container()).State.Running, false);
  assert.match(
    outputOf(server.installation, ['ls']),
    new RegExp(`LOST +no +${pruned.root} [^]*READY +yes +${applied.root} .* 1 file \\+1 -1 applied`),
  );
});
