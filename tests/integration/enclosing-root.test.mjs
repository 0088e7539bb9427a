import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertWarns } from '../support/assertions.mjs';
import { makeRepository } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

test('one package of a workspace is told the root and the workdir, at creation and with each test run', async () => {
  const root = makeRepository(server, { 'pnpm-workspace.yaml': '', 'packages/a/package.json': '{}' });
  const notice = new RegExp(`pnpm-workspace\\.yaml.*project_path "${root}" and workdir "packages/a"`);

  const part = await server.createExperiment({ project_path: join(root, 'packages/a') });
  assertWarns(part.created, notice);
  assertWarns(await part.call('run_tests', { command: 'true' }), notice);

  const whole = await server.createExperiment({ project_path: root, workdir: 'packages/a' });
  assert.deepEqual(whole.created.warnings, []);
});
