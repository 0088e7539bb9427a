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

test('the fixed resources are listed, and the rest are templates', async () => {
  const { resources } = await server.client.listResources();
  const uris = resources.map(({ uri }) => uri);
  assert.deepEqual(uris.sort(), ['sandbox://actors', 'sandbox://experiments', 'sandbox://runs', 'sandbox://snapshots']);
  const { resourceTemplates } = await server.client.listResourceTemplates();
  const names = Object.fromEntries(resourceTemplates.map(({ uriTemplate, name }) => [uriTemplate, name]));
  assertFields(names, {
    'sandbox://experiments/{experiment_id}': 'experiment',
    'sandbox://experiments/{experiment_id}/logs': 'experiment_logs',
    'sandbox://experiments/{experiment_id}/diff': 'experiment_diff',
    'sandbox://experiments/{experiment_id}/artifacts': 'experiment_artifacts',
    'sandbox://experiments/{experiment_id}/patch': /./,
    'sandbox://experiments/{experiment_id}/network': /./,
    'sandbox://actors/{actor_id}': /./,
  });
});

test('the list of experiments has the newest first', async () => {
  const newer = await server.createExperiment();
  const { experiments } = await server.read('sandbox://experiments');
  assert.deepEqual(
    experiments.map(({ experiment_id }) => experiment_id),
    [newer.id, experiment.id],
  );
  assertFields(experiments[1], {
    project_name: 'shop',
    status: /./,
    base_image: 'sandbox-test/busybox',
    objective: 'look',
    created_at: UTC_TIME,
  });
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

test('the logs hold every job with its kind and output, oldest first', async () => {
  const { job_id, duration_ms } = await experiment.run('echo out; echo err >&2; exit 2');
  await experiment.call('run_tests', { command: 'true' });
  const { experiment_id, jobs } = await experiment.resource('logs');
  assert.equal(experiment_id, experiment.id);
  assert.deepEqual(
    jobs.map(({ kind }) => kind),
    ['setup', 'command', 'test'],
  );
  assertFields(jobs[1], {
    job_id,
    command: /^echo out/,
    status: 'COMPLETED',
    exit_code: 2,
    duration_ms,
    stdout: 'out\n',
    stderr: 'err\n',
    started_at: UTC_TIME,
  });
});

test('an unknown part of a known experiment is not found', async () => {
  await assert.rejects(experiment.resource('nothing'), { code: -32602 });
});
