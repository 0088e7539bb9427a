import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields, UTC_TIME } from '../support/assertions.mjs';
import { makeProject } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();
const project_path = makeProject(server, {}, 'shop');
const experiment = await server.createExperiment({
  project_path,
  objective: 'look',
  cpu_limit: 1,
  memory_limit: '256m',
  environment_allowlist: ['MODE=test'],
  setup_commands: ['echo set up'],
});

test("an experiment's record says how it was made", async () => {
  const record = await experiment.record();
  assertFields(record, {
    id: experiment.id,
    project_name: 'shop',
    project_path,
    objective: 'look',
    base_image: 'sandbox-test/busybox',
    network_mode: 'none',
    mount_strategy: 'COPY_TO_SANDBOX',
    resources: {
      cpu_limit: 1,
      memory_limit: '256MB',
      memory_bytes: 256 * 2 ** 20,
      timeout_seconds: 120,
      pids_limit: 512,
    },
    workspace_path: '/workspace',
    container_id: /^[0-9a-f]{12,}$/,
    environment_keys: ['MODE'],
    setup_commands: ['echo set up'],
    error: null,
    created_at: UTC_TIME,
    ready_at: UTC_TIME,
    destroyed_at: null,
  });
  assertFields(record.backend_metadata, { network: 'none', image: /./ });
  for (const key of ['snapshot_dir', 'started_at', 'completed_at']) assert.ok(key in record, key);
});
