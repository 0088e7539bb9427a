import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { check, runProgram } from '../support/command-line.mjs';
import { installationFor } from '../support/installation.mjs';
import { writeTree } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';

const prefixed = (variables) =>
  Object.fromEntries(Object.entries(variables).map(([name, value]) => [`SANDBOX_MCP_${name}`, value]));

test('unset variables have their documented defaults', (t) => {
  const installation = installationFor(t);
  const report = check(
    installation,
    prefixed({ STATE_DIR: undefined, DEFAULT_BASE_IMAGE: undefined, ALLOWED_IMAGE_PREFIXES: undefined }),
  );
  assert.equal(report.state_dir, join(installation.home, '.sandbox-mcp'));
  assert.equal(report.defaults.base_image, 'debian:bookworm-slim');
  for (const name of ['alpine', 'debian', 'node', 'python', 'gcc'])
    assert.ok(report.image_allowlist.includes(name), name);
});

test("the operator's defaults reach a new experiment", async (t) => {
  const server = await serverFor(t, {
    env: prefixed({
      DEFAULT_BASE_IMAGE: 'sandbox-test/nonroot',
      DEFAULT_NETWORK_MODE: 'restricted',
      DEFAULT_CPU_LIMIT: '0.5',
      DEFAULT_MEMORY_LIMIT: '300m',
      DEFAULT_TIMEOUT_SECONDS: '33',
      DEFAULT_PIDS_LIMIT: '99',
    }),
  });
  assertFields((await server.createExperiment()).created, {
    base_image: 'sandbox-test/nonroot',
    network_mode: 'restricted',
    resource_limits: { cpu: 0.5, memory: '300MB', timeout: 33, pids: 99 },
  });
});

test('a list is JSON or comma-separated', (t) => {
  const installation = installationFor(t);
  for (const list of ['["sandbox-test", "other"]', 'sandbox-test,other', 'sandbox-test, other']) {
    assert.deepEqual(check(installation, prefixed({ ALLOWED_IMAGE_PREFIXES: list })).image_allowlist, [
      'sandbox-test',
      'other',
    ]);
  }
});

for (const [name, valid, invalid] of [
  ['DOCKER_TIMEOUT_SECONDS', ['5', '600'], ['4', '601', 'soon', '5x']],
  ['IMAGE_PULL_TIMEOUT_SECONDS', ['30'], ['29']],
  ['DEFAULT_CPU_LIMIT', ['0.1'], ['0', '-1', 'nan']],
  ['DEFAULT_MEMORY_LIMIT', ['6MB'], ['5MB', 'lots']],
  ['DEFAULT_NETWORK_MODE', ['Restricted'], ['open']],
  ['DEFAULT_MOUNT_STRATEGY', ['read_only_bind_mount'], ['writable']],
  ['MAX_CONCURRENT_EXPERIMENTS', ['1'], ['0', '1.5']],
  ['MAX_WAIT_SECONDS', ['0'], ['-1']],
  ['STRICT_ENV_DENYLIST', ['true', 'false'], ['perhaps']],
  ['ALLOWED_IMAGE_PREFIXES', ['["sandbox-test"]'], ['["unclosed"', '[1]']],
  ['ALLOWED_NETWORK_MODES', ['none'], ['none,open']],
  ['WORKSPACE_PATH', ['/code'], ['code', '/']],
  ['LOG_LEVEL', ['debug'], ['loud']],
]) {
  test(`${name} may be ${valid.join(' or ')}, and start-up stops at ${invalid.join(' or ')}`, (t) => {
    const installation = installationFor(t);
    const start = (value) => runProgram(installation, [], prefixed({ [name]: value }));
    for (const value of valid) assertFields(start(value), { status: 0 });
    for (const value of invalid) {
      const outcome = start(value);
      assert.notEqual(outcome.status, 0, value);
      assertFields(outcome, { stdout: '', stderr: new RegExp(`SANDBOX_MCP_${name}`) });
    }
  });
}

test('./.env is not read unless --env-file names it, and the environment wins over it', (t) => {
  const installation = installationFor(t);
  writeTree(installation.home, {
    '.env': '# limits\n\nSANDBOX_MCP_DEFAULT_TIMEOUT_SECONDS=11\nSANDBOX_MCP_DEFAULT_MEMORY_LIMIT="1GB"\n',
  });
  const defaults = (env, args) => check(installation, env, args).defaults;
  const args = ['--env-file', '.env'];
  assertFields(defaults(), { timeout_seconds: 120, memory_limit: '2GB' });
  assertFields(defaults({}, args), { timeout_seconds: 11, memory_limit: '1GB' });
  assertFields(defaults(prefixed({ DEFAULT_TIMEOUT_SECONDS: '22' }), args), {
    timeout_seconds: 22,
    memory_limit: '1GB',
  });
});

test('an env file that is missing stops start-up', (t) => {
  const { status, stderr } = runProgram(installationFor(t), ['--env-file', 'absent.env']);
  assert.notEqual(status, 0);
  assert.match(stderr, /absent\.env/);
});
