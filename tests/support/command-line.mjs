import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { PATIENCE_MS } from './eventually.mjs';
import { binary } from './paths.mjs';

/** Runs the program to its end, with nothing on its input. Returns `{ status, stdout, stderr }`. */
export function runProgram(installation, args, env) {
  const { error, signal, status, stdout, stderr } = spawnSync(binary, args, {
    env: installation.env(env),
    cwd: installation.home,
    input: '',
    encoding: 'utf8',
    timeout: PATIENCE_MS,
  });
  assert.ifError(error);
  assert.equal(signal, null, stderr);
  return { status, stdout, stderr };
}

/** The report of a `--check` that must pass. */
export function check(installation, env, args = []) {
  const { status, stdout, stderr } = runProgram(installation, ['--check', ...args], env);
  assert.equal(status, 0, stdout + stderr);
  return JSON.parse(stdout);
}
