// The usual size, and ten times that.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { withServer } from '../support/server.mjs';
import { storeHistory } from './history.mjs';
import { measure } from './measure.mjs';
import { makeTree, pathOf } from './trees.mjs';

const env = { SANDBOX_MCP_WARM_SANDBOXES: '0', SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS: '100' };

const statusOf = (path, name) => Number(new RegExp(`${name}:\\s*(\\d+)`).exec(readFileSync(`${path}/status`))[1]);
const megabytes = ({ pid }, name) => statusOf(`/proc/${pid}`, name) / 1024;

/** The median of some runs, in milliseconds. */
const timeOf = async (run, rounds = 1, tidy = undefined) => (await measure([{ run, tidy }], rounds, 0))[0].median;

async function withFiles(server, count) {
  const project_path = makeTree(server.installation, count, 10_000);
  let experiment;
  const create = await timeOf(async () => (experiment = await server.createExperiment({ project_path })));
  const edit = () => experiment.output(`echo more >>${pathOf(0)}`);
  await edit();
  return {
    'create, ms': create,
    'changes, ms': await timeOf(() => experiment.changedPaths(), 5, edit),
    'sync, ms': await timeOf(() => experiment.call('sync_project')),
    'destroy, ms': await timeOf(() => experiment.call('destroy_experiment')),
  };
}

async function withSandboxes(server, count) {
  const crowd = [];
  const create = await timeOf(async () => {
    while (crowd.length < count) crowd.push(await server.createExperiment());
  });
  const inAll = await timeOf(() => Promise.all(crowd.map((experiment) => experiment.output('true'))), 5);
  return {
    'create all, ms': create,
    'a command in each, at once, ms': inAll,
    'a command in one, ms': await timeOf(() => crowd[0].output('true'), 200),
    threads: statusOf(`/proc/${server.pid}`, 'Threads'),
  };
}

async function withJobs(first, count) {
  await storeHistory(first, count);
  const server = await first.startAnother();
  const experiment = await server.createExperiment();
  return {
    'a command, ms': await timeOf(() => experiment.output('true'), 200),
    'list_experiments, ms': await timeOf(() => server.call('list_experiments'), 20),
    'an old result, ms': await timeOf(() => server.call('get_job_result', { job_id: 'job_000000000001' }), 20),
    'peak memory, MB': megabytes(server, 'VmHWM'),
  };
}

async function withOutput(server, bytes) {
  const experiment = await server.createExperiment();
  const flood = async () => assert.equal((await experiment.run(`head -c ${bytes} /dev/zero`)).stdout_bytes, bytes);
  return { 'the command, ms': await timeOf(flood) };
}

export async function growth({ table }) {
  for (const [title, work, size] of [
    ['10,000 files, 100 MB', withFiles, 10_000],
    ['10 live sandboxes', withSandboxes, 10],
    ['10,000 stored jobs', withJobs, 10_000],
    ['100 MB of output', withOutput, 100_000_000],
  ]) {
    const figuresAt = (scale) =>
      withServer({ env }, async (server) => {
        const figures = await work(server, size * scale);
        figures['peak memory, MB'] ??= megabytes(server, 'VmHWM');
        return figures;
      });
    const [usual, large] = [await figuresAt(1), await figuresAt(10)];
    const rows = Object.keys(usual).map((name) => [name, usual[name], large[name], large[name] / usual[name]]);
    table([title, 'that', 'ten times', 'ratio'], rows);
  }
}

/** In milliseconds, of all its threads. */
function processorTime({ pid }) {
  const ofThread = (thread) => Number(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8').split(' ')[0]);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + ofThread(thread) / 1e6, 0);
}

async function restOf(server) {
  await pause(3000);
  const before = processorTime(server);
  await pause(20_000);
  return [megabytes(server, 'VmRSS'), processorTime(server) - before];
}

export const idle = ({ table }) =>
  withServer({ env: { SANDBOX_MCP_WARM_SANDBOXES: '1' } }, async (server) => {
    const fresh = await restOf(server);
    const experiment = await server.createExperiment({ project_path: makeTree(server.installation, 10_000) });
    await experiment.output('seq 1000000');
    await experiment.changedPaths();
    table(
      ['Idle for 20 s', 'memory, MB', 'CPU, ms'],
      [
        ['after its start', ...fresh],
        ['after work on 10,000 files, with the sandbox live', ...(await restOf(server))],
      ],
    );
  });
