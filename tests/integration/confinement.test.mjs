import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode } from '../support/assertions.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const experiment = await (
  await sharedServer()
).createExperiment({
  setup_commands: [
    'mkdir /outside /workspace-twin inside',
    'echo private | tee /outside/file /workspace-twin/file; echo public >inside/file',
    'ln -s /outside/file to-file; ln -s /outside to-folder; ln -s ../outside upwards; ln -s to-file chained',
    'ln -s /outside/new dangling; ln -s inside relative; ln -s /workspace/inside absolute',
  ],
});

for (const [what, path] of [
  ['an empty path', ''],
  ['an absolute path elsewhere', '/outside/file'],
  ['a path that climbs out', 'inside/../../outside/file'],
  ["a folder whose name starts like the workspace's", '/workspace-twin/file'],
  ['a link to a file outside', 'to-file'],
  ['a link to a folder outside', 'to-folder/file'],
  ['a relative link that climbs out', 'upwards/file'],
  ['a link to such a link', 'chained'],
]) {
  test(`${what} can be neither read nor written`, async () => {
    assertCode(await experiment.refusal('read_sandbox_file', { path }), 'UNAUTHORIZED_PATH');
    assertCode(await experiment.refusal('write_sandbox_file', { path, content: 'x' }), 'UNAUTHORIZED_PATH');
    const edit = { path, old_text: 'private', new_text: 'x' };
    assertCode(await experiment.refusal('edit_sandbox_file', edit), 'UNAUTHORIZED_PATH');
    assert.equal(await experiment.output('cat /outside/file /workspace-twin/file'), 'private\nprivate\n');
  });
}

test('a write makes nothing outside through a link', async () => {
  for (const path of ['dangling', 'to-folder/new/file']) {
    assertCode(await experiment.refusal('write_sandbox_file', { path, content: 'x' }), 'UNAUTHORIZED_PATH');
  }
  assert.equal(await experiment.output('ls /outside'), 'file\n');
});

test('links that stay inside are followed', async () => {
  for (const link of ['relative', 'absolute']) {
    assert.equal(await experiment.readFile(`${link}/file`), 'public\n');
    await experiment.writeFile(`${link}/by-${link}`, link);
    assert.equal(await experiment.readFile(`inside/by-${link}`), link);
  }
});

test('a workdir is confined, through links too', async () => {
  for (const workdir of ['/outside', '..', 'to-folder']) {
    assertCode(await experiment.refusal('execute_experiment', { command: 'touch ran', workdir }), 'UNAUTHORIZED_PATH');
  }
  assert.equal(await experiment.output('cat file', { workdir: 'relative' }), 'public\n');
});

test('artifacts are not collected through links that lead out', async () => {
  const { artifacts } = await experiment.call('collect_artifacts', {
    patterns: ['to-file', 'to-folder/*', 'upwards/file', '**/file'],
  });
  assert.deepEqual(
    artifacts.map(({ sandbox_path }) => sandbox_path),
    ['/workspace/inside/file'],
  );
});
