import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { check, runProgram } from '../support/command-line.mjs';
import { installationFor } from '../support/installation.mjs';
import { writeTree } from '../support/project.mjs';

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

test('a value that does not fit stops start-up, and its variable is named', (t) => {
  const outcome = runProgram(installationFor(t), [], prefixed({ DOCKER_TIMEOUT_SECONDS: 'soon' }));
  assertFields(outcome, { status: 2, stdout: '', stderr: /SANDBOX_MCP_DOCKER_TIMEOUT_SECONDS/ });
});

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
