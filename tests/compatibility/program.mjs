// The program's part of the interface: its commands and flags, what they print, and its variables.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { check, outputOf, runProgram } from '../support/command-line.mjs';
import { writeTree } from '../support/project.mjs';

/** What the sandboxd profile does not start without. */
export const SANDBOXD_VARIABLES = { SANDBOX_IMAGE: 'sandbox-test/busybox' };

/** From the man page, since the layout of `--help` differs between releases of CLI11. */
export function* commandLineEntries(installation) {
  let command = 'command sandbox-mcp';
  yield [command, {}];
  for (const line of outputOf(installation, ['--generate', 'man']).replaceAll('\\-', '-').split('\n')) {
    const [, name, positionals] = /^\.SS (\S+) \[OPTIONS\](.*)/.exec(line) ?? [];
    if (name) yield [(command = `command ${name}`), {}];
    for (const [index, word] of (positionals?.split(' ').filter(Boolean) ?? []).entries()) {
      yield [
        `${command}.${index + 1}`,
        { required: !word.startsWith('[') || undefined, maxItems: word.includes('...') ? undefined : 1 },
      ];
    }
    const [, flags, value] = /^((?:\\fB-[\w-]+\\fR(?:, )?)+)(?: \\fI(.*)\\fR)?$/.exec(line) ?? [];
    for (const flag of flags?.match(/-[\w-]+/g) ?? []) {
      yield [
        `${command}.${flag}`,
        { type: value ? 'value' : 'switch', enum: value?.includes('|') ? value.split('|') : undefined },
      ];
    }
  }
}

/** The fields of a result that has no schema. */
export function* shapeEntries(name, value) {
  if (Array.isArray(value)) {
    yield [`result ${name}`, { type: 'array' }];
    if (value.length) yield* shapeEntries(`${name}.[]`, value[0]);
    return;
  }
  yield [`result ${name}`, { type: value === null ? undefined : typeof value }];
  if (typeof value !== 'object') return;
  for (const [key, inner] of Object.entries(value ?? {})) yield* shapeEntries(`${name}.${key}`, inner);
}

/** The state's record holds the answers of the other commands. */
export function* outputEntries(installation) {
  const project = writeTree(installation.folder(), { file: '' });
  for (const [name, args] of Object.entries({
    '--check': ['--check'],
    doctor: ['doctor', '--json'],
    run: ['run', '--json', project, '--', 'touch new'],
  })) {
    yield* shapeEntries(name, JSON.parse(runProgram(installation, args).stdout));
  }
  for (const [outcome, args] of Object.entries({
    'wrong usage': ['ls', '--no-such-flag'],
    failure: ['show', 'exp_000000000000'],
    'a command that exits with 3': ['run', project, '--', 'sh', '-c', 'exit 3'],
    timeout: ['run', '--timeout', '1', project, '--', 'sleep 60'],
    'a refused sandbox': ['run', '--image', 'not-allowed', project, '--', 'true'],
  })) {
    yield [`exit-code ${outcome}`, { value: runProgram(installation, args).status }];
  }
  for (const profile of ['standard', 'sandboxd']) {
    const { http, runs, tools, transport } = check(installation, SANDBOXD_VARIABLES, ['--profile', profile]);
    // With another, an upgrade would replace each run's sandbox and lose its files.
    yield [`fingerprint ${profile}`, { value: runs.policy_fingerprint }];
    // A client that was set up for these names none of them to the server.
    yield [`endpoint ${profile}`, { transport, host: http.host, port: http.port, path: http.path, tools }];
  }
}

const PROBE = 'a-probe';

/** What a variable takes, as far as the refusal of another value tells. */
function rulesIn(refusal) {
  const [, minimum, maximum] = /a whole number from (\d+) to (\d+)/.exec(refusal) ?? [];
  return {
    minimum: minimum && Number(minimum),
    maximum: maximum && Number(maximum),
    enum: /must be one of ([\w, ]+)/.exec(refusal)?.[1].split(', '),
  };
}

/** The program cannot list its variables, so this asks it about the ones that are named. */
export function* variableEntries(installation, names) {
  for (const name of names) {
    const { stderr } = runProgram(installation, ['ls'], { [name]: PROBE });
    if (!stderr.includes(`${name} is no setting`)) yield [`variable ${name}`, rulesIn(stderr)];
  }
}

/** Those that the sandboxd profile reads without the prefix. It warns of any other that a file of variables names. */
export function* bareVariableEntries(installation, names) {
  const lines = names.flatMap((name) => [`${name}=\n`, `SANDBOX_MCP_${name}=\n`]);
  const file = join(writeTree(installation.folder(), { variables: lines.join('') }), 'variables');
  const args = ['--check', '--profile', 'sandboxd', '--env-file', file];
  const { status, stderr } = runProgram(installation, args, SANDBOXD_VARIABLES);
  assert.equal(status, 0, stderr);
  for (const name of names) {
    if (!new RegExp(`"(SANDBOX_MCP_)?${name}"`).test(stderr)) yield [`bare-variable ${name}`, {}];
  }
}
