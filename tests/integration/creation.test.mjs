import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertCode, assertFields, assertWarns } from '../support/assertions.mjs';
import { Experiment } from '../support/experiment.mjs';
import { makeProject, named, writeTree } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

// One core, which every engine can grant.
const server = await sharedServer({ SANDBOX_MCP_DEFAULT_CPU_LIMIT: '1' });

test('with no arguments an experiment is an empty workspace under the defaults', async () => {
  const experiment = await server.createExperiment();
  assertFields(experiment.created, {
    experiment_id: /^exp_[0-9a-f]{12}$/,
    base_image: 'sandbox-test/busybox',
    network_mode: 'none',
    mount_strategy: 'COPY_TO_SANDBOX',
    workspace_path: '/workspace',
    resource_limits: { cpu: 1, memory: '2GB', timeout: 120, pids: 512 },
    project_name: 'scratch',
    files_copied: null,
    environment_passed: [],
    setup_jobs: [],
    warnings: [],
  });
  assert.equal(await experiment.output('ls -A'), '');
});

test('a project path may start with ~ and lead through a link, and choices may be in any case', async () => {
  const { home } = server.installation;
  writeTree(home, named(['code/shop/a.txt', 'code/shop/src/b.txt']));
  symlinkSync('code/shop', join(home, 'alias'));
  const experiment = await server.createExperiment({
    project_path: '~/alias',
    network_mode: 'NONE',
    mount_strategy: 'copy_to_sandbox',
  });
  assertFields(experiment.created, {
    project_name: 'shop',
    files_copied: 2,
    network_mode: 'none',
    mount_strategy: 'COPY_TO_SANDBOX',
  });
  assert.equal((await experiment.record()).project_path, join(home, 'code/shop'));
});

test('a project path that is missing or is a file is invalid', async () => {
  const project = makeProject(server, named(['file']));
  for (const path of [join(project, 'missing'), join(project, 'file')]) {
    assertCode(await server.refusal('create_experiment', { project_path: path }), 'INVALID_PROJECT_PATH', { path });
  }
});

test('a mode or strategy that does not exist violates the policy', async () => {
  for (const [field, value] of [
    ['network_mode', 'everything'],
    ['mount_strategy', 'WRITABLE_BIND_MOUNT'],
  ]) {
    assertCode(await server.refusal('create_experiment', { [field]: value }), 'POLICY_VIOLATION', { field, value });
  }
});

test('setup commands run in order, without the blank ones, and what they make is a change', async () => {
  const experiment = await server.createExperiment({ setup_commands: ['echo one >made', '', '  ', 'cat made'] });
  const jobs = experiment.created.setup_jobs.map(({ command, exit_code, stdout }) => [command, exit_code, stdout]);
  assert.deepEqual(jobs, [
    ['echo one >made', 0, ''],
    ['cat made', 0, 'one\n'],
  ]);
  assert.deepEqual((await experiment.changedPaths()).created, ['made']);
});

test('a failed setup command stops the rest, warns, and leaves a sandbox to look into', async () => {
  const created = await server.call('create_experiment', { setup_commands: ['touch first', 'exit 7', 'touch third'] });
  assert.equal(created.status, 'FAILED');
  assert.deepEqual(
    created.setup_jobs.map(({ exit_code }) => exit_code),
    [0, 7],
  );
  assertWarns(created, /setup/i);
  assert.deepEqual(await new Experiment(server, created).files(), ['first']);
});

test('an install among the setup commands warns that there is no network', async () => {
  // Busybox has no npm, so nothing is fetched.
  assertWarns(await server.call('create_experiment', { setup_commands: ['npm install'] }), /network/);
});

test('experiments made at once are distinct, and share no files', async () => {
  const project_path = makeProject(server, { 'a.txt': 'original' });
  const experiments = await Promise.all([0, 1, 2].map(() => server.createExperiment({ project_path })));
  await Promise.all(experiments.map((experiment) => experiment.output(`echo +${experiment.id} >>a.txt`)));
  for (const experiment of experiments) assert.equal(await experiment.readFile('a.txt'), `original+${experiment.id}\n`);
  assert.equal(new Set(experiments.map(({ id }) => id)).size, 3);
});

test('a sandbox that cannot start is listed as FAILED, and holds no container, network or slot', async (t) => {
  const broken = await serverFor(t, {
    env: { SANDBOX_MCP_SANDBOX_USER: 'app', SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS: '1' },
  });
  assertCode(await broken.refusal('create_experiment', { network_mode: 'restricted' }), 'SANDBOX_STARTUP_FAILED');

  const failed = new Experiment(broken, (await broken.call('list_experiments')).result[0]);
  assertFields(await failed.record(), { status: 'FAILED', error: /app/ });
  assertCode(await failed.refusal('execute_experiment', { command: 'true' }), 'EXPERIMENT_DESTROYED');
  assert.deepEqual(await broken.installation.containers(), []);
  assert.deepEqual(await broken.installation.networks(), []);
  // Only this image has that user.
  await broken.createExperiment({ base_image: 'sandbox-test/nonroot' });
});

test('the operator may move the workspace', async (t) => {
  const moved = await serverFor(t, { env: { SANDBOX_MCP_WORKSPACE_PATH: '/srv/code' } });
  const experiment = await moved.createExperiment({ project_path: makeProject(moved, named(['a'])) });
  assert.equal(experiment.created.workspace_path, '/srv/code');
  assert.equal(await experiment.output('pwd; cat a'), '/srv/code\na\n');
  assert.equal(await experiment.readFile('/srv/code/a'), 'a\n');
});
