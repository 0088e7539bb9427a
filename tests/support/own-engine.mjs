// An engine that no other test file uses, for tests that restart it or count all that it holds.
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { after } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { dockerHost } from './engine.mjs';

const run = promisify(execFile);
const script = (name) => fileURLToPath(new URL(name, import.meta.url));

async function use(program, options, images) {
  // Not /tmp, which may be held in memory, where an engine cannot keep its layers.
  const folder = `/var/tmp/sandbox-mcp-engine-${randomBytes(4).toString('hex')}`;
  const remove = () => run(program, ['remove', folder]);
  try {
    const host = (await run(program, ['up', folder, ...options])).stdout.trim();
    const copy = 'from=$0 to=$1; shift; docker -H "$from" save "$@" | docker -H "$to" load';
    await run('sh', ['-c', copy, dockerHost(), host, ...images], { env: { PATH: process.env.PATH } });
    process.env.SANDBOX_TEST_DOCKER_HOST = host;
  } catch (error) {
    await Promise.allSettled([remove()]);
    throw error;
  }
  after(remove);
  return folder;
}

/**
 * Starts one that has only busybox, and points this test file at it. `options` are for dockerd. `inside` is what to
 * put before a command to run it in the engine's network.
 */
export async function useOwnEngine(options = []) {
  const program = script('test-engine');
  const folder = await use(program, options, ['sandbox-test/busybox']);
  return { restart: (signal) => run(program, ['restart', folder, signal]), inside: [program, 'run', folder] };
}

export const usePodman = () => use(script('test-podman'), [], ['sandbox-test/busybox']);
