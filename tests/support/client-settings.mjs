// Reads the settings in examples/clients as each client would, and connects as they say.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { repository } from './paths.mjs';

export const SETTINGS_FOLDER = join(repository, 'examples/clients');

/** Where each client lists its servers, the `type` that it wants for each kind, and how a header names a variable. */
const FORMATS = {
  'claude-code': { key: 'mcpServers', local: 'stdio', remote: 'http', variable: /\$\{(\w+)\}/g },
  'claude-desktop': { key: 'mcpServers' },
  'codex': { key: 'mcp_servers' },
  'cursor': { key: 'mcpServers', local: 'stdio', variable: /\$\{env:(\w+)\}/g },
  'opencode': { key: 'mcp', local: 'local', remote: 'remote', variable: /\{env:(\w+)\}/g },
  'vscode': { key: 'servers', local: 'stdio', remote: 'http', variable: /\$\{env:(\w+)\}/g },
};

/** Such as `codex/http.toml`: all of them, or those of one way to connect. */
export function settingsFiles(way = '[^/]+') {
  const pattern = new RegExp(`/${way}\\.\\w+$`);
  const files = readdirSync(SETTINGS_FOLDER, { recursive: true }).filter((file) => pattern.test(file));
  assert.notDeepEqual(files, [], `no file matches ${pattern}`);
  return files.sort();
}

export function parseToml(input) {
  const program = 'import json, sys, tomllib; json.dump(tomllib.load(sys.stdin.buffer), sys.stdout)';
  return JSON.parse(execFileSync('/usr/bin/python3', ['-c', program], { input }));
}

/** A file's content, with each key of `replacements`, which it must hold, replaced by the value. */
export function readSettings(file, replacements = {}) {
  let text = readFileSync(join(SETTINGS_FOLDER, file), 'utf8');
  for (const [placeholder, value] of Object.entries(replacements)) {
    assert.ok(text.includes(placeholder), `${file} lacks ${placeholder}`);
    text = text.replaceAll(placeholder, () => value);
  }
  return file.endsWith('.toml') ? parseToml(text) : JSON.parse(text);
}

function transportFor(file, replacements, env) {
  const format = FORMATS[file.split('/')[0]];
  const entry = readSettings(file, replacements)[format.key].sandbox;
  assert.equal(entry.type, entry.url ? format.remote : format.local);
  if (!entry.url) {
    const [command, ...args] = [entry.command, entry.args ?? []].flat();
    return new StdioClientTransport({ command, args, env, cwd: env.HOME, stderr: 'pipe' });
  }
  const expand = (text) => text.replace(format.variable, (_, name) => env[name]);
  const headers = Object.entries(entry.headers ?? {}).map(([name, value]) => [name, expand(value)]);
  if (entry.bearer_token_env_var) headers.push(['Authorization', `Bearer ${env[entry.bearer_token_env_var]}`]);
  const requestInit = { headers: Object.fromEntries(headers) };
  return new StreamableHTTPClientTransport(new URL(entry.url), { requestInit });
}

/**
 * Connects the official client, in the environment `env`, and checks that the server offers its tools and
 * reaches its engine. Then runs `work`, if given, with a function that calls a tool.
 */
export async function checkSettings(file, { replacements, env }, work) {
  const transport = transportFor(file, replacements, env);
  let log = '';
  transport.stderr?.setEncoding('utf8').on('data', (text) => (log += text));
  const client = new Client({ name: 'sandbox-mcp-tests', version: '1' });
  const call = async (name, args = {}) => {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: args });
    assert.ok(!isError, content[0].text);
    return structuredContent;
  };
  try {
    await client.connect(transport);
    const names = (await client.listTools()).tools.map(({ name }) => name);
    for (const name of ['create_experiment', 'run_sandbox']) assert.ok(names.includes(name), `${name} in ${names}`);
    assert.equal((await call('check_sandbox_runtime')).backend, 'docker');
    await work?.(call);
  } catch (error) {
    throw Object.assign(error, { serverLog: log });
  } finally {
    await client.close();
  }
}
