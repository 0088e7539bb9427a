import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { engineRequest, removeContainer } from '../support/engine.mjs';
import { withServer } from '../support/server.mjs';
import { spareOf } from '../support/spares.mjs';
import { execute, hashAll, startBare, upload } from './bare-container.mjs';
import { copyFloors } from './floors.mjs';
import { archiveOf, makeTree, pathOf } from './trees.mjs';

const COLD = { env: { SANDBOX_MCP_WARM_SANDBOXES: '0' } };

async function createAndRun(server, project_path) {
  const experiment = await server.createExperiment({ project_path });
  await experiment.output('true');
  return experiment;
}

const destroy = (experiment) => experiment.call('destroy_experiment');

/** The archive is made ahead, which favours the baseline. */
async function bareRow(server, project_path) {
  const model = await server.createExperiment({ project_path });
  const config = await model.container();
  await destroy(model);
  const archive = archiveOf(project_path);
  const run = async () => {
    const container = await startBare(model.created.base_image, config);
    await upload(container, archive);
    await hashAll(container);
    await execute(container, ['sh', '-c', 'true']);
    return container;
  };
  return { name: 'Engine create, start, upload, hash, exec', run, tidy: removeContainer };
}

const coldRow = (server, project_path) => ({
  name: 'create_experiment and a command, cold',
  run: () => createAndRun(server, project_path),
  tidy: destroy,
});

const firstImportRow = (server, count) => ({
  name: 'the same, with files that it has never stored',
  prepare: () => makeTree(server.installation, count),
  run: (project_path) => createAndRun(server, project_path),
  tidy: destroy,
});

function warmRow(server, project_path) {
  let made = 0;
  return {
    name: 'create_experiment and a command, with a spare',
    run: () => createAndRun(server, project_path),
    // The next spare is made in nobody's time.
    async tidy(experiment) {
      await destroy(experiment);
      made += 1;
      await spareOf(server, made);
    },
  };
}

export const creation = ({ compare }) =>
  withServer(COLD, (cold) =>
    withServer({ env: { SANDBOX_MCP_WARM_SANDBOXES: '1' } }, async (warm) => {
      const project = makeTree(cold.installation, 100);
      const rows = [
        await bareRow(cold, project),
        coldRow(cold, project),
        firstImportRow(cold, 100),
        warmRow(warm, project),
      ];
      await compare('Create with 100 files', rows, 0.2);
    }),
  );

export const bigCreation = ({ compare }) =>
  withServer(COLD, async (server) => {
    const project = makeTree(server.installation, 10_000);
    const justWritten = firstImportRow(server, 10_000);
    // The engine flushes the whole file system when it makes a container, and so waits for files that were just written.
    const onDisk = () => {
      const root = justWritten.prepare();
      execFileSync('sync', ['--file-system', root]);
      return root;
    };
    const { copying, storing } = await copyFloors(server);
    const bytes = randomBytes(130_000_000);
    const rows = [
      await bareRow(server, project),
      coldRow(server, project),
      copying('floor: a start, and tar copies the files', () => project),
      justWritten,
      storing('floor: tar, a hash and a flushed copy', justWritten.prepare, bytes),
      { ...justWritten, name: 'never stored, and on disk already', prepare: onDisk },
      storing('floor: the same for such files', onDisk, bytes),
    ];
    await compare('Create with 10,000 files', rows, 0.04);
  });

export const destruction = ({ compare }) =>
  withServer(COLD, async (server) => {
    const project = makeTree(server.installation, 100);
    const bare = await bareRow(server, project);
    const prepare = async () => {
      const experiment = await server.createExperiment({ project_path: project });
      await experiment.output(`echo more >>${pathOf(0)}`);
      return experiment;
    };
    const run = async (experiment) => assert.equal((await destroy(experiment)).report.changes.files_changed, 1);
    const rows = [
      { name: 'Engine forced remove', prepare: bare.run, run: removeContainer },
      { name: 'destroy_experiment', prepare, run },
      {
        name: 'floor: the guest dies, and the engine removes its container',
        async prepare() {
          const experiment = await prepare();
          const container = await experiment.container();
          assert.match(readFileSync(`/proc/${container.State.Pid}/cgroup`, 'utf8'), new RegExp(container.Id), 'the engine must be local');
          return [experiment, container];
        },
        async run([experiment, { Id, State }]) {
          process.kill(State.Pid, 'SIGKILL');
          await engineRequest('POST', `/containers/${Id}/wait?condition=not-running`);
          await removeContainer(Id);
          return experiment;
        },
        tidy: (experiment) => experiment.call('destroy_experiment', { discard_changes: true }),
      },
    ];
    await compare('Destroy, with the patch saved', rows, 0.2);
  });
