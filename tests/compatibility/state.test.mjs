import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { jsonOf } from '../support/command-line.mjs';
import { eventually } from '../support/eventually.mjs';
import { startHttpServer } from '../support/http-server.mjs';
import { installationFor } from '../support/installation.mjs';
import { git } from '../support/project.mjs';
import { query } from '../support/state-directory.mjs';
import { answer } from './questions.mjs';
import { releases } from './releases.mjs';
import { dumpFiles, projectOf, restore, withPaths } from './state.mjs';

// The mask under which the records' projects were written.
process.umask(0o022);

const ADVICE = ['warnings', 'hint', 'note', 'next'];

/** `now` without the fields that `old` did not have yet, and with its advice in the old words. */
function asOf(old, now, field) {
  if (ADVICE.includes(field) && typeof old === 'string' && typeof now === 'string') return old;
  if (!old || !now || typeof old !== 'object') return now;
  // A record has no containers, and a later version may see that.
  if (field === 'warnings') now = now.filter((text) => !text.startsWith('Work is missing'));
  if (Array.isArray(now)) return now.map((item, index) => asOf(old[index], item, field));
  return Object.fromEntries(Object.keys(old).map((key) => [key, asOf(old[key], now[key], key)]));
}

async function withServerOn(installation, work) {
  const server = await startHttpServer({ installation });
  await work(server).finally(() => server.close());
}

for (const release of releases()) {
  const { version, read } = release;
  const { ids, untouched_project: untouched, answers } = JSON.parse(read('answers.json'));
  const restoredFor = (t) => {
    const installation = installationFor(t);
    restore(installation, release);
    return installation;
  };
  const assertAnswers = async (server, adjust = (text) => text) => {
    await eventually('the sweep is over', () => server.log.includes('"sweep_ended"'));
    for (const [question, old] of JSON.parse(adjust(withPaths(server.installation, JSON.stringify(answers))))) {
      // A record has no images.
      for (const item of old.snapshots ?? [old].flat()) if (item.size_bytes && item.snapshot_id) item.status = 'GONE';
      // Nor has it containers, which the sweep has seen.
      for (const item of old.experiments ?? []) if (item.usable) item.usable = false;
      // Version 0.1.0 did not yet prune a sandbox whose container is gone.
      if (question.command === 'prune') old.destroyed = [ids.lost];
      assert.deepEqual([question, asOf(old, await answer(server, question))], [question, old]);
    }
  };

  test(`a state directory of ${version} gives the answers that it gave then, after a sweep`, async (t) => {
    const installation = restoredFor(t);
    await withServerOn(installation, assertAnswers);
    assert.deepEqual(query(installation, 'PRAGMA integrity_check'), [{ integrity_check: 'ok' }]);
    assert.deepEqual(query(installation, 'PRAGMA foreign_key_check'), []);
  });

  test(`a state directory of ${version} can be moved`, async (t) => {
    const installation = restoredFor(t);
    const [from, to] = [installation.stateDir, `${installation.stateDir}-moved`];
    renameSync(from, to);
    installation.stateDir = to;
    await withServerOn(installation, (server) => assertAnswers(server, (text) => text.replaceAll(from, to)));
  });

  test(`an apply of ${version} can be undone, and its patch applied again`, (t) => {
    const installation = restoredFor(t);
    const applied = dumpFiles(projectOf(installation));
    assert.notDeepEqual(applied, untouched);
    assertFields(jsonOf(installation, ['undo', ids.applied, '--yes']), { status: 'UNDONE' });
    assert.deepEqual(dumpFiles(projectOf(installation)), untouched);
    assertFields(jsonOf(installation, ['apply', ids.applied, '--yes']), { status: 'APPLIED' });
    assert.deepEqual(dumpFiles(projectOf(installation)), applied);
  });

  test(`an experiment of ${version} that lost its container keeps the changes of its last look`, (t) =>
    withServerOn(restoredFor(t), async (server) => {
      const { report } = await server.call('destroy_experiment', { experiment_id: ids.lost });
      // Version 0.1.0 did not note whether a command had run since.
      assert.match(report.warnings.join(), version === '0.1.0' ? /Work is missing/ : /came after its last command/);
      assert.match(await server.read(`sandbox://experiments/${ids.lost}/patch`), /^\+unsaved$/m);
    }));

  for (const kind of ['fork', 'branched', 'large'].filter((name) => name in ids)) {
    test(`the ${kind} experiment of ${version} can be replayed, to the same patch`, (t) =>
      withServerOn(restoredFor(t), async (server) => {
        const replay = await server.call('replay_experiment', { experiment_id: ids[kind] });
        assertFields(replay, { first_difference: null });
        const patchOf = (id) => server.read(`sandbox://experiments/${id}/patch`);
        assert.equal(await patchOf(replay.experiment_id), await patchOf(ids[kind]));
      }));
  }

  if (ids.branched) {
    test(`a branch of ${version} can be taken back, and made again`, (t) => {
      const installation = restoredFor(t);
      const inLedger = (...args) => git(projectOf(installation, 'ledger'), args);
      const made = inLedger('log', '--format=%T %s', 'fix');
      assertFields(jsonOf(installation, ['undo', ids.branched, '--yes']), { status: 'UNDONE' });
      assert.equal(inLedger('branch', '--list', 'fix'), '');
      assertFields(jsonOf(installation, ['apply', ids.branched, '--branch', 'fix', '--yes']), { status: 'APPLIED' });
      assert.equal(inLedger('log', '--format=%T %s', 'fix'), made);
    });
  }
}
