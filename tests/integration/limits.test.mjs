import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode, assertFields, assertWarns } from '../support/assertions.mjs';
import { eventually } from '../support/eventually.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const MB = 2 ** 20;

const server = await sharedServer({
  SANDBOX_MCP_DEFAULT_CPU_LIMIT: '1',
  SANDBOX_MCP_MAX_CPU_LIMIT: '1',
  SANDBOX_MCP_DEFAULT_PIDS_LIMIT: '64',
  SANDBOX_MCP_TMPFS_SIZE_MB: '512',
});

const allocate = (megabytes) => `dd if=/dev/zero of=/dev/null bs=${megabytes}M count=1`;

test('limits at their ceilings are granted without a word', async () => {
  const { created } = await server.createExperiment({ cpu_limit: 1, memory_limit: '8GB', timeout: 1800 });
  assertFields(created, { resource_limits: { cpu: 1, memory: '8GB', timeout: 1800, pids: 64 }, warnings: [] });
});

test('limits above their ceilings are clamped on the real container, each with a warning', async () => {
  const experiment = await server.createExperiment({ cpu_limit: 1.01, memory_limit: '8193MB', timeout: 1801 });
  assert.deepEqual(experiment.created.resource_limits, { cpu: 1, memory: '8GB', timeout: 1800, pids: 64 });
  for (const name of [/cpu/i, /memory/i, /timeout/i]) assertWarns(experiment.created, name);
  assertFields((await experiment.container()).HostConfig, { NanoCpus: 1e9, Memory: 8192 * MB });
});

test("a command's timeout is clamped with a warning, and the clamped one applies", async (t) => {
  const hasty = await serverFor(t, {
    env: { SANDBOX_MCP_DEFAULT_TIMEOUT_SECONDS: '1', SANDBOX_MCP_MAX_TIMEOUT_SECONDS: '1' },
  });
  const experiment = await hasty.createExperiment();
  assert.deepEqual((await experiment.run('true', { timeout: 1 })).warnings, []);
  assertWarns(await experiment.run('true', { timeout: 2 }), /timeout/);
  assert.equal((await experiment.run('sleep 600', { timeout: 600 })).status, 'TIMEOUT');
});

test('limits that make no sense violate the policy', async () => {
  for (const [field, values] of Object.entries({
    cpu_limit: [0, -1],
    timeout: [0, -1],
    memory_limit: [`${6 * MB - 1}`, '5mb', 'lots', '-1g', '1.5 parsecs'],
  })) {
    for (const value of values)
      assertCode(await server.refusal('create_experiment', { [field]: value }), 'POLICY_VIOLATION', { field });
  }
});

test('the least memory allowed is enough to run a command', async () => {
  assert.equal(await (await server.createExperiment({ memory_limit: '6MB' })).output('echo ran'), 'ran\n');
});

test('a size may have any unit in any case, and is echoed in a plain one', async () => {
  const sizes = { '1.5GiB': '1.5GB', '65536k': '64MB', [100 * MB]: '100MB' };
  for (const [memory_limit, echoed] of Object.entries(sizes)) {
    assert.equal((await server.createExperiment({ memory_limit })).created.resource_limits.memory, echoed);
  }
});

test('the memory limit kills a job that passes it, says so, and spares the sandbox', async () => {
  const experiment = await server.createExperiment({ memory_limit: '64MB' });
  assertFields(await experiment.run(allocate(32)), { exit_code: 0, oom_killed: false });
  assertFields(await experiment.run(allocate(128)), { exit_code: 137, oom_killed: true, hint: /memory/ });
  assertFields(await experiment.run('kill -KILL $$'), { exit_code: 137, oom_killed: false });
});

test('a /tmp in memory and /dev/shm fill up before the memory does', async () => {
  const experiment = await server.createExperiment({ memory_limit: '64MB' });
  for (const folder of ['/tmp', '/dev/shm']) {
    assertFields(await experiment.run(`dd if=/dev/zero of=${folder}/fill bs=1M count=64`), {
      stderr: /No space left/,
      oom_killed: false,
    });
  }
  const [tmp, shm] = (await experiment.output('stat -c %s /tmp/fill /dev/shm/fill')).split('\n').map(Number);
  assert.ok(tmp + shm <= 32 * MB, `${tmp} + ${shm}`);
});

test('the pids limit stops a job that passes it, says so, and spares the sandbox', async () => {
  const experiment = await server.createExperiment();
  const spawn = (count) => `trap 'kill $all' EXIT; for n in $(seq ${count}); do sleep 600 & all="$all $!"; done`;
  assertFields(await experiment.run(spawn(100)), { exit_code: 2, stderr: /can't fork/, hint: /process/ });
  await eventually('the sandbox can fork again', async () => (await experiment.run('true | true')).exit_code === 0);
  await experiment.untilProcesses('sleep 600', 0);
  assertFields(await experiment.run(spawn(40)), { exit_code: 0, stderr: '' });
});

test('orphans are reaped, so many more than the pids limit can come and go', async () => {
  const experiment = await server.createExperiment();
  assertFields(await experiment.run('for n in $(seq 300); do (true &); usleep 1000; done'), {
    exit_code: 0,
    stderr: '',
  });
  await eventually('no zombie is left', async () => !(await experiment.execDirectly('ps', '-o', 'stat')).includes('Z'));
});
