// The baselines: the fewest Engine API calls that do a piece of work.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { dockerHost, engineRequest, execInContainer, startContainer } from '../support/engine.mjs';

/** Starts `Image` under an experiment's limits, but with no guest in it, and as cheaply as the engine can. */
export function startBare(Image, { HostConfig }, NetworkMode = 'none') {
  const { Memory, MemorySwap, NanoCpus, PidsLimit, CapAdd, CapDrop, SecurityOpt } = HostConfig;
  return startContainer({
    Image,
    Entrypoint: ['tail', '-f', '/dev/null'],
    WorkingDir: '/workspace',
    NetworkDisabled: NetworkMode === 'none',
    HostConfig: { NetworkMode, Memory, MemorySwap, NanoCpus, PidsLimit, CapAdd, CapDrop, SecurityOpt },
  });
}

export const upload = (container, archive) =>
  engineRequest('PUT', `/containers/${container}/archive?path=/workspace`, archive);

export async function execute(container, argv) {
  const { exitCode, stdout } = await execInContainer(container, argv);
  assert.equal(exitCode, 0);
  return stdout;
}

/** Resolves to the socket that carries the program's input and output. */
export async function openExec(container, Cmd) {
  const exec = { Cmd, AttachStdin: true, AttachStdout: true };
  const { Id } = await engineRequest('POST', `/containers/${container}/exec`, exec);
  const request = http.request({
    socketPath: dockerHost().slice('unix://'.length),
    method: 'POST',
    path: `/exec/${Id}/start`,
    headers: { Connection: 'Upgrade', Upgrade: 'tcp', 'Content-Type': 'application/json' },
    agent: false,
  });
  const [, socket] = await once(request.end('{}'), 'upgrade');
  return socket;
}

export const hashAll = (container) => execute(container, 'find . -type f -exec sha256sum {} +'.split(' '));
