// The baselines: the fewest Engine API calls that do a piece of work.
import assert from 'node:assert/strict';
import { engineRequest, execInContainer, startContainer } from '../support/engine.mjs';

/** Starts `Image` under an experiment's limits, but with no guest in it, and as cheaply as the engine can. */
export function startBare(Image, { HostConfig }) {
  const { Memory, MemorySwap, NanoCpus, PidsLimit, CapAdd, CapDrop, SecurityOpt } = HostConfig;
  return startContainer({
    Image,
    Cmd: ['tail', '-f', '/dev/null'],
    WorkingDir: '/workspace',
    NetworkDisabled: true,
    HostConfig: { NetworkMode: 'none', Memory, MemorySwap, NanoCpus, PidsLimit, CapAdd, CapDrop, SecurityOpt },
  });
}

export const upload = (container, archive) =>
  engineRequest('PUT', `/containers/${container}/archive?path=/workspace`, archive);

export async function execute(container, argv) {
  const { exitCode, stdout } = await execInContainer(container, argv);
  assert.equal(exitCode, 0);
  return stdout;
}

export const hashAll = (container) => execute(container, 'find . -type f -exec sha256sum {} +'.split(' '));
