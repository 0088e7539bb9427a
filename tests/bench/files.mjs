import assert from 'node:assert/strict';
import { engineRequest, removeContainer } from '../support/engine.mjs';
import { withServer } from '../support/server.mjs';
import { hashAll, startBare, upload } from './bare-container.mjs';
import { clientFloor, streamFloor } from './floors.mjs';
import { archiveOf, makeTree, pathOf, randomText } from './trees.mjs';

/** Runs `work` with an experiment and a bare container that both hold a new tree. */
function withTwins(count, bytes, work) {
  return withServer({ env: { SANDBOX_MCP_WARM_SANDBOXES: '0', SANDBOX_MCP_MAX_WAIT_SECONDS: '0' } }, async (server) => {
    const project_path = makeTree(server.installation, count, bytes);
    const experiment = await server.createExperiment({ project_path });
    const container = await startBare(experiment.created.base_image, await experiment.container());
    try {
      const archive = archiveOf(project_path);
      await upload(container, archive);
      await work({ server, experiment, container, archive });
    } finally {
      await removeContainer(container);
    }
  });
}

export const files = ({ compare }) =>
  withTwins(1, 8192, async ({ server, experiment, container, archive }) => {
    const path = pathOf(0);
    const content = randomText(8192);
    await compare('Write 8 KB', [
      { name: 'Engine archive upload', run: () => upload(container, archive) },
      { name: 'write_sandbox_file', run: () => experiment.writeFile(path, content) },
      await clientFloor(server, experiment, (it) => it.writeFile(path, content)),
      await streamFloor(container, content.length, 1),
    ]);
    await compare('Read 8 KB', [
      {
        name: 'Engine archive download',
        run: () => engineRequest('GET', `/containers/${container}/archive?path=/workspace/${path}`),
      },
      { name: 'read_sandbox_file', run: async () => assert.equal(await experiment.readFile(path), content) },
      await clientFloor(server, experiment, (it) => it.readFile(path)),
      await streamFloor(container, 1, content.length),
    ]);
  });

const oneEditAmong = (count, share) => ({ compare }) =>
  withTwins(count, 13_000, async ({ experiment, container }) => {
    const edit = () => experiment.output(`echo more >>${pathOf(5000)}`);
    await edit();
    const inspect = async () => assert.deepEqual((await experiment.changedPaths()).modified, [pathOf(5000)]);
    const rows = [
      { name: 'Engine exec of find with sha256sum', run: () => hashAll(container) },
      { name: 'inspect_changes', run: inspect, tidy: edit },
    ];
    await compare(`One edit among ${count.toLocaleString('en')} files`, rows, share);
  });

export const changes = oneEditAmong(10_000, 0.1);
export const bigChanges = oneEditAmong(100_000, 0.04);
