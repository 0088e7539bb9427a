// The settings in examples/clients. Those for `docker run` need the image, so server-image.test.mjs tries them.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { checkSettings, readSettings, SETTINGS_FOLDER, settingsFiles } from '../support/client-settings.mjs';
import { httpServerFor } from '../support/http-server.mjs';
import { installationFor } from '../support/installation.mjs';
import { binary } from '../support/paths.mjs';

const RECIPE = 'claude-code/no-host-tools.json';

test('each file is one that a test tries, and the README links to them all', () => {
  const tried = [...['stdio', 'http', 'docker'].flatMap((way) => settingsFiles(way)), RECIPE].sort();
  assert.deepEqual(settingsFiles(), tried);
  const readme = readFileSync(join(SETTINGS_FOLDER, 'README.md'), 'utf8');
  const linked = new Set(readme.match(/(?<=\]\()[\w/-]+\.(json|toml)(?=\))/g));
  assert.deepEqual([...linked].sort(), tried);
});

for (const file of settingsFiles('stdio')) {
  test(`${file} starts the server`, async (t) => {
    await checkSettings(file, { replacements: { '/path/to/sandbox-mcp': binary }, env: installationFor(t).env() });
  });
}

for (const file of settingsFiles('http')) {
  test(`${file} gets in with the token from the environment, and with no other`, async (t) => {
    const env = { SANDBOX_MCP_AUTH_TOKEN: randomUUID() };
    const server = await httpServerFor(t, { env });
    const replacements = { 'http://127.0.0.1:8000': server.origin };
    await checkSettings(file, { replacements, env });
    const refused = checkSettings(file, { replacements, env: { SANDBOX_MCP_AUTH_TOKEN: 'another' } });
    await assert.rejects(refused, { status: 401 });
  });
}

test('the recipe denies the shell and the editors whole, and no tool of the server', () => {
  const { deny } = readSettings(RECIPE).permissions;
  for (const tool of ['Bash', 'Edit', 'Write', 'NotebookEdit']) assert.ok(deny.includes(tool), tool);
  // A rule such as Bash(git *) would leave the tool on, and the server's are named mcp__sandbox__*.
  for (const rule of deny) assert.match(rule, /^[A-Za-z]+$/);
});
