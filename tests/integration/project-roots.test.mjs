import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode } from '../support/assertions.mjs';
import { named, writeTree } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';

async function assertRefused(server, project_path) {
  for (const mount_strategy of ['COPY_TO_SANDBOX', 'READ_ONLY_BIND_MOUNT']) {
    assertCode(await server.refusal('create_experiment', { project_path, mount_strategy }), 'UNAUTHORIZED_PATH');
  }
}

test('a project that holds a denied folder goes in without it, copied or bound', async (t) => {
  const server = await serverFor(t);
  writeTree(server.installation.home, named(['.config/gcloud/file', '.config/editor/file']));
  for (const mount_strategy of ['COPY_TO_SANDBOX', 'READ_ONLY_BIND_MOUNT']) {
    const experiment = await server.createExperiment({ project_path: '~/.config', mount_strategy });
    assert.deepEqual(await experiment.files(), ['editor/file']);
  }
});

test('the state directory, and a folder that holds the home folder, are refused', async (t) => {
  const server = await serverFor(t);
  await server.untilSwept();
  for (const path of [server.installation.stateDir, server.installation.root]) await assertRefused(server, path);
});
