import { startContainer } from '../support/engine.mjs';

/** Starts `Image` under an experiment's limits, but with no guest in it, and as cheaply as the engine can. */
export function startBare(Image, { HostConfig }) {
  const { Memory, MemorySwap, NanoCpus, PidsLimit, CapAdd, CapDrop, SecurityOpt } = HostConfig;
  return startContainer({
    Image,
    Cmd: ['tail', '-f', '/dev/null'],
    NetworkDisabled: true,
    HostConfig: { NetworkMode: 'none', Memory, MemorySwap, NanoCpus, PidsLimit, CapAdd, CapDrop, SecurityOpt },
  });
}
