// An engine that no other test file uses, for tests that restart it or count all that it holds.
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { after } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { dockerHost } from './engine.mjs';

const run = promisify(execFile);
const testEngine = (...args) => run(fileURLToPath(new URL('test-engine', import.meta.url)), args);

/** Starts one that has only busybox, and points this test file at it. Resolves to `{ restart(signal) }`. */
export async function useOwnEngine() {
  // Not /tmp, which may be held in memory, where an engine cannot keep its layers.
  const folder = `/var/tmp/sandbox-mcp-engine-${randomBytes(4).toString('hex')}`;
  const remove = () => testEngine('remove', folder);
  try {
    const host = (await testEngine('up', folder)).stdout.trim();
    const copyImage = 'docker -H "$0" save sandbox-test/busybox | docker -H "$1" load';
    await run('sh', ['-c', copyImage, dockerHost(), host], { env: { PATH: process.env.PATH } });
    process.env.SANDBOX_TEST_DOCKER_HOST = host;
  } catch (error) {
    await Promise.allSettled([remove()]);
    throw error;
  }
  after(remove);
  return { restart: (signal) => testEngine('restart', folder, signal) };
}
