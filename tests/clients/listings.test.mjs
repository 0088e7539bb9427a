// What describes the server to others must agree with the server.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { repository } from '../support/paths.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();
const read = (path) => readFileSync(join(repository, path), 'utf8');

test('the skill names only tools and arguments that there are', () => {
  const known = server.tools.flatMap(({ name, inputSchema }) => [name, ...Object.keys(inputSchema.properties ?? {})]);
  const named = read('packaging/claude-code/skills/sandbox/SKILL.md').match(/(?<=`)[a-z]+_\w+(?=`)/g);
  assert.deepEqual(named.filter((name) => !known.includes(name)), []);
});

test("the plugin and the registry's entry have the server's version, and name only its settings", () => {
  const [, version] = read('CMakeLists.txt').match(/^project\(sandbox-mcp VERSION (\S+)/m);
  const entry = JSON.parse(read('packaging/server.json'));
  for (const it of [entry, ...entry.packages, JSON.parse(read('packaging/claude-code/.claude-plugin/plugin.json'))]) {
    assert.equal(it.version, version);
  }
  for (const { name } of entry.packages[0].environmentVariables) {
    assert.ok(read('docs/settings.md').includes(`\`${name.replace('SANDBOX_MCP_', '')}\``), name);
  }
});
