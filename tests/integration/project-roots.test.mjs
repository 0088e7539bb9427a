import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertCode } from '../support/assertions.mjs';
import { installationFor } from '../support/installation.mjs';
import { link, makeProject, named, writeTree } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';

async function assertRefused(server, project_path) {
  for (const mount_strategy of ['COPY_TO_SANDBOX', 'READ_ONLY_BIND_MOUNT']) {
    assertCode(await server.refusal('create_experiment', { project_path, mount_strategy }), 'UNAUTHORIZED_PATH');
  }
}

async function assertAdmitted(server, project_path) {
  assert.equal((await server.createExperiment({ project_path })).created.files_copied, 1);
}

test('the home folder and its credential folders are refused however they are reached', async (t) => {
  const server = await serverFor(t);
  const { home } = server.installation;
  const denied = ['.ssh', '.aws', '.gnupg', '.kube', '.docker', '.config/gcloud', 'Library/Keychains'];
  writeTree(home, named([...denied.map((folder) => `${folder}/sub/file`), '.config/gcloud-notes/file']));
  const links = makeProject(server, { keys: link(join(home, '.ssh')), home: link(home) });

  for (const folder of denied) await assertRefused(server, join(home, folder));
  for (const path of [
    home,
    '~',
    '~/',
    '~/.aws/sub',
    `${home}/.config/../.kube`,
    `${links}/keys`,
    `${links}/home`,
    `${links}/home/.ssh/sub`,
  ]) {
    await assertRefused(server, path);
  }

  assert.deepEqual(await server.installation.containers(), []);
  await assertAdmitted(server, '~/.config/gcloud-notes');
});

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

test("the operator's denied roots cover subtrees and links, and home stays refused", async (t) => {
  const root = writeTree(installationFor(t).folder(), {
    ...named(['vault/sub/file', 'vault-2/file', 'real/file']),
    shortcut: link('vault'),
    alias: link('real'),
  });
  const server = await serverFor(t, { env: { SANDBOX_MCP_DENIED_PROJECT_ROOTS: `${root}/vault,${root}/alias` } });
  for (const path of ['vault', 'vault/sub', 'shortcut', 'alias', 'real']) await assertRefused(server, join(root, path));
  await assertRefused(server, '~');
  await assertAdmitted(server, join(root, 'vault-2'));
});

test('with allowed roots, only what really lies below one is admitted', async (t) => {
  const root = writeTree(installationFor(t).folder(), {
    ...named(['code/app/file', 'code-2/file']),
    'code/out': link('../code-2'),
  });
  const allowed_roots = [join(root, 'code')];
  const server = await serverFor(t, { env: { SANDBOX_MCP_ALLOWED_PROJECT_ROOTS: JSON.stringify(allowed_roots) } });
  for (const path of ['code-2', 'code/out', 'code/../code-2', '.']) await assertRefused(server, `${root}/${path}`);
  assertCode(await server.refusal('create_experiment', { project_path: root }), 'UNAUTHORIZED_PATH', {
    path: root,
    allowed_roots,
  });
  await assertAdmitted(server, join(root, 'code/app'));
});
