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
import { unpackPackage } from '../support/installed.mjs';
import { repository } from '../support/paths.mjs';
import { node22 } from '../support/programs.mjs';
import { withMode, writeTree } from '../support/project.mjs';
import { LEGACY, MODERN } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();
const ALL_TOOLS = server.tools.map(({ name }) => name).sort();
const bin = join(unpackPackage(server.installation).prefix, 'bin');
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

test("Claude Code connects by the README's command, and offers its model every tool", (t) => {
  const installation = installationFor(t);
  const claude = (...args) =>
    runClient(installation, packaged(`@anthropic-ai/claude-code-linux-${process.arch}/claude`), ...args);
  claude('mcp', 'add', 'sandbox', '--', 'sandbox-mcp');
  assert.match(claude('mcp', 'list'), /^sandbox: .*✔ Connected$/m);

  // It says what it has loaded before it finds that nobody is logged in.
  const lines = claude('--print', '--verbose', '--output-format', 'stream-json', 'hello').trim().split('\n');
  const { tools } = lines.map((line) => JSON.parse(line)).find(({ subtype }) => subtype === 'init');
  assert.deepEqual(tools.flatMap((name) => name.match(/(?<=^mcp__sandbox__).*/) ?? []).sort(), ALL_TOOLS);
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
