import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { assertFields } from '../support/assertions.mjs';
import { engineRequest, listContainers, listNetworks } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { Experiment } from '../support/experiment.mjs';
import { installationFor } from '../support/installation.mjs';
import { useOwnEngine } from '../support/own-engine.mjs';
import { binary } from '../support/paths.mjs';
import { makeProject, named } from '../support/project.mjs';
import { Random, WITH_SEED } from '../support/random.mjs';
import { LEGACY, startServer } from '../support/server.mjs';
import { query } from '../support/state-directory.mjs';
import { sha256 } from '../support/tree-hash.mjs';
import { OPERATIONS, Workload } from '../support/workload.mjs';

const SERVERS = 4;
const KILLS_EACH = 25;
const SLOW_OPERATIONS = ['create', 'destroy'];
const QUICK_OPERATIONS = OPERATIONS.filter((operation) => !SLOW_OPERATIONS.includes(operation));
const LAUNCH = { revision: LEGACY, env: { SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS: '100' } };

// Volumes carry no label, so only on an engine of its own can a test tell that none is left.
await useOwnEngine();

async function withAServer(installation, work) {
  const server = await startServer({ ...LAUNCH, installation });
  try {
    return await work(server);
  } catch (error) {
    error.serverLog ??= server.log;
    throw error;
  } finally {
    await server.close();
  }
}

async function killWhileStarting(installation, random) {
  const child = spawn(binary, [], { env: installation.env(), stdio: ['pipe', 'ignore', 'ignore'] });
  const ended = once(child, 'exit');
  await pause(random.between(0, 60));
  child.kill('SIGKILL');
  assert.deepEqual(await ended, [null, 'SIGKILL']);
}

/** So that the ledger has some of everything, and each operation has a duration. */
async function warmUp(server, workload) {
  const random = new Random('warm-up');
  for (const operation of ['create', 'create', 'create', ...OPERATIONS]) {
    assert.ok(await workload.perform(operation, server, random), operation);
  }
}

async function killAtWork(server, workload, random) {
  for (let left = random.between(0, 3); left > 0; left--) {
    const wanted = random.pick(random.chance(0.3) ? SLOW_OPERATIONS : QUICK_OPERATIONS);
    await workload.perform(workload.feasible(wanted), server, random);
  }

  const last = workload.feasible(random.pick([...OPERATIONS, ...SLOW_OPERATIONS]));
  // A share of its usual duration, so that kills fall all over it on a machine of any speed.
  const delay = random.fraction() * 1.2 * workload.lastMs[last];
  const cutShort = workload.perform(last, server, random).catch((error) => {
    if (!/Connection closed/.test(error.message)) throw error;
    workload.interrupted.push(last);
  });
  await Promise.all([cutShort, pause(delay).then(() => server.kill())]);
}

/** Lets all of them end before it reports a failure, so that none outlives the test. */
async function onEachServer(work) {
  const runs = Array.from({ length: SERVERS }, (_, number) => work(number));
  await Promise.allSettled(runs);
  await Promise.all(runs);
}

async function liveAndDie(installation, workload) {
  await onEachServer((number) => killWhileStarting(installation, new Random(`server ${number}, first start`)));
  await withAServer(installation, (server) => warmUp(server, workload));
  await onEachServer(async (number) => {
    for (let life = 1; life < KILLS_EACH; life++) {
      const random = new Random(`server ${number}, life ${life}`);
      if (life % 10 === 0) await killWhileStarting(installation, random);
      else await withAServer(installation, (server) => killAtWork(server, workload, random));
    }
  });
}

