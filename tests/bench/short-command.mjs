import assert from 'node:assert/strict';
import { execInContainer, removeContainer } from '../support/engine.mjs';
import { withServer } from '../support/server.mjs';
import { startBare } from './bare-container.mjs';
import { clientFloor, streamFloor } from './floors.mjs';

const IMAGE = 'sandbox-test/busybox';
const ARGV = ['sh', '-c', 'true'];

/** What one short command costs: through the engine, and through the server from client to client. */
export const shortCommand = ({ compare }) => withServer({}, (server) => compareCommands(server, compare));

async function compareCommands(server, compare) {
  const experiment = await server.createExperiment({ base_image: IMAGE });
  const execute = async (args) => assert.equal((await experiment.call('execute_experiment', args)).exit_code, 0);

  const container = await startBare(IMAGE, await experiment.container());
  try {
    await compare('sh -c true', [
      {
        name: 'Engine exec (create, start, inspect)',
        run: async () => assert.equal((await execInContainer(container, ARGV)).exitCode, 0),
      },
      // The image has no bash, so the server runs this as `sh -c true`.
      { name: 'execute_experiment with command', run: () => execute({ command: 'true' }) },
      { name: 'execute_experiment with argv', run: () => execute({ argv: ARGV }) },
      await clientFloor(server, experiment, (it) => it.run('true')),
      await streamFloor(container, 1, 1),
    ]);
  } finally {
    await removeContainer(container);
  }
}
