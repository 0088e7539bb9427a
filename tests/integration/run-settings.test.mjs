import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { assertCode, assertFields, assertWarns } from '../support/assertions.mjs';
import { check, runProgram } from '../support/command-line.mjs';
import { Installation } from '../support/installation.mjs';
import { writeTree } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';

const installation = new Installation();
after(() => installation.remove());

const TOKEN = 'hunter2-0123456789';
const PROFILE = { SANDBOX_MCP_PROFILE: 'sandboxd', SANDBOX_IMAGE: 'sandbox-test/debian' };

const logOf = (env) => runProgram(installation, ['--check'], env).stderr;

function refusal(env) {
  const { status, stdout, stderr } = runProgram(installation, ['--check'], env);
  assert.deepEqual({ status, stdout }, { status: 2, stdout: '' }, stderr);
  return stderr;
}

test("the profile has mcp-sandboxd's defaults, but stays on loopback", () => {
  const report = check(installation, { ...PROFILE, SANDBOX_MCP_STATE_DIR: undefined, HOST: '0.0.0.0' });
  const artifacts_dir = join(installation.home, 'data/artifacts');
  const state_dir = join(artifacts_dir, '.state');
  assertFields(report, { profile: 'sandboxd', transport: 'http', tools: 'runs', state_dir });
  assert.deepEqual(report.http, { host: '127.0.0.1', port: 8080, path: '/mcp', has_token: false });
  assertFields(report.runs, {
    image: PROFILE.SANDBOX_IMAGE,
    builds_image: true,
    network: 'bridge',
    cap_add: ['SETUID', 'SETGID', 'CHOWN', 'FOWNER', 'DAC_OVERRIDE'],
    cap_drop: ['ALL'],
    cpu_limit: 1,
    memory_limit: '1GB',
    pids_limit: 256,
    timeout_seconds: 120,
    ttl_seconds: 3600,
    no_new_privileges: true,
    denylist: ['docker', 'mount', 'modprobe', 'nsenter'].map((word) => `\\b${word}\\b`),
    artifacts_dir,
  });
  assert.equal(report.defaults.network_mode, 'none');
  assert.equal(check(installation, { ...PROFILE, SANDBOX_NETWORK_MODE: 'none' }).runs.network, 'none');
});

test('the default base image is never built over', () => {
  assert.match(refusal({ SANDBOX_MCP_AUTO_BUILD_SANDBOX_IMAGE: 'true' }), /SANDBOX_MCP_SANDBOX_IMAGE is required/);
});

test('loosened isolation is logged', () => {
  assert.equal(logOf(PROFILE), '');
  const loose = { SANDBOX_NO_NEW_PRIVILEGES: 'false', SANDBOX_CAP_DROP: 'MKNOD', SANDBOX_CAP_ADD: 'SYS_ADMIN' };
  for (const [name, value] of Object.entries(loose)) {
    assert.match(logOf({ ...PROFILE, [name]: value }), new RegExp(`"isolation_loosened","name":"${name}"`));
  }
});

test('the token is never shown', () => {
  const file = join(installation.folder(), 'token');
  writeFileSync(file, `${TOKEN}\n`);
  for (const env of [{ SANDBOX_MCP_AUTH_TOKEN: TOKEN }, { SANDBOX_MCP_AUTH_TOKEN_FILE: file }]) {
    const { stdout, stderr } = runProgram(installation, ['--check', '--log-level', 'debug'], env);
    assert.equal(JSON.parse(stdout).http.has_token, true);
    assert.doesNotMatch(stdout + stderr, /hunter2/);
  }
  for (const [env, cause] of [
    [{ SANDBOX_MCP_AUTH_TOKEN: `${TOKEN} two` }, /one word/],
    [{ SANDBOX_MCP_AUTH_TOKEN: TOKEN, SANDBOX_MCP_AUTH_TOKEN_FILE: file }, /both set/],
    [{ SANDBOX_MCP_AUTH_TOKEN_FILE: TOKEN }, /No such file/],
    [{ SANDBOX_MCP_AUTH_TOKEN_FILE: '/dev/null' }, /it is empty/],
  ]) {
    assert.match(refusal(env), cause);
    assert.doesNotMatch(refusal(env), /hunter2/);
  }
  assert.match(logOf({ ...PROFILE, AUTH_TOKEN: TOKEN }), /no effect. Write SANDBOX_MCP_AUTH_TOKEN/);
});

test("neither the token nor runs' artifacts can be taken into a sandbox", async (t) => {
  const project_path = installation.folder();
  writeTree(project_path, { 'a.txt': 'a', 'bearer': TOKEN, 'out/chat/secret.txt': 'x' });
  const shared = { SANDBOX_MCP_STRICT_ENV_DENYLIST: 'false', SANDBOX_MCP_ARTIFACTS_DIR: join(project_path, 'out') };
  const [byValue, byFile] = await Promise.all([
    serverFor(t, { env: { ...shared, SANDBOX_MCP_AUTH_TOKEN: TOKEN, COPY: TOKEN } }),
    serverFor(t, { env: { ...shared, SANDBOX_MCP_AUTH_TOKEN_FILE: join(project_path, 'bearer') } }),
  ]);
  const outputOf = async (server, { experiment_id }, command) =>
    (await server.call('execute_experiment', { experiment_id, command })).stdout;

  const asking = await byValue.call('create_experiment', { environment_allowlist: ['SANDBOX_MCP_AUTH_TOKEN', 'COPY'] });
  assertWarns(asking, /SANDBOX_MCP_AUTH_TOKEN was dropped/);
  assert.doesNotMatch(await outputOf(byValue, asking, 'env'), /hunter2/);

  assert.equal(await outputOf(byFile, await byFile.call('create_experiment', { project_path }), 'ls'), 'a.txt\n');
  const inside = { project_path: join(project_path, 'out/chat') };
  assertCode(await byFile.refusal('create_experiment', inside), 'UNAUTHORIZED_PATH');
});
