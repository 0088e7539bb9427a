// The makers' own programs, logged out, with a throwaway home and no network, on the installed server.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { stripVTControlCharacters } from 'node:util';
import { readSettings } from '../support/client-settings.mjs';
import { PATIENCE_MS } from '../support/eventually.mjs';
import { installationFor } from '../support/installation.mjs';
import { installByCMake } from '../support/installed.mjs';
import { repository } from '../support/paths.mjs';
import { node22 } from '../support/programs.mjs';
import { withMode, writeTree } from '../support/project.mjs';
import { LEGACY, MODERN } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();
const ALL_TOOLS = server.tools.map(({ name }) => name).sort();
const prefix = installByCMake(server.installation);
const bin = join(prefix, 'bin');
const packaged = (path) => join(repository, 'tests/clients/real/node_modules', path);

function runClient(installation, ...command) {
  const variables = Object.entries(installation.env({ PATH: `${bin}:${process.env.PATH}` })).map((pair) =>
    pair.join('='),
  );
  const { error, stdout, stderr } = spawnSync(
    join(repository, 'tests/support/without-own-engine'),
    [...variables, ...command],
    {
      cwd: installation.home,
      input: '',
      encoding: 'utf8',
      timeout: PATIENCE_MS,
    },
  );
  assert.ifError(error);
  assert.ok(stdout, stderr);
  return stripVTControlCharacters(stdout);
}

const claudeIn = (installation) => (...args) =>
  runClient(installation, packaged(`@anthropic-ai/claude-code-linux-${process.arch}/claude`), ...args);

/** It says what it has loaded before it finds that nobody is logged in. */
function loadedBy(claude) {
  const lines = claude('--print', '--verbose', '--output-format', 'stream-json', 'hello').trim().split('\n');
  const { tools, skills } = lines.map((line) => JSON.parse(line)).find(({ subtype }) => subtype === 'init');
  return { skills, tools: tools.flatMap((name) => name.match(/(?<=^mcp__\w*sandbox__).*/) ?? []).sort() };
}

test('Claude Code connects after `setup`, and offers its model every tool', (t) => {
  const installation = installationFor(t);
  const claude = claudeIn(installation);
  assert.match(claude('mcp', 'list'), /No MCP servers/);
  runClient(installation, 'sandbox-mcp', 'setup', 'claude-code', '--yes');
  assert.match(claude('mcp', 'list'), /^sandbox: .*✔ Connected$/m);
  assert.deepEqual(loadedBy(claude).tools, ALL_TOOLS);
});

test('Claude Code installs the plugin, and has its skill and every tool', (t) => {
  const claude = claudeIn(installationFor(t));
  const plugin = join(prefix, 'share/sandbox-mcp/claude-code');
  for (const file of ['plugin.json', 'marketplace.json']) {
    assert.match(claude('plugin', 'validate', join(plugin, '.claude-plugin', file)), /Validation passed$/m);
  }
  claude('plugin', 'marketplace', 'add', plugin);
  claude('plugin', 'install', 'sandbox@sandbox-mcp');
  const { tools, skills } = loadedBy(claude);
  assert.deepEqual(tools, ALL_TOOLS);
  assert.ok(skills.includes('sandbox:sandbox'), skills.join());
});

test('OpenCode connects after `setup`, to a file with comments', (t) => {
  const installation = installationFor(t);
  writeTree(installation.home, { '.config/opencode/opencode.jsonc': '{\n  // mine\n  "autoupdate": false,\n}\n' });
  runClient(installation, 'sandbox-mcp', 'setup', 'opencode', '--yes');
  assert.match(runClient(installation, packaged(`opencode-linux-${process.arch}/bin/opencode`), 'mcp', 'list'), /✓ sandbox connected/);
});

test("OpenCode connects by the example's settings, and takes every tool", (t) => {
  const installation = installationFor(t);
  const { home } = installation;
  // It shows no tools without a model, so what it is sent is kept.
  writeTree(home, {
    server: withMode(0o755, '#!/bin/sh\nsandbox-mcp | tee "$HOME/sent"\n'),
    'opencode.json': JSON.stringify(
      readSettings('opencode/stdio.json', { '/path/to/sandbox-mcp': join(home, 'server') }),
    ),
  });
  assert.match(
    runClient(installation, packaged(`opencode-linux-${process.arch}/bin/opencode`), 'mcp', 'list'),
    /✓ sandbox connected/,
  );
  const sent = readFileSync(join(home, 'sent'), 'utf8').trim().split('\n');
  assert.deepEqual(
    sent
      .flatMap((line) => JSON.parse(line).result?.tools ?? [])
      .map(({ name }) => name)
      .sort(),
    ALL_TOOLS,
  );
});

for (const [era, revision] of Object.entries({ legacy: LEGACY, modern: MODERN })) {
  test(`the MCP Inspector lists every tool and calls one, on ${revision}`, (t) => {
    const installation = installationFor(t);
    const variables = Object.entries(installation.env({ PATH: undefined })).flatMap((pair) => ['-e', pair.join('=')]);
    const inspector = [
      node22(),
      packaged('.bin/mcp-inspector'),
      '--cli',
      'sandbox-mcp',
      ...variables,
      '--protocol-era',
      era,
    ];
    const inspect = (...args) => JSON.parse(runClient(installation, ...inspector, '--method', ...args));
    assert.deepEqual(
      inspect('tools/list')
        .tools.map(({ name }) => name)
        .sort(),
      ALL_TOOLS,
    );
    assert.equal(inspect('tools/call', '--tool-name', 'create_experiment').structuredContent.status, 'READY');
  });
}
