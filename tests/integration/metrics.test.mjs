import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { assertFields } from '../support/assertions.mjs';
import { eventually } from '../support/eventually.mjs';
import { gate } from '../support/experiment.mjs';
import { httpServerFor, startHttpServer } from '../support/http-server.mjs';
import { packagedProgram } from '../support/programs.mjs';

const promtool = packagedProgram('promtool', 'prometheus');
const startedAt = Date.now() / 1000;
const server = await startHttpServer({
  env: { SANDBOX_MCP_SANDBOX_IMAGE: 'sandbox-test/busybox', SANDBOX_MCP_REAPER_INTERVAL_MS: '100' },
});
after(() => server.close());

/** Each sample by its name and labels. */
async function scrape(from = server) {
  const response = await from.fetch('/metrics');
  assert.match(response.headers.get('content-type'), /^text\/plain; version=0\.0\.4/);
  const text = await response.text();
  const samples = text.split('\n').filter((line) => /^\w/.test(line)).map((line) => line.split(' '));
  return { text, ...Object.fromEntries(samples.map(([name, value]) => [name, Number(value)])) };
}

function assertPromtoolAccepts({ text }) {
  const { status, stdout, stderr } = spawnSync(promtool, ['check', 'metrics'], { input: text, encoding: 'utf8' });
  assert.deepEqual({ status, complaints: stdout + stderr }, { status: 0, complaints: '' });
}

const run = (commands, options) => server.call('run_sandbox', { identifier: 'counted', commands, options });

test('every known series is there from the start, at zero', async () => {
  const metrics = await scrape();
  assertPromtoolAccepts(metrics);
  const expected = [
    'mcp_active_sandboxes',
    'mcp_active_runs',
    'mcp_reaper_deletes_total',
    'mcp_runs_total{status="failed"}',
    'mcp_commands_total{status="timed_out"}',
    'mcp_experiments{state="DESTROYED"}',
    'mcp_policy_refusals_total{code="POLICY_VIOLATION"}',
    'mcp_actor_restarts_total{kind="experiment"}',
    'mcp_tool_call_duration_seconds_count{tool="run_sandbox"}',
    ...[0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, '+Inf']
      .map((bound) => `mcp_command_duration_seconds_bucket{le="${bound}"}`),
  ];
  assertFields(metrics, Object.fromEntries(expected.map((name) => [name, 0])));
});

test('the process is described as the kernel sees it', async () => {
  const metrics = await scrape();
  const proc = (name) => readFileSync(`/proc/${server.pid}/${name}`, 'utf8');
  const isNear = (value, other) => value > other / 2 && value < other * 2;
  assert.ok(isNear(metrics.process_resident_memory_bytes, /VmRSS:\s+(\d+)/.exec(proc('status'))[1] * 1024));
  assert.ok(isNear(metrics.process_virtual_memory_bytes, /VmSize:\s+(\d+)/.exec(proc('status'))[1] * 1024));
  assert.ok(isNear(metrics.process_threads, readdirSync(`/proc/${server.pid}/task`).length));
  assert.ok(isNear(metrics.process_open_fds, readdirSync(`/proc/${server.pid}/fd`).length));
  assert.equal(metrics.process_max_fds, Number(/Max open files\s+(\d+)/.exec(proc('limits'))[1]));
  // The kernel gives the time of its boot in whole seconds.
  assert.ok(metrics.process_start_time_seconds > startedAt - 2);
  assert.ok(metrics.process_start_time_seconds < Date.now() / 1000);
  assert.ok(metrics.process_cpu_seconds_total >= 0);
});

test('runs, commands, calls, refusals and expiry are counted', async () => {
  const before = await scrape();
  const waiting = await run([{ shell: gate() }]);
  await eventually('it runs', async () => (await server.read(`sandbox://runs/${waiting.run_id}`)).state === 'running');
  assertFields(await scrape(), { mcp_active_runs: 1, mcp_active_sandboxes: 1 });
  const commands = [{ shell: 'touch /tmp/gate' }, { shell: 'false' }, { shell: 'sleep 600', timeout_ms: 1 }];
  await run(commands, { continue_on_error: true, await_completion: true, ttl_seconds: 1 });
  await (await server.fetch(waiting.events_url)).text();
  await eventually('the sandbox is reaped', async () => (await scrape()).mcp_reaper_deletes_total === 1);
  await server.call('create_experiment');
  await assert.rejects(server.call('create_experiment', { cpu_limit: -1 }), /POLICY_VIOLATION/);
  await assert.rejects(server.call('no_such_tool'));

  const metrics = await scrape();
  assertFields(metrics, {
    mcp_active_runs: 0,
    mcp_active_sandboxes: 0,
    'mcp_runs_total{status="completed"}': 1,
    'mcp_runs_total{status="failed"}': 1,
    'mcp_commands_total{status="completed"}': 2,
    'mcp_commands_total{status="failed"}': 1,
    'mcp_commands_total{status="timed_out"}': 1,
    mcp_command_duration_seconds_count: 4,
    'mcp_experiments{state="READY"}': 1,
    'mcp_policy_refusals_total{code="POLICY_VIOLATION"}': 1,
    'mcp_tool_call_duration_seconds_count{tool="run_sandbox"}': 2,
    'mcp_tool_call_duration_seconds_bucket{tool="create_experiment",le="+Inf"}': 2,
  });
  assert.ok(metrics.mcp_command_duration_seconds_sum >= 1);
  assert.deepEqual(Object.keys(metrics), Object.keys(before));
  assertPromtoolAccepts(metrics);
});

test("an actor's restart is counted by the server that it happened in", async (t) => {
  const { installation } = server;
  const [library, trigger] = ['bug.so', 'trigger'].map((name) => join(installation.root, name));
  const source = fileURLToPath(new URL('preloaded/throwing_lock.cpp', import.meta.url));
  execFileSync('g++', ['-shared', '-fPIC', '-o', library, source]);
  const buggy = await httpServerFor(t, { installation, env: { LD_PRELOAD: library, PLANTED_BUG_FILE: trigger } });
  await eventually('the sweep is over', () => buggy.log.includes('sweep_ended'));
  const { experiment_id } = await server.call('create_experiment');

  writeFileSync(trigger, '');
  await assert.rejects(buggy.call('execute_experiment', { experiment_id, command: 'true' }), /INTERNAL_ERROR/);
  const restarts = 'mcp_actor_restarts_total{kind="experiment"}';
  await eventually('the restart is counted', async () => (await scrape(buggy))[restarts] === 1);
  assert.equal((await scrape())[restarts], 0);
});
