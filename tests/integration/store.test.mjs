import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { check, jsonOf, runProgram } from '../support/command-line.mjs';
import { installationFor } from '../support/installation.mjs';
import { makeProject } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';
import { databasePath, query, stateEntries } from '../support/state-directory.mjs';
import { sha256 } from '../support/tree-hash.mjs';

async function liveOneLife(server) {
  const experiment = await server.createExperiment({
    project_path: makeProject(server, { file: 'old\n' }),
    objective: 'remember',
  });
  await experiment.writeFile('file', 'new\n');
  await experiment.run('echo out; echo err >&2; exit 3');
  await experiment.call('collect_artifacts', { patterns: ['file'] });
  await experiment.call('destroy_experiment');
  return experiment;
}

function assertUnusable(installation) {
  const { status, stdout } = runProgram(installation, ['--check']);
  assert.equal(status, 1);
  assertFields(JSON.parse(stdout).error, { code: 'STORAGE_ERROR', message: /SANDBOX_MCP_STATE_DIR/ });
}

test('all that a reply has reported is in the store, even if the server is killed at once', async (t) => {
  const server = await serverFor(t);
  const { id } = await liveOneLife(server);
  await server.kill();
  const rows = (sql) => query(server.installation, sql).map(Object.values);

  assert.deepEqual(rows('PRAGMA journal_mode'), [['wal']]);
  assert.ok(rows('PRAGMA user_version')[0][0] >= 1);
  assert.deepEqual(rows('SELECT id, objective, status FROM experiments'), [[id, 'remember', 'DESTROYED']]);
  assert.deepEqual(rows("SELECT to_status FROM transitions WHERE reason <> '' ORDER BY number").flat(), [
    'CREATING',
    'READY',
    'RUNNING',
    'FAILED',
    'DESTROYED',
  ]);
  assert.deepEqual(rows('SELECT status, exit_code, CAST(stdout_head AS TEXT), CAST(stderr_head AS TEXT) FROM jobs'), [
    ['COMPLETED', 3, 'out\n', 'err\n'],
  ]);
  assert.deepEqual(rows('SELECT path, CAST(content AS TEXT) FROM file_writes'), [['file', 'new\n']]);
  assert.deepEqual(rows('SELECT sandbox_path, sha256 FROM artifacts'), [['/workspace/file', sha256('new\n')]]);
  assert.deepEqual(rows('SELECT path, digest FROM tree_files'), [['file', sha256('old\n')]]);
  assert.deepEqual(rows('SELECT path, digest FROM patch_files'), [['file', sha256('new\n')]]);
});

test('a second import of a tree stores no second copy, of its files or of its list', async (t) => {
  const server = await serverFor(t);
  const { installation } = server;
  const tree = { small: 'small\n', twin: 'small\n', 'deep/large': 'x'.repeat(3_000_000) };
  const stored = () => ({
    files: stateEntries(installation)
      .filter((path) => /\/(contents\/..|drafts)\/./.test(path))
      .map((path) => [path, statSync(path).ino]),
    rows: query(installation, 'SELECT path FROM tree_files'),
  });
  await server.createExperiment({ project_path: makeProject(server, tree) });
  const once = stored();

  await server.createExperiment({ project_path: makeProject(server, tree) });

  assert.equal(once.files.length, 2);
  assert.deepEqual(stored(), once);
});

test('prune gives the room of what it forgets back to the disk, while a server has the database open', async (t) => {
  const server = await serverFor(t);
  const { installation } = server;
  const size = () => statSync(databasePath(installation)).size + statSync(`${databasePath(installation)}-wal`).size;
  const [kept, old] = [await server.createExperiment(), await server.createExperiment()];
  const { job_id } = await kept.run('echo kept');
  for (let count = 0; count < 10; count++) await old.run('yes | head -c 1000000');
  await old.call('destroy_experiment');
  query(installation, `UPDATE transitions SET at = 0 WHERE experiment_id = '${old.id}'`);
  assert.ok(size() > 10_000_000);

  const { freed_bytes } = jsonOf(installation, ['prune', '--yes']);

  assert.ok(size() < 500_000, `${size()}`);
  assert.ok(freed_bytes > 9_000_000, `${freed_bytes}`);
  assertFields(await server.call('get_job_result', { job_id }), { stdout: 'kept\n' });
  assert.deepEqual(query(installation, 'PRAGMA integrity_check'), [{ integrity_check: 'ok' }]);
});

test('the state directory and all in it are private, whatever the umask', async (t) => {
  const mask = process.umask(0);
  t.after(() => process.umask(mask));
  const server = await serverFor(t);
  await liveOneLife(server);
  const { installation } = server;
  assert.equal(statSync(installation.stateDir).mode & 0o777, 0o700);
  assert.ok(stateEntries(installation).includes(databasePath(installation)));
  assert.deepEqual(
    stateEntries(installation).filter((path) => statSync(path).mode & 0o077),
    [],
  );
});

test('a state directory that was open to others is made private', (t) => {
  const installation = installationFor(t);
  mkdirSync(installation.stateDir, { mode: 0o755 });
  check(installation);
  assert.equal(statSync(installation.stateDir).mode & 0o777, 0o700);
});

test('a file in place of the state directory is a storage error', (t) => {
  const installation = installationFor(t);
  writeFileSync(installation.stateDir, '');
  assertUnusable(installation);
});

for (const [what, prepare] of [
  [
    'from a newer version',
    (installation) => {
      check(installation);
      query(installation, 'PRAGMA user_version = 999');
    },
  ],
  [
    'whose newer version was killed before a checkpoint',
    (installation) => {
      check(installation);
      const input = 'PRAGMA user_version = 999;\n.shell kill -KILL $PPID\n';
      spawnSync('sqlite3', ['-init', '/dev/null', databasePath(installation)], { input });
      assert.ok(existsSync(`${databasePath(installation)}-wal`));
    },
  ],
  ['of another program', (installation) => query(installation, 'CREATE TABLE theirs (x)')],
  ['that is not SQLite', (installation) => writeFileSync(databasePath(installation), 'plain text '.repeat(100))],
]) {
  test(`a database ${what} is refused and left as it is`, (t) => {
    const installation = installationFor(t);
    mkdirSync(installation.stateDir, { mode: 0o700 });
    prepare(installation);
    const before = readFileSync(databasePath(installation));
    assertUnusable(installation);
    assert.ok(readFileSync(databasePath(installation)).equals(before));
  });
}

test('a running server stops using a database that a newer version has migrated', async (t) => {
  const server = await serverFor(t);
  const { installation } = server;
  await server.untilSwept();
  query(installation, 'PRAGMA user_version = 999');
  assertFields(await server.refusal('create_experiment'), { code: 'STORAGE_ERROR', text: /has format 999.*Upgrade/ });
  assert.deepEqual(query(installation, 'SELECT id FROM experiments'), []);
});

test('a throwaway run that leaves no record leaves no list of the files either', (t) => {
  const installation = installationFor(t);
  const folder = installation.folder();
  writeFileSync(`${folder}/file`, 'text');
  assert.equal(runProgram(installation, ['run', folder, '--', 'true']).status, 0);
  assert.deepEqual(query(installation, 'SELECT path FROM tree_files'), []);
});