function assertAllIsStored(installation, acknowledged) {
  const byId = (sql) => new Map(query(installation, sql).map((row) => [row.id, row]));
  const experiments = byId('SELECT id, status, ready_at FROM experiments');
  const jobs = byId(`SELECT id, status, exit_code, coalesce(CAST(stdout_head AS TEXT), '') AS stdout
    FROM jobs WHERE command LIKE 'echo%'`);
  const endedJobs = byId("SELECT id FROM jobs WHERE status NOT IN ('PENDING', 'RUNNING')");
  const writes = byId('SELECT path AS id, experiment_id, CAST(content AS TEXT) AS content FROM file_writes');
  const artifacts = byId('SELECT experiment_id AS id, sha256, host_path FROM artifacts');

  for (const { experiment_id } of acknowledged.create) assert.ok(experiments.get(experiment_id).ready_at);
  for (const { experiment_id } of acknowledged.destroy) {
    assert.equal(experiments.get(experiment_id).status, 'DESTROYED');
  }
  for (const { job_id, status, exit_code, stdout } of acknowledged.execute) {
    assertFields(jobs.get(job_id), { status, exit_code, stdout });
  }
  for (const { job_id } of acknowledged.background) assert.ok(endedJobs.has(job_id), job_id);
  for (const { experiment_id, name } of acknowledged.write) {
    assertFields(writes.get(name), { experiment_id, content: `${name}\n` });
  }
  for (const { experiment_id, sha256: digest } of acknowledged.collect) {
    const stored = artifacts.get(experiment_id);
    assert.deepEqual([stored.sha256, sha256(readFileSync(join(installation.stateDir, stored.host_path)))], [digest, digest]);
  }
  assert.deepEqual(query(installation, 'PRAGMA integrity_check'), [{ integrity_check: 'ok' }]);
  assert.deepEqual(query(installation, 'PRAGMA foreign_key_check'), []);
}

async function assertEngineHoldsOnlyWhatIsClaimed(installation) {
  const live = query(installation, "SELECT container_id, network FROM experiments WHERE status <> 'DESTROYED'");
  const containers = await listContainers();
  const networks = [...live.map(({ network }) => network), 'bridge', 'host', 'none'];
  const mounted = containers.flatMap(({ Mounts }) => Mounts.map(({ Name }) => Name));
  const { Volumes } = await engineRequest('GET', '/volumes');
  assert.deepEqual(
    {
      containers: containers.filter(({ Id }) => !live.some(({ container_id }) => container_id === Id)),
      networks: (await listNetworks()).filter(({ Name }) => !networks.includes(Name)),
      volumes: (Volumes ?? []).filter(({ Name }) => !mounted.includes(Name)),
    },
    { containers: [], networks: [], volumes: [] },
  );
}

function assertStateHoldsOnlyWhatIsClaimed(installation) {
  const list = (folder) => readdirSync(join(installation.stateDir, folder));
  const ids = query(installation, 'SELECT id FROM experiments').map(({ id }) => id);
  assert.deepEqual(list('artifacts').filter((name) => !ids.includes(name)), []);
  assert.deepEqual(list('drafts'), []);
}

async function assertPatchesHoldTheWork(server, { create, execute, write, background }) {
  for (const created of create) {
    const patch = await new Experiment(server, created).resource('patch');
    const isHere = ({ experiment_id }) => experiment_id === created.experiment_id;
    for (const { name } of [...write, ...execute.filter(({ exit_code }) => exit_code === 0)].filter(isHere)) {
      assert.ok(patch.includes(`\n+${name}\n`), `${name} is not in the patch of ${created.experiment_id}`);
    }
    if (background.some(isHere)) assert.doesNotMatch(patch, /^\+once\n\+once$/m);
  }
}

test(`${SERVERS * KILLS_EACH} kills at random moments lose nothing and leave nothing ${WITH_SEED}`, async (t) => {
  const installation = installationFor(t);
  const tree = { ...named(['a', 'src/b']), 'large.bin': new Random('large').bytes(3_000_000) };
  const workload = new Workload(makeProject({ installation }, tree));

  await liveAndDie(installation, workload);

  const answers = Object.values(workload.acknowledged).flat().length;
  t.diagnostic(`${answers} operations were acknowledged, and ${workload.interrupted.length} cut short`);
  assert.ok(workload.interrupted.length > 0, 'no kill met work in flight');

  const inFlight = "SELECT id FROM experiments WHERE status IN ('CREATING', 'RUNNING')";
  await withAServer(installation, async (server) => {
    await server.untilSwept();
    await eventually('all unfinished work is settled', () => query(installation, inFlight).length === 0);
  });
  // The engine finishes what a dead server asked of it, so a container can appear after one sweep has looked.
  await withAServer(installation, async (server) => {
    await server.untilSwept();
    assertAllIsStored(installation, workload.acknowledged);
    await assertEngineHoldsOnlyWhatIsClaimed(installation);

    for (const { id } of query(installation, "SELECT id FROM experiments WHERE status <> 'DESTROYED'")) {
      await server.call('destroy_experiment', { experiment_id: id });
    }
    await assertEngineHoldsOnlyWhatIsClaimed(installation);
    await assertPatchesHoldTheWork(server, workload.acknowledged);
    assertStateHoldsOnlyWhatIsClaimed(installation);
  });
});
