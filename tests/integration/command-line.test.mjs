import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { check, runProgram } from '../support/command-line.mjs';
import { engineRequest } from '../support/engine.mjs';
import { installationFor } from '../support/installation.mjs';
import { rawServerFor } from '../support/raw-server.mjs';
import { serverFor } from '../support/server.mjs';

const DEFAULTS = {
  base_image: 'sandbox-test/busybox',
  network_mode: 'none',
  mount_strategy: 'COPY_TO_SANDBOX',
  cpu_limit: 2,
  memory_limit: '2GB',
  timeout_seconds: 120,
};

async function expectedHealth({ dockerHost }) {
  const { Version } = await engineRequest('GET', '/version');
  return {
    backend: 'docker',
    docker_host: dockerHost,
    server_version: Version,
    api_version: /^1\.\d+$/,
    os: /linux/i,
    arch: /./,
  };
}

async function logOf(t, launch) {
  const server = await rawServerFor(t, launch);
  await server.call('check_sandbox_runtime');
  await server.end();
  return server.log;
}

test('--help names every flag', (t) => {
  const { status, stdout } = runProgram(installationFor(t), ['--help']);
  assert.equal(status, 0);
  for (const flag of ['transport', 'host', 'port', 'path', 'log-level', 'log-format', 'check', 'env-file']) {
    assert.match(stdout, new RegExp(`--${flag}\\b`));
  }
});

for (const args of [
  ['--no-such-flag'],
  ['--transport', 'pigeon'],
  ['--log-level', 'loud'],
  ['--log-format', 'xml'],
  ['--port', '70000'],
]) {
  test(`${args.join(' ')} is refused on stderr`, (t) => {
    const { status, stdout, stderr } = runProgram(installationFor(t), args);
    assert.notEqual(status, 0);
    assert.equal(stdout, '');
    assert.ok(stderr.includes(args[0]), stderr);
  });
}

test('--check prints the settings and the health of the engine as indented JSON', async (t) => {
  const installation = installationFor(t);
  const { status, stdout } = runProgram(installation, ['--check']);
  assert.equal(status, 0);
  assert.match(stdout, /^\{\n +"/);
  const report = JSON.parse(stdout);
  assertFields(report, {
    ok: true,
    docker_host: installation.dockerHost,
    state_dir: installation.stateDir,
    database: join(installation.stateDir, 'sandbox.db'),
    defaults: DEFAULTS,
    image_allowlist: ['sandbox-test'],
  });
  assertFields(report.docker, await expectedHealth(installation));
});

test('--check says when any image is allowed', (t) => {
  assert.equal(
    check(installationFor(t), { SANDBOX_MCP_ALLOW_ANY_IMAGE: 'true' }).image_allowlist,
    'ANY (allow_any_image=true)',
  );
});

test('check_sandbox_runtime gives the same, and the ceilings', async (t) => {
  const server = await serverFor(t, { args: ['--transport', 'stdio'] });
  assertFields(await server.call('check_sandbox_runtime'), {
    ...(await expectedHealth(server.installation)),
    defaults: DEFAULTS,
    ceilings: {
      cpu_limit: 4,
      memory_limit: '8GB',
      timeout_seconds: 1800,
      concurrent_experiments: 10,
      disk_bytes: 10 * 1024 ** 3,
      snapshots: 20,
    },
  });
});

test('the log level comes from its variable, and the flag wins', async (t) => {
  const env = { SANDBOX_MCP_LOG_LEVEL: 'ERROR' };
  assert.equal(await logOf(t, { env }), '');
  assert.match(await logOf(t, { env, args: ['--log-level', 'info'] }), /"level": ?"info"/i);
});

test('the log format comes from its variable, and the flag wins', async (t) => {
  const env = { SANDBOX_MCP_LOG_JSON: 'false' };
  assert.match(await logOf(t, { env }), /^[^{]/);
  assert.match(await logOf(t, { args: ['--log-format', 'console'] }), /^[^{]/);
  assert.match(await logOf(t, { env, args: ['--log-format', 'json'] }), /^\{/);
});

test('a misspelt capability and a path under /debug are refused, and a port for stdio is warned of', (t) => {
  const installation = installationFor(t);
  assertFields(runProgram(installation, [], { SANDBOX_MCP_SANDBOX_CAPABILITIES: 'CHWON' }), {
    status: 2,
    stderr: /SANDBOX_CAPABILITIES/,
  });
  assertFields(runProgram(installation, ['--path', '/debug/settings']), { status: 2, stderr: /--path/ });
  assertFields(runProgram(installation, ['--port', '9000']), { status: 0, stderr: /need --transport http/ });
});

test("a person's word is quoted as typed, though it names a tool", (t) => {
  assertFields(runProgram(installationFor(t), ['show', 'get_experiment']), {
    stderr: /no experiment 'get_experiment'/,
  });
});
