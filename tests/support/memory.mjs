import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

export const MB = 2 ** 20;

// AddressSanitizer pads each allocation, and holds up to 256 MB of freed ones back.
const scaled = (bytes) => (process.env.SANDBOX_TEST_SANITIZED === '1' ? 3 * bytes + 512 * MB : bytes);

const peakBytes = (pid) => 1024 * Number(/^VmHWM:\s*(\d+) kB$/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);

/** Resolves to the result of `work`, during which the process's peak memory may rise by `bytes` at most. */
export async function withinMemory(pid, bytes, work) {
  const before = peakBytes(pid);
  const result = await work();
  const rise = peakBytes(pid) - before;
  assert.ok(rise <= scaled(bytes), `peak memory rose by ${Math.ceil(rise / MB)} MB, over ${scaled(bytes) / MB} MB`);
  return result;
}

/** Finds the one server of an installation by its environment, for a client that does not show its process. */
export function pidOfServer({ installation }) {
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8').trim().split(' ');
  return children.find((pid) => readFileSync(`/proc/${pid}/environ`, 'utf8').includes(installation.instanceId));
}
