// Power cuts, damaged files, servers that die in a destroy, and stores that refuse.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { Pair } from '../support/applying.mjs';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { runProgram } from '../support/command-line.mjs';
import { removeContainer } from '../support/engine.mjs';
import { installationFor } from '../support/installation.mjs';
import { makeProject, named } from '../support/project.mjs';
import { engineProxyFor } from '../support/proxy.mjs';
import { serverFor } from '../support/server.mjs';
import { databasePath, query, stateEntries } from '../support/state-directory.mjs';
import { sha256 } from '../support/tree-hash.mjs';

const NO_SPARES = { SANDBOX_MCP_WARM_SANDBOXES: '0' };

const contentPath = ({ stateDir }, text) => join(stateDir, 'contents', sha256(text).slice(0, 2), sha256(text).slice(2));

/** A route that never answers, and a promise of its first request. */
function stall() {
  let route;
  const reached = new Promise((resolve) => (route = (request, response, pass) => resolve(pass)));
  return { route, reached };
}

test('contents are on disk before their record, and a patch before its sandbox goes', async (t) => {
  const folder = installationFor(t).folder();
  const [library, log] = [join(folder, 'flush_log.so'), join(folder, 'log')];
  const source = fileURLToPath(new URL('preloaded/flush_log.cpp', import.meta.url));
  execFileSync('c++', ['-std=c++20', '-shared', '-fPIC', '-o', library, source]);
  const events = () => readFileSync(log, 'utf8').trim().split('\n');
  let beforeRemoval;
  const noteEvents = (request, response, pass) => {
    beforeRemoval = events();
    pass();
  };
  const proxy = await engineProxyFor(t, { routes: { 'DELETE /containers/ID': noteEvents } });
  const server = await serverFor(t, { env: { ...proxy.env, ...NO_SPARES, LD_PRELOAD: library, FLUSH_LOG: log } });
  const { installation } = server;
  await server.untilSwept();

  writeFileSync(log, '');
  const many = named(Array.from({ length: 300 }, (_, number) => `file-${number}`));
  const experiment = await server.createExperiment({ project_path: makeProject(server, many) });
  // The record of the request comes first, and that of the files is the next commit.
  const flushed = events().slice(1, events().indexOf('commit', 1));
  const stored = stateEntries(installation).filter((path) => /\/(packs|contents)\b/.test(path));
  assert.ok(stored.some((path) => path.includes('/packs/')));
  assert.deepEqual(stored.filter((path) => !flushed.includes(`flush ${path}`)), []);

  await experiment.writeFile('work.txt', 'precious\n');
  await experiment.call('destroy_experiment');
  const sinceContent = beforeRemoval.slice(beforeRemoval.indexOf(`flush ${contentPath(installation, 'precious\n')}`));
  assert.ok(sinceContent.includes('commit'), beforeRemoval.join('\n'));
  const sinceCommit = sinceContent.slice(sinceContent.lastIndexOf('commit'));
  assert.ok(sinceCommit.includes(`flush ${databasePath(installation)}-wal`), sinceContent.join('\n'));
});

test('an emptied content is named, gives no patch and no apply, and is mended by the same bytes', async (t) => {
  const server = await serverFor(t);
  const { installation } = server;
  const tree = { file: 'one\ntwo\n' };
  const pair = await Pair.of(server, tree);
  await pair.experiment.writeFile('file', 'one\ntwo\nthree\n');
  await pair.experiment.call('inspect_changes');
  // The sandbox still has this one.
  writeFileSync(contentPath(installation, 'one\ntwo\nthree\n'), '');
  await pair.experiment.call('destroy_experiment');
  const patch = await pair.experiment.resource('patch');
  assert.match(patch, /^ two\n\+three$/m);

  writeFileSync(contentPath(installation, tree.file), '');
  await assert.rejects(pair.experiment.resource('patch'), /stored content .* is damaged/);
  assertCode(await pair.experiment.refusal('inspect_changes', { include_diff: true }), 'STORAGE_ERROR');
  assertFields(runProgram(installation, ['diff', pair.experiment.id]), { status: 1, stderr: /is damaged/ });

  await Pair.of(server, tree);
  assert.equal(await pair.experiment.resource('patch'), patch);

  writeFileSync(contentPath(installation, 'one\ntwo\nthree\n'), 'ONE\nTWO\nTHREE\n');
  assertFields(pair.attempt('apply'), { status: 1, stderr: /is damaged/ });
  assert.equal(pair.read('file'), tree.file);
});

for (const [moment, route, isRemoved] of [
  ['before the patch is saved', 'POST /containers/ID/exec', false],
  ['before the container goes', 'DELETE /containers/ID', false],
  ['after the container has gone', 'DELETE /containers/ID', true],
]) {
  test(`the next server finishes a destroy whose server was killed ${moment}`, async (t) => {
    const first = await serverFor(t, { env: NO_SPARES });
    const { route: handler, reached } = stall();
    const proxy = await engineProxyFor(t, { routes: { [route]: handler } });
    const doomed = await first.startAnother({ env: proxy.env });
    await doomed.untilSwept();
    const experiment = await first.createExperiment();
    await experiment.writeFile('work.txt', 'precious\n');
    const container = await experiment.containerId();
    await first.stop();

    const destroy = assert.rejects(experiment.via(doomed).call('destroy_experiment'));
    await reached;
    await doomed.kill();
    await destroy;
    if (isRemoved) await removeContainer(container);

    const next = await first.startAnother();
    await next.untilSwept();
    assertFields(await experiment.via(next).call('get_experiment'), { status: 'DESTROYED', warnings: [] });
    assert.match(await experiment.via(next).resource('patch'), /^\+precious$/m);
    assert.deepEqual(await first.installation.containers(), []);
  });
}

for (const [name, look] of Object.entries({
  inspect_changes: (it) => it.call('inspect_changes'),
  get_experiment: (it) => it.call('get_experiment'),
  'the patch': (it) => it.resource('patch'),
})) {
  test(`a slow look through ${name} does not keep another server's command out`, async (t) => {
    const worker = await serverFor(t, { env: NO_SPARES });
    const { route, reached } = stall();
    const proxy = await engineProxyFor(t, { routes: { 'POST /containers/ID/exec': route } });
    const looker = await worker.startAnother({ env: proxy.env });
    await looker.untilSwept();
    const experiment = await worker.createExperiment();

    const looked = look(experiment.via(looker));
    const letThrough = await reached;
    const job = await experiment.run('echo new >new.txt').finally(letThrough);

    assertFields(job, { exit_code: 0 });
    assert.match(JSON.stringify(await looked), /new\.txt|"files_created":1/);
  });
}

test('a result that the store will never take is reported, and the experiment goes on', async (t) => {
  const server = await serverFor(t);
  const experiment = await server.createExperiment();
  const refuse = "WHEN new.status = 'COMPLETED' AND new.command = 'false' BEGIN SELECT RAISE(ABORT, 'refused'); END";
  query(server.installation, `CREATE TRIGGER refuse BEFORE UPDATE ON jobs ${refuse}`);

  const error = await experiment.refusal('execute_experiment', { command: 'false' });

  assertFields(error, { code: 'STORAGE_ERROR', text: /refused/ });
  assert.doesNotMatch(error.text, /held until/);
  assert.equal(await experiment.output('echo next'), 'next\n');
  assert.equal(await experiment.status(), 'READY');
});
