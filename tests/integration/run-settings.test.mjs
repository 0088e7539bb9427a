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

function refusal(env, args = []) {
  const { status, stdout, stderr } = runProgram(installation, ['--check', ...args], env);
  assert.deepEqual({ status, stdout }, { status: 2, stdout: '' }, stderr);
  return stderr;
}

test('runs follow the general settings, and unprefixed names mean nothing', () => {
  const report = check(installation, {
    SANDBOX_MCP_DEFAULT_NETWORK_MODE: 'restricted',
    SANDBOX_MCP_DEFAULT_MEMORY_LIMIT: '16GB',
    SANDBOX_MCP_SANDBOX_CAPABILITIES: 'KILL',
    SANDBOX_NETWORK_MODE: 'host',
    PORT: '1',
  });
  assertFields(report, { profile: 'standard', transport: 'stdio', tools: 'all' });
  assert.deepEqual(report.http, { host: '127.0.0.1', port: 8000, path: '/mcp', has_token: false });
  assertFields(report.runs, {
    image: 'sandbox-test/busybox',
    builds_image: false,
    network: 'restricted',
    cap_add: ['KILL'],
    memory_limit: '8GB',
    denylist: [],
    artifacts_dir: join(installation.stateDir, 'runs'),
  });
});

test("the profile has mcp-sandboxd's defaults, but stays on loopback", () => {
  const report = check(installation, { ...PROFILE, SANDBOX_MCP_STATE_DIR: undefined, HOST: '0.0.0.0' });
  const artifacts_dir = join(installation.home, 'data/artifacts');
  assertFields(report, { transport: 'http', tools: 'runs', state_dir: join(artifacts_dir, '.state') });
  assertFields(report.http, { host: '127.0.0.1', port: 8080 });
  assertFields(report.runs, {
    builds_image: true,
    network: 'bridge',
    cap_add: ['SETUID', 'SETGID', 'CHOWN', 'FOWNER', 'DAC_OVERRIDE'],
    cap_drop: ['ALL'],
    cpu_limit: 1,
    memory_limit: '1GB',
    pids_limit: 256,
    denylist: ['docker', 'mount', 'modprobe', 'nsenter'].map((word) => `\\b${word}\\b`),
    artifacts_dir,
  });
  assert.equal(report.defaults.network_mode, 'none');
});

test('a flag wins over a prefixed name, that over a plain one, and that over a general setting', () => {
  const env = {
    ...PROFILE,
    PORT: '1',
    SANDBOX_MCP_PORT: '2',
    SANDBOX_MCP_TOOLS: 'all',
    MCP_PATH: '/plain/',
    SANDBOX_NETWORK_MODE: 'host',
    SANDBOX_MCP_SANDBOX_NETWORK_MODE: 'none',
    DEFAULT_PIDS: '99',
    SANDBOX_MCP_DEFAULT_PIDS_LIMIT: '88',
    SANDBOX_MCP_DEFAULT_CPU_LIMIT: '0.5',
    DEFAULT_COMMAND_TIMEOUT_MS: '1500',
    DENYLIST_PATTERNS: '[a-z]x, y',
    SANDBOX_CAP_ADD: 'cap_kill,Kill,net_raw',
  };
  const report = check(installation, env);
  assertFields(report.http, { port: 2, path: '/plain' });
  assertFields(report.runs, {
    network: 'none',
    pids_limit: 99,
    cpu_limit: 0.5,
    timeout_seconds: 2,
    denylist: ['[a-z]x', 'y'],
    cap_add: ['KILL', 'NET_RAW'],
  });
  const flagged = check(installation, env, '--port 3 --path /f --host ::1 --tools runs --transport stdio'.split(' '));
  assertFields(flagged, { tools: 'runs', transport: 'stdio' });
  assertFields(flagged.http, { host: '::1', port: 3, path: '/f' });
  assert.equal(check(installation, env, ['--profile', 'standard']).runs.pids_limit, 88);
  assert.equal(check(installation, { ...PROFILE, SANDBOX_MCP_DEFAULT_NETWORK_MODE: 'none' }).runs.network, 'none');
});

test('a plain list may be JSON, and one with no items is the default', () => {
  const runsWith = (env) => check(installation, { ...PROFILE, ...env }).runs;
  assert.deepEqual(runsWith({ DENYLIST_PATTERNS: '["a{1,2}"]' }).denylist, ['a{1,2}']);
  for (const prefix of ['', 'SANDBOX_MCP_']) {
    assert.equal(runsWith({ [`${prefix}DENYLIST_PATTERNS`]: ',' }).denylist.length, 4);
  }
  assert.deepEqual(runsWith({ SANDBOX_CAP_DROP: ',' }).cap_drop, ['ALL']);
});

test('a plain value that does not parse is the default, with a warning, and a prefixed one is refused', () => {
  const bad = { PORT: 'http', DEFAULT_TTL_SECONDS: '0', SANDBOX_NO_NEW_PRIVILEGES: 'maybe', DEFAULT_CPU_CORES: '-1' };
  const report = check(installation, { ...PROFILE, ...bad });
  assert.equal(report.http.port, 8080);
  assertFields(report.runs, { ttl_seconds: 3600, no_new_privileges: true, cpu_limit: 1 });
  const log = logOf({ ...PROFILE, ...bad });
  for (const [name, value] of Object.entries(bad)) {
    assert.ok(log.includes(`"invalid_variable_ignored","name":"${name}"`), log);
    assert.ok(refusal({ ...PROFILE, [`SANDBOX_MCP_${name}`]: value }).includes(`SANDBOX_MCP_${name} is '${value}'`));
  }
});

for (const [name, value, cause] of [
  ['SANDBOX_IMAGE', '', /SANDBOX_IMAGE is required/],
  ['SANDBOX_IMAGE', 'no image', /must be an image/],
  ['SANDBOX_BACKEND', 'nomad', /docker.*kubernetes/],
  ['SANDBOX_NETWORK_MODE', 'Host', /never shares/],
  ['SANDBOX_NETWORK_MODE', 'container:other', /never shares/],
  ['SANDBOX_CAP_ADD', 'KILL,FLY', /'FLY' is none/],
  ['SANDBOX_CAP_DROP', 'FLY', /'FLY' is none/],
  ['DENYLIST_PATTERNS', 'fine,(open', /'\(open' is none/],
  ['MCP_PATH', 'mcp', /a leading \//],
  ['MCP_PATH', '/metrics', /a path such as/],
]) {
  test(`${name}=${value} stops start-up, with or without the prefix`, () => {
    assert.match(refusal({ ...PROFILE, [name]: value }), cause);
    assert.match(refusal({ ...PROFILE, [name]: undefined, [`SANDBOX_MCP_${name}`]: value }), cause);
  });
}

test('the default base image is never built over', () => {
  assert.match(refusal({ SANDBOX_MCP_AUTO_BUILD_SANDBOX_IMAGE: 'true' }), /SANDBOX_MCP_SANDBOX_IMAGE is required/);
});

test('the check of capability names can be turned off', () => {
  for (const off of [{ SANDBOX_CAPS_STRICT: 'no' }, { SANDBOX_CAPS_BYPASS_CHECK: 'on' }]) {
    assert.deepEqual(check(installation, { ...PROFILE, ...off, SANDBOX_CAP_ADD: 'fly' }).runs.cap_add, ['FLY']);
  }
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
