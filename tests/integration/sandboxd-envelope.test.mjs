import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { gate } from '../support/experiment.mjs';
import { ACCEPT_BOTH, assertRpcError } from '../support/http-mcp.mjs';
import { httpServerFor, startHttpServer } from '../support/http-server.mjs';
import { bareRequest } from '../support/http-socket.mjs';
import { MB } from '../support/memory.mjs';
import { LEGACY, MODERN, serverFor } from '../support/server.mjs';

const args = ['--profile', 'sandboxd'];
const env = { SANDBOX_IMAGE: 'sandbox-test/busybox', SANDBOX_NETWORK_MODE: 'none', AUTO_BUILD_SANDBOX_IMAGE: 'no' };

const server = await startHttpServer({ args, env });
after(() => server.close());

const run = (shells, identifier = 'chat') => ({
  identifier,
  commands: shells.map((shell) => ({ shell })),
  options: { await_completion: true },
});
const toolCall = (name, toolArguments) => server.compose('tools/call', { name, arguments: toolArguments });

test('initialize echoes the version and the session id, or makes them up', async () => {
  const own = await server.post(server.compose('initialize', { protocolVersion: 'any' }), { 'Mcp-Session-Id': 'mine' });
  assert.equal(own.headers.get('Mcp-Session-Id'), 'mine');
  assert.equal((await own.json()).result.protocolVersion, 'any');
  const bare = await server.post({ id: 1, method: 'initialize' });
  assert.match(bare.headers.get('Mcp-Session-Id'), /^[0-9a-f-]{36}$/);
  assert.equal((await bare.json()).result.protocolVersion, LEGACY);
});

test('headers are never checked, so calls may share a session and an id, and all get JSON', async () => {
  const headers = { Accept: 'text/event-stream', 'Mcp-Session-Id': 'unknown', 'MCP-Protocol-Version': '1999-01-01' };
  const call = (shell) => server.post({ ...toolCall('run_sandbox', run([shell])), id: 1 }, headers);
  const meet = (mine, theirs) => call(`touch /tmp/${mine}; ${gate(theirs)}`);
  for (const response of await Promise.all([meet('a', 'b'), meet('b', 'a')])) {
    assert.equal(response.headers.get('Mcp-Session-Id'), 'unknown');
    assert.equal((await response.json()).result.structuredContent.final.state, 'completed');
  }
});

test('notifications, DELETE and OPTIONS get 204, and a call with no id is made all the same', async () => {
  const unanswered = { ...toolCall('run_sandbox', run(['echo made >/tmp/proof'])), id: null };
  for (const response of [
    await server.post({ jsonrpc: '2.0', method: 'notifications/initialized' }, ACCEPT_BOTH),
    await server.post(unanswered),
    await server.fetch('/mcp', { method: 'DELETE' }),
    await server.fetch('/anywhere', { method: 'OPTIONS' }),
  ]) {
    assert.deepEqual([response.status, await response.text()], [204, '']);
  }
  assert.equal((await server.call('run_sandbox', run(['cat /tmp/proof']))).final.commands[0].stdout, 'made\n');
});

test('a GET describes the endpoint, with an example that works', async () => {
  const { message, mcp_path, examples } = await (await server.fetch('/mcp')).json();
  assertFields({ message, mcp_path }, { message: /POST/, mcp_path: '/mcp' });
  const { tools } = (await (await server.post(examples.tools_list.body)).json()).result;
  assert.deepEqual(tools.map(({ name }) => name).sort(), ['delete_sandbox', 'restart_sandbox', 'run_sandbox']);
});

test('each kind of failure is a JSON-RPC error with its name, under status 200', async () => {
  for (const [message, code, name, data] of [
    ['{', -32700, 'parse_error'],
    [server.compose('nothing'), -32601, 'method_not_found', { method: 'nothing' }],
    [toolCall('run_sandbox', { identifier: 'chat', commands: 7 }), -32602, 'invalid_arguments', { error: /commands/ }],
    [toolCall('run_sandbox', run(['true'], 'no spaces')), -32000, 'run_failed', { error: /identifier/ }],
  ]) {
    const error = await assertRpcError(server.post(message), 200, code);
    assert.equal(error.message, name);
    assertFields(error.data, data ?? {});
  }
});

test('a missing engine has a code of its own', async (t) => {
  const nowhere = `unix://${join(server.installation.root, 'no-engine.sock')}`;
  const lost = await httpServerFor(t, { args, env: { ...env, SANDBOX_MCP_DOCKER_HOST: nowhere } });
  const error = await assertRpcError(lost.post(toolCall('run_sandbox', run(['true']))), 200, -32001);
  assertFields({ ...error, ...error.data }, { message: 'BACKEND_UNAVAILABLE', error: /no-engine\.sock/ });
});

test('a body may reach 2 MiB, and a response has no limit', async () => {
  const padded = (bytes) => JSON.stringify(server.compose('ping')).padEnd(bytes);
  assert.deepEqual((await (await server.post(padded(2 * MB))).json()).result, {});
  const { status, text } = await bareRequest(server, 'POST /mcp', {}, padded(2 * MB + 1));
  assert.equal(status, 200);
  assert.match(text, /"parse_error".*larger than 2MB/);

  const { final } = await server.call('run_sandbox', run(Array(5).fill(`head -c ${MB} /dev/zero | tr '\\0' x`)));
  assert.deepEqual(final.commands.map(({ stdout }) => stdout.length), Array(5).fill(MB));
});

for (const [revision, transport] of [[MODERN, 'http'], [LEGACY, 'http'], [LEGACY, 'stdio']]) {
  test(`the official client on ${revision} over ${transport} runs a command, and gets errors by name`, async (t) => {
    const { installation } = server;
    const other = await serverFor(t, { revision, transport, env, installation, args: [...args, '--transport', transport] });
    assert.equal((await other.call('run_sandbox', run(['echo hello']))).final.commands[0].stdout, 'hello\n');
    await assert.rejects(other.call('run_sandbox', run(['true'], 'no spaces')), { code: -32000, message: /run_failed/ });
    await assert.rejects(other.call('nothing'), { code: -32601 });
  });
}
