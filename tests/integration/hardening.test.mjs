import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { engineRequest } from '../support/engine.mjs';
import { makeProject, named } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const CAPABILITY_BITS = { CHOWN: 0, DAC_OVERRIDE: 1, FOWNER: 3, FSETID: 4, KILL: 5, SETGID: 6, SETUID: 7 };
const maskOf = (names) =>
  names
    .reduce((mask, name) => mask | (1 << CAPABILITY_BITS[name]), 0)
    .toString(16)
    .padStart(16, '0');

const server = await sharedServer();
const experiment = await server.createExperiment({
  project_path: makeProject(server, named(['a']), 'shop'),
  cpu_limit: 0.5,
  memory_limit: '2GB',
});
const container = await experiment.container();

async function statusOfJob(of) {
  const lines = (await of.output('cat /proc/self/status')).trim().split('\n');
  return Object.fromEntries(lines.map((line) => line.split(/:\s*/)));
}

test('the real container has the hardening flags and the limits', () => {
  const { HostConfig } = container;
  assertFields(HostConfig, {
    Privileged: false,
    CapDrop: ['ALL'],
    SecurityOpt: ['no-new-privileges:true'],
    NanoCpus: 5e8,
    Memory: 2 ** 31,
    MemorySwap: 2 ** 31,
    PidsLimit: 512,
    NetworkMode: 'none',
    PidMode: '',
    UTSMode: '',
    IpcMode: /^(private|shareable)$/,
  });
  assert.deepEqual(HostConfig.CapAdd.map((name) => name.replace('CAP_', '')).sort(), Object.keys(CAPABILITY_BITS));
  assert.deepEqual(HostConfig.Devices ?? [], []);
});

test('the container is labelled with its owner', () => {
  assertFields(container.Config.Labels, {
    'sandbox-mcp.managed': 'true',
    'sandbox-mcp.experiment': 'shop',
    'sandbox-mcp.id': experiment.id,
    'sandbox-mcp.instance': server.installation.instanceId,
  });
});

test('the kernel holds a job to those capabilities, no new privileges and a seccomp filter', async () => {
  const mask = maskOf(Object.keys(CAPABILITY_BITS));
  assertFields(await statusOfJob(experiment), { CapEff: mask, CapBnd: mask, NoNewPrivs: '1', Seccomp: '2' });
});

test('the operator can narrow the capabilities', async (t) => {
  const narrow = await serverFor(t, { env: { SANDBOX_MCP_SANDBOX_CAPABILITIES: 'CHOWN' } });
  assertFields(await statusOfJob(await narrow.createExperiment()), { CapEff: maskOf(['CHOWN']) });
});

test('nothing of the host is mounted, and there is no socket inside', async () => {
  assert.deepEqual(
    container.Mounts.filter(({ Type }) => Type === 'bind'),
    [],
  );
  const found = await experiment.output(
    'find / -path /proc -prune -o -path /sys -prune -o \\( -type s -o -path /workspace/a \\) -print',
  );
  assert.equal(found, '/workspace/a\n');
  assert.doesNotMatch(await experiment.output('env'), /DOCKER/);
});

test('a job inherits no descriptor but its three streams', async () => {
  // The fourth is the folder that ls is reading.
  assert.equal((await experiment.call('execute_experiment', { argv: ['ls', '/proc/self/fd'] })).stdout, '0\n1\n2\n3\n');
});

test('/tmp is on disk, where the engine counts it, and anyone may use it', async () => {
  const small = await server.createExperiment({ memory_limit: '64MB' });
  assert.equal(await small.output('stat -c %a /tmp; head -c 30000000 /dev/zero >/tmp/large'), '1777\n');
  const { SizeRw } = await engineRequest('GET', `/containers/${await small.containerId()}/json?size=1`);
  assert.ok(SizeRw > 30_000_000, `${SizeRw}`);
});

test('with TMPFS_SIZE_MB, /tmp is a tmpfs of that size', async (t) => {
  const other = await (await serverFor(t, { env: { SANDBOX_MCP_TMPFS_SIZE_MB: '100' } })).createExperiment();
  assert.equal(
    await other.output('stat -c %a /tmp; stat -f -c %T /tmp; echo $(($(stat -f -c "%b * %S" /tmp) >> 20))'),
    '1777\ntmpfs\n100\n',
  );
});

test("destroying removes the container's volumes", async () => {
  const other = await server.createExperiment({ environment_allowlist: ['MODE=test'] });
  const names = (await other.container()).Mounts.filter(({ Type }) => Type === 'volume').map(({ Name }) => Name);
  const remaining = async () =>
    (await engineRequest('GET', '/volumes')).Volumes.filter(({ Name }) => names.includes(Name));
  assert.notDeepEqual(await remaining(), []);
  await other.call('destroy_experiment');
  assert.deepEqual(await remaining(), []);
});
