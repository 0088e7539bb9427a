import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { buffer, text } from 'node:stream/consumers';
import { PATIENCE_MS } from './eventually.mjs';
import { binary } from './paths.mjs';

/** Starts the program on pipes, and leaves this process free to serve a proxy meanwhile. */
export function startProgram(installation, args, { env, cwd = installation.home, timeout = PATIENCE_MS } = {}) {
  const child = spawn(binary, args, { env: installation.env(env), cwd, timeout, killSignal: 'SIGKILL' });
  // It may end without reading its input.
  child.stdin.on('error', () => {});
  const closed = Promise.all([once(child, 'close'), text(child.stderr)]);
  return { child, ended: closed.then(([[status, signal], stderr]) => ({ status, signal, stderr })) };
}

/** Resolves to `{ status, signal, stdout, bytes, stderr }`, where `bytes` is `stdout` as it came. */
export async function runWithInput(installation, args, { input = '', ...options } = {}) {
  const { child, ended } = startProgram(installation, args, options);
  child.stdin.end(input);
  const bytes = await buffer(child.stdout);
  return { ...(await ended), bytes, stdout: bytes.toString() };
}
