import assert from 'node:assert/strict';
import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { parseToml, readSettings, settingsFiles } from '../support/client-settings.mjs';
import { jsonOf, runProgram } from '../support/command-line.mjs';
import { installationFor } from '../support/installation.mjs';
import { binary } from '../support/paths.mjs';
import { writeTree } from '../support/project.mjs';
import { terminalFor } from '../support/pty.mjs';

const FILES = {
  'claude-code': '.claude.json',
  'claude-desktop': '.config/Claude/claude_desktop_config.json',
  'codex': '.codex/config.toml',
  'cursor': '.cursor/mcp.json',
  'opencode': '.config/opencode/opencode.json',
  'vscode': '.config/Code/User/mcp.json',
};
const OTHER = '{\n  "mcpServers": {\n    "other": { "env": { "TOKEN": "hunter2" } }\n  }\n}\n';

test("each client gets its example's settings, once", (t) => {
  const installation = installationFor(t);
  for (const example of settingsFiles('stdio')) {
    const [client] = example.split('/');
    const file = join(installation.home, FILES[client]);
    assertFields(jsonOf(installation, ['setup', client, '--yes']), { status: 'ADDED', file });
    const expected = readSettings(example, { '/path/to/sandbox-mcp': binary });
    delete expected.$schema;
    assert.deepEqual((client === 'codex' ? parseToml : JSON.parse)(readFileSync(file, 'utf8')), expected);
    assertFields(jsonOf(installation, ['setup', client.toUpperCase()]), { status: 'UNCHANGED' });
  }
  assert.ok(!existsSync(installation.stateDir));
});

test('nothing is written without a yes, and no line of the file is shown', async (t) => {
  const installation = installationFor(t);
  const file = join(writeTree(installation.home, { '.claude.json': OTHER }), '.claude.json');
  assertFields(runProgram(installation, ['setup', 'claude-code']), { status: 1, stderr: /Pass --yes/ });
  assertFields(runProgram(installation, ['setup', 'claude-code', '-n']), { status: 0, stdout: /^\+ +"sandbox": \{$/m });
  const terminal = terminalFor(t, installation, ['setup', 'claude-code']);
  await terminal.until('Add them?');
  terminal.type('n\n');
  const { status, text } = await terminal.ended();
  assert.equal(status, 1);
  assert.doesNotMatch(text, /hunter2/);
  assert.equal(readFileSync(file, 'utf8'), OTHER);
});

test('a linked file keeps its link, its mode, and what was saved while the question was open', async (t) => {
  const installation = installationFor(t);
  const real = join(writeTree(installation.folder('dotfiles'), { 'claude.json': '{}' }), 'claude.json');
  const link = join(installation.home, '.claude.json');
  chmodSync(real, 0o640);
  symlinkSync(real, link);
  const terminal = terminalFor(t, installation, ['setup', 'claude-code', '--name', 'box']);
  await terminal.until('Add them?');
  writeFileSync(real, OTHER);
  terminal.type('y\n');
  assertFields(await terminal.ended(), { status: 0 });
  assert.deepEqual(Object.keys(JSON.parse(readFileSync(real, 'utf8')).mcpServers), ['box', 'other']);
  assert.deepEqual([lstatSync(link).isSymbolicLink(), statSync(real).mode & 0o777], [true, 0o640]);
  assert.deepEqual(readdirSync(join(real, '..')), ['claude.json']);
});

test('a damaged file is left alone, and an unknown client is refused', (t) => {
  const installation = installationFor(t);
  const file = join(writeTree(installation.home, { '.cursor/mcp.json': '{\n"a" }' }), '.cursor/mcp.json');
  assertFields(runProgram(installation, ['setup', 'cursor', '--yes']), { status: 1, stderr: /mcp\.json, line 2: .*Nothing was changed/ });
  assert.equal(readFileSync(file, 'utf8'), '{\n"a" }');
  assertFields(runProgram(installation, ['setup', 'emacs']), { status: 2, stderr: /claude-code.*vscode/ });
});
