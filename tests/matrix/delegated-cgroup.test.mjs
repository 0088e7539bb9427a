// Sandboxes with no engine, for a user to whom systemd has delegated a cgroup.
import '../support/scratch-machine.mjs';
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { eventually } from '../support/eventually.mjs';
import { becomeOrdinaryUser, hostServerFor } from '../support/host.mjs';

becomeOrdinaryUser();

const cgroupOf = ({ id }) => execFileSync('find', ['/sys/fs/cgroup', '-name', `sandbox-mcp-${id}`], { encoding: 'utf8' }).trim();

test('the kernel enforces the limits, each is named when it is hit, and the cgroup goes with the sandbox', async (t) => {
  const server = await hostServerFor(t, { env: { SANDBOX_MCP_DEFAULT_PIDS_LIMIT: '64' } });
  const experiment = await server.createExperiment({ memory_limit: '128MB', cpu_limit: 1 });
  assert.deepEqual(experiment.created.warnings, []);
  const read = (name) => readFileSync(join(cgroupOf(experiment), name), 'utf8').trim();
  assert.deepEqual(['pids.max', 'cpu.max'].map(read), ['64', '100000 100000']);

  assertFields(await experiment.run('dd if=/dev/zero of=/dev/null bs=400M count=1'), { exit_code: 137, hint: /out of memory/ });
  assert.match(read('memory.events'), /^oom_kill [1-9]/m);
  assertFields(await experiment.run('bomb() { bomb & bomb; wait; }; bomb', { timeout: 15 }), { hint: /limit of 64 processes/ });
  assert.equal(await experiment.output('echo on'), 'on\n');

  await experiment.call('destroy_experiment');
  await eventually('the cgroup has gone', () => cgroupOf(experiment) === '');
});
