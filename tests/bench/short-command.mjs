import assert from 'node:assert/strict';
import { execInContainer, inspectContainer, removeContainer, startContainer } from '../support/engine.mjs';

const IMAGE = 'sandbox-test/busybox';
const ARGV = ['sh', '-c', 'true'];

/** What one short command costs: through the engine, and through the server from client to client. */
export async function shortCommand(server, compare) {
  const experiment = await server.createExperiment({ base_image: IMAGE });
  const execute = async (args) => assert.equal((await experiment.call('execute_experiment', args)).exit_code, 0);

  // The same image under the same limits, but with no guest in it.
  const { HostConfig } = await inspectContainer(await experiment.containerId());
  const { Memory, MemorySwap, NanoCpus, PidsLimit, CapAdd, CapDrop, SecurityOpt } = HostConfig;
  const container = await startContainer({
    Image: IMAGE,
    Cmd: ['tail', '-f', '/dev/null'],
    HostConfig: { NetworkMode: 'none', Memory, MemorySwap, NanoCpus, PidsLimit, CapAdd, CapDrop, SecurityOpt },
  });
  try {
    await compare('sh -c true', [
      {
        name: 'Engine exec (create, start, inspect)',
        run: async () => assert.equal((await execInContainer(container, ARGV)).exitCode, 0),
      },
      // The image has no bash, so the server runs this as `sh -c true`.
      { name: 'execute_experiment with command', run: () => execute({ command: 'true' }) },
      { name: 'execute_experiment with argv', run: () => execute({ argv: ARGV }) },
    ]);
  } finally {
    await removeContainer(container);
  }
}
