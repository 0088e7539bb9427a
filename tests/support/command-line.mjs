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
    maxBuffer: 64 << 20,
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

/** What a subcommand that must succeed prints into a pipe. */
export function outputOf(installation, args, env) {
  const { status, stdout, stderr } = runProgram(installation, args, env);
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

export const jsonOf = (installation, [verb, ...args], env) =>
  JSON.parse(outputOf(installation, [verb, '--json', ...args], env));

/** Text that would set a window's title, clear the screen and reverse what follows. */
export const UNRULY = 'a\x1b]0;title\x07\x1b[2J\u009b2J\u202eb';

/** Fails if a terminal was sent any control but line ends, tabs and our own colours. */
export function assertOnlyColours(raw) {
  const rest = raw.replaceAll('\x1b[', '\0').replace(/\0(0|1|2|3[1236])m|\r\n|\t/g, '');
  assert.doesNotMatch(rest, /[\p{Cc}\p{Bidi_Control}]/u);
}
