import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { execInContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { NamedSandbox } from '../support/runs.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer({
  SANDBOX_MCP_ARTIFACTS_MAX_EXTRACT_FILES: '4',
  SANDBOX_MCP_ARTIFACTS_MAX_EXTRACT_FILE_BYTES: '100',
  SANDBOX_MCP_ARTIFACTS_MAX_EXTRACT_BYTES: '250',
});

const paths = ({ artifacts }) => artifacts.map(({ path }) => path);
const text = (run, path) => readFileSync(join(run.artifacts_dir, path), 'utf8');
const inode = (run, path) => statSync(join(run.artifacts_dir, path)).ino;

test('regular files are saved after a run, failed or not, and nothing behind a link', async () => {
  const box = new NamedSandbox(server);
  const run = await box.run(
    'cd /artifacts; mkdir -p a/b empty; echo deep > a/b/c.txt; : > "sp ace"; echo odd > "$(printf "\\377")"; ' +
      'ln -s /etc/passwd link; ln -s /etc folder; mkfifo pipe; exit 1',
  );
  assertFields(run, {
    state: 'failed',
    artifacts_dir: join(server.installation.stateDir, 'runs', box.identifier, run.run_id),
  });
  assert.deepEqual(paths(run), ['%ff', 'a/b/c.txt', 'sp ace']);
  assertFields(run.artifacts[1], { size: 5, sha256: createHash('sha256').update('deep\n').digest('hex') });
  assert.deepEqual(readdirSync(run.artifacts_dir, { recursive: true }).sort(), [
    '%ff',
    'a',
    'a/b',
    'a/b/c.txt',
    'sp ace',
  ]);
  await box.delete();
  assert.equal(text(run, 'a/b/c.txt'), 'deep\n');
});

test('an unchanged file shares its copy, and a changed one leaves the earlier copy alone', async () => {
  const box = new NamedSandbox(server);
  const first = await box.run('cd /artifacts; echo one | tee same rewritten edited removed');
  // The same size and time, which must not hide the edit.
  const second = await box.run(
    'cd /artifacts; echo one > rewritten; echo two > edited; touch -r same edited; rm removed',
  );
  assert.deepEqual(paths(second), ['edited', 'rewritten', 'same']);
  for (const path of ['same', 'rewritten']) assert.equal(inode(second, path), inode(first, path));
  assert.deepEqual(
    [text(first, 'edited'), text(second, 'edited'), text(first, 'removed')],
    ['one\n', 'two\n', 'one\n'],
  );

  rmSync(second.artifacts_dir, { recursive: true });
  assert.equal(text(await box.run('true'), 'same'), 'one\n');
});

test('runs that overlap share one copy', async () => {
  const box = new NamedSandbox(server);
  const { sandbox_container_id } = await box.run('true');
  await execInContainer(sandbox_container_id, ['sh', '-c', 'echo same > /artifacts/file']);
  const runs = await Promise.all([1, 2, 3, 4].map(() => box.run('true')));
  assert.equal(new Set(runs.map((run) => inode(run, 'file'))).size, 1);
});

test('a name that the host cannot hold costs only its own file', async () => {
  const script = String.raw`cd /artifacts; touch fine %ff "$(printf '\377')" "$(head -c 100 /dev/zero | tr '\0' '\376')"`;
  const run = await new NamedSandbox(server).run(script);
  assert.deepEqual(paths(run), ['%ff', 'fine']);
  assert.match(run.artifacts_error, /cannot hold the name of 2 files/);
});

test('a list too long for a message is cut, and counts the rest', async (t) => {
  const box = new NamedSandbox(await serverFor(t));
  const deep = Array(10).fill('d'.repeat(250)).join('/');
  const run = await box.run(`mkdir -p /artifacts/${deep}; cd /artifacts/${deep}; seq 400 | xargs touch`);
  assert.ok(run.artifacts_not_listed > 0);
  assert.equal(run.artifacts.length + run.artifacts_not_listed, 400);
  assert.equal(readdirSync(join(run.artifacts_dir, deep)).length, 400);
});

test('passing a limit sets artifacts_error only, and leaves nothing half made', async () => {
  const box = new NamedSandbox(server);
  const fill = (...sizes) =>
    box.run(`cd /artifacts; rm -f *; ${sizes.map((size, n) => `head -c ${size} /dev/zero > f${n}`).join('; ')}`);
  const atTheLimits = await fill(100, 100, 50, 0);
  assert.equal(atTheLimits.artifacts.length, 4);
  for (const [sizes, variable] of [
    [[101], 'FILE_BYTES'],
    [[100, 100, 51], 'BYTES'],
    [[0, 0, 0, 0, 0], 'FILES'],
  ]) {
    assertFields(await fill(...sizes), {
      state: 'completed',
      artifacts: null,
      artifacts_error: new RegExp(`SANDBOX_MCP_ARTIFACTS_MAX_EXTRACT_${variable}\\.`),
    });
  }
  assert.deepEqual(readdirSync(dirname(atTheLimits.artifacts_dir)), [atTheLimits.run_id]);
});

test('a link in place of /artifacts leads nowhere', async () => {
  const run = await new NamedSandbox(server).run('rmdir /artifacts; ln -s /etc /artifacts', { as_user: 'root' });
  assertFields(run, { state: 'completed', artifacts: null, artifacts_error: undefined });
});

test('artifacts go with their runs, and the copies of later runs stay whole', async (t) => {
  const box = new NamedSandbox(await serverFor(t, { env: { SANDBOX_MCP_MAX_RUNS: '1' } }));
  const first = await box.run('echo shared > /artifacts/file');
  const second = await box.run('true');
  await eventually('the first folder has gone', () => !existsSync(first.artifacts_dir));
  assert.equal(text(second, 'file'), 'shared\n');
});
