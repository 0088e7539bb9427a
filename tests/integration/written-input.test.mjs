// Input as people write it gives the same result as its clean form, or a message that names the cause.
import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { check, runProgram } from '../support/command-line.mjs';
import { installationFor } from '../support/installation.mjs';
import { named, writeTree } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const [MEMORY, MODE] = ['SANDBOX_MCP_DEFAULT_MEMORY_LIMIT', 'SANDBOX_MCP_DEFAULT_NETWORK_MODE'];
const CLEAN = `${MEMORY}=1GB\n${MODE}=restricted\n`;
const SET = { memory_limit: '1GB', network_mode: 'restricted' };

const server = await sharedServer();

test('a setting in an env file without its prefix is logged, and a path with $HOME is refused', (t) => {
  const run = (content) => runProgram(withEnvFile(t, content), ['--env-file', 'my.env']);
  assert.match(run('ALLOWED_NETWORK_MODES=none').stderr, /Write SANDBOX_MCP_ALLOWED_NETWORK_MODES/);
  assertFields(run('export SANDBOX_MCP_DENIED_PROJECT_ROOTS="$HOME/private"'), { status: 2, stderr: /not expanded/ });
});

function withEnvFile(t, content) {
  const installation = installationFor(t);
  writeTree(installation.home, { 'my.env': content });
  return installation;
}

for (const [what, content] of Object.entries({
  'a byte-order mark': `\uFEFF${CLEAN}`,
  'CRLF, and a mark before a comment': `\uFEFF# limits\n${CLEAN}`.replaceAll('\n', '\r\n'),
  'no final newline': CLEAN.trimEnd(),
  'either kind of quotes': `${MEMORY}="1 GB"\r\n${MODE}='restricted'\r\n`,
  export: `export ${MEMORY}=1GB\nexport\t${MODE}="restricted"\n`,
  'comments after values': `${MEMORY}=1GB # it's "plenty"\n  # ${MODE}=none\n${MODE}="restricted" # or "none"\n`,
  'spaces and tabs': `  ${MEMORY} = 1 g  \n \t\n\t${MODE}\t=\tRestricted\t\n`,
  'a name set twice': `${MEMORY}=3GB\n${CLEAN}`,
  "other programs' variables": `EMPTY=\nURL=x://a?b=c#d\nQUOTED="a \\" b"\n${CLEAN}`,
  'Latin-1 in a comment': Buffer.from(`# caf\xe9\n${CLEAN}`, 'latin1'),
})) {
  test(`an env file with ${what} is read as the clean one`, (t) => {
    assertFields(check(withEnvFile(t, content), {}, ['--env-file', 'my.env']).defaults, SET);
  });
}

for (const [what, content, cause] of [
  ['UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), /my\.env is UTF-16/],
  ['an unclosed quote', `\n${MEMORY}="1GB\n`, /Line 2 of my\.env.*quotes/],
  ['a colon for the equals sign', `${MEMORY}: 1GB\n`, /Line 1 of my\.env.*NAME=value/],
  ['bare CRs', `# limits\n${CLEAN}`.replaceAll('\n', '\r'), /Line 1 of my\.env/],
  ['a decimal comma', `${MEMORY}=1,5GB\n`, /MEMORY_LIMIT is '1,5GB'.*512MB/],
  ['curly quotes', `${MODE}=“none”\n`, /NETWORK_MODE is '“none”'/],
]) {
  test(`an env file with ${what} stops start-up with the cause`, (t) => {
    const outcome = runProgram(withEnvFile(t, content), ['--env-file', 'my.env']);
    assertFields(outcome, { status: 2, stdout: '', stderr: cause });
  });
}

test("an env file's path may be relative, or start with a ~ that no shell has expanded", (t) => {
  const installation = withEnvFile(t, CLEAN);
  for (const args of [['--env-file=./my.env'], ['--env-file', '../home/my.env'], ['--env-file', '~/my.env']]) {
    assertFields(check(installation, {}, args).defaults, SET);
  }
});

test('a size in a variable may have any unit, case and spacing', (t) => {
  const installation = installationFor(t);
  for (const size of ['3g', '3 GB', '3gb', '3GiB', ' 3 G ', '3.0GB', '3072m', '3072 MiB', `${3 * 2 ** 30}`]) {
    assert.equal(check(installation, { [MEMORY]: size }).defaults.memory_limit, '3GB', size);
  }
});

test('the state directory may be relative, start with ~, or end in a slash', (t) => {
  const installation = installationFor(t);
  for (const path of ['~/x/', '~/x', 'x', './x/', '../home//x/.', ` ${installation.home}/x `]) {
    assert.equal(check(installation, { SANDBOX_MCP_STATE_DIR: path }).state_dir, join(installation.home, 'x'), path);
  }
});

test('a project may be relative, start with ~, end in a slash, or lie behind a link', async () => {
  const { home } = server.installation;
  writeTree(home, named(['my app/file']));
  symlinkSync('my app', join(home, 'linked'));
  for (const project_path of ['~/my app/', 'my app', './my app/.', `${home}//my app/`, '~/linked']) {
    const experiment = await server.createExperiment({ project_path });
    assert.deepEqual(await experiment.files(), ['file'], project_path);
    assert.equal((await experiment.record()).project_path, join(home, 'my app'));
  }
});

test('sizes and modes in a call may have any case and spacing', async () => {
  for (const [memory_limit, network_mode, mount_strategy] of [
    ['3g', 'NONE', 'copy_to_sandbox'],
    ['3 GB', ' None ', 'Copy_To_Sandbox'],
  ]) {
    const { created } = await server.createExperiment({ memory_limit, network_mode, mount_strategy });
    assertFields(created, { network_mode: 'none', mount_strategy: 'COPY_TO_SANDBOX' });
    assert.equal(created.resource_limits.memory, '3GB');
  }
});
