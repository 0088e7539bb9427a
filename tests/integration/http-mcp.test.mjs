import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { eventually } from '../support/eventually.mjs';
import { Experiment, gate } from '../support/experiment.mjs';
import { ACCEPT_BOTH, assertRpcError, MessageStream, modern, openSession } from '../support/http-mcp.mjs';
import { startHttpServer } from '../support/http-server.mjs';
import { BareConnection, head } from '../support/http-socket.mjs';
import { LEGACY_REVISIONS, metaKey } from '../support/raw-server.mjs';
import { LEGACY, MODERN, serverFor } from '../support/server.mjs';

const server = await startHttpServer();
after(() => server.close());
const experiment = new Experiment(server, await server.call('create_experiment'));

const ping = () => server.compose('ping');
const execute = (command, _meta) => ({
  name: 'execute_experiment',
  arguments: { experiment_id: experiment.id, command },
  _meta,
});
const cancel = ({ id }, headers) =>
  server.post({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } }, headers);
const jobOf = async (command) => (await experiment.resource('logs')).jobs.find((job) => job.command === command);
const untilJob = (command, status) =>
  eventually(`the job is ${status}`, async () => (await jobOf(command))?.status === status);

for (const revision of LEGACY_REVISIONS.slice(0, -1)) {
  test(`the official client is served on ${revision}`, async (t) => {
    const other = await serverFor(t, { revision, transport: 'http' });
    assert.deepEqual(await other.read('sandbox://experiments'), { experiments: [] });
  });
}

test('a plain POST is answered with JSON, whatever type it claims, and with no session', async () => {
  const body = JSON.stringify(ping()).padEnd(20_000);
  for (const headers of [
    { Accept: '*/*', 'Content-Type': 'application/x-www-form-urlencoded' },
    { Accept: 'application/json', 'Content-Type': 'multipart/form-data; boundary=x' },
    { Accept: 'text/html, image/gif, *; q=.2, */*; q=.2' },
    { ...ACCEPT_BOTH, Range: 'bytes=0-3' },
  ]) {
    const response = await server.post(body, headers);
    assert.equal(response.status, 200, JSON.stringify(headers));
    assert.equal(response.headers.get('Content-Type'), 'application/json');
    assert.equal(response.headers.get('Mcp-Session-Id'), null);
    assert.deepEqual((await response.json()).result, {});
  }
});

test('a client that takes only events gets its answer as one', async () => {
  const stream = new MessageStream(await server.post(ping(), { Accept: 'text/event-stream', Range: 'bytes=0-3' }));
  await stream.untilEnded();
  assert.deepEqual(stream.messages[0].result, {});
});

test('a stream to an HTTP/1.0 proxy has no chunks', async () => {
  const body = JSON.stringify(ping());
  const request = head('POST /mcp', { Accept: 'text/event-stream', 'Content-Length': body.length });
  const connection = new BareConnection(server).write(request.replace('HTTP/1.1', 'HTTP/1.0') + body);
  await connection.untilClosed();
  assert.match(connection.received, /\r\n\r\nevent: message\ndata: \{.*\}\n\n$/);
});

test("a notification, and a client's response, get an empty 202", async () => {
  for (const message of [{ method: 'notifications/initialized' }, { id: 1, result: {} }]) {
    const response = await server.post({ jsonrpc: '2.0', ...message }, ACCEPT_BOTH);
    assert.deepEqual([response.status, await response.text()], [202, '']);
  }
});

test("a malformed message is a 400, and a legacy method's error a 200", async () => {
  await assertRpcError(server.post('{"id":'), 400, -32700);
  await assertRpcError(server.post(''), 400, -32700);
  await assertRpcError(server.post('7'), 400, -32600);
  await assertRpcError(server.post({ id: 1, method: 'ping' }), 400, -32600);
  await assertRpcError(server.post('['.repeat(1000)), 400, -32600);
  await assertRpcError(server.post(ping(), { 'MCP-Protocol-Version': '1999-01-01' }), 400, -32022);
  await assertRpcError(server.post(server.compose('nothing')), 200, -32601);
  await assertRpcError(server.post(server.compose('resources/read', { uri: 'sandbox://runs/none' })), 200, -32002);
});

test('the headers of a modern request must say what its body says', async () => {
  const uri = 'sandbox://experiments';
  const read = (headers, params = { uri }) => server.post(...modern(server, 'resources/read', params, headers));
  for (const [name, wrong] of [['MCP-Protocol-Version', LEGACY], ['Mcp-Method', 'ping'], ['Mcp-Name', `${uri}/x`]]) {
    for (const value of [wrong, undefined]) {
      assert.match((await assertRpcError(read({ [name]: value }), 400, -32020)).message, new RegExp(name));
    }
  }
  await assertRpcError(read({ 'Mcp-Name': '=?base64?!?=' }), 400, -32020);
  await assertRpcError(read({ 'Mcp-Name': 'sandbox://%65xperiments' }), 400, -32020);
  const served = await read({ 'Mcp-Name': `=?base64?${btoa(uri)}?=`, 'Mcp-Session-Id': 'ignored' });
  assert.equal((await served.json()).result.resultType, 'complete');
  await assertRpcError(read({}, { uri: 'sandbox://no%20such' }), 200, -32602);
});

test('each failure of a modern request has its status', async () => {
  const future = '2099-01-01';
  const params = { _meta: { [metaKey('protocolVersion')]: future } };
  const headers = { 'MCP-Protocol-Version': future };
  await assertRpcError(server.post(...modern(server, 'tools/list', params, headers)), 400, -32022);
  await assertRpcError(server.post(server.compose('tools/list'), modern(server, 'tools/list')[1]), 400, -32602);
  await assertRpcError(server.post(...modern(server, 'ping')), 404, -32601);
  await assertRpcError(server.post(...modern(server, 'tools/call', { name: 'nothing' })), 200, -32602);
});

test('a session lasts from initialize to DELETE, which ends its calls and its stream', async () => {
  const headers = await openSession(server);
  const stream = new MessageStream(await server.fetch(server.url, { headers }));
  const command = gate('deleted');
  const call = server.post(server.compose('tools/call', execute(command)), headers);
  await untilJob(command, 'RUNNING');

  assert.equal((await server.fetch(server.url, { method: 'DELETE', headers })).status, 204);

  await Promise.all([stream.untilEnded(), untilJob(command, 'CANCELLED')]);
  assert.doesNotMatch(await (await call).text(), /result/);
  assert.match((await assertRpcError(server.post(ping(), headers), 404, -32600)).message, /initialize/);
  for (const method of ['GET', 'DELETE']) assert.equal((await server.fetch(server.url, { method, headers })).status, 404);
  assert.equal((await server.fetch(server.url, { method: 'DELETE' })).status, 400);
});

test('a failed initialize opens no session', async () => {
  const response = await server.post(server.compose('initialize', {}));
  assert.equal(response.headers.get('Mcp-Session-Id'), null);
  await assertRpcError(response, 200, -32602);
});

test("a session's stream opens with a comment, is not to be buffered, and gives way to a newer one", async () => {
  const headers = await openSession(server);
  const response = await server.fetch(server.url, { headers });
  assert.equal(response.headers.get('X-Accel-Buffering'), 'no');
  const first = new MessageStream(response);
  await eventually('it is kept alive', () => first.text.startsWith(': '));
  const second = new MessageStream(await server.fetch(server.url, { headers }));
  await first.untilEnded();
  await second.leave();
  await assertRpcError(server.fetch(server.url, { headers: { ...headers, Accept: 'application/json' } }), 406, -32600);
});

test('batches are served on 2025-03-26, which is also what no version means, and on no other', async () => {
  const notification = { jsonrpc: '2.0', method: 'notifications/initialized' };
  for (const headers of [{}, await openSession(server, '2025-03-26')]) {
    const requests = [server.compose('tools/call', execute('echo batched')), ping(), modern(server, 'tools/list')[0]];
    const answers = await (await server.post([...requests, notification], headers)).json();
    const [call, pong, misplaced] = requests.map(({ id }) => answers.find((answer) => answer.id === id));
    assert.equal(answers.length, 3);
    assert.deepEqual([call.result.structuredContent.stdout, pong.result], ['batched\n', {}]);
    assert.equal(misplaced.error.code, -32600);
    assert.equal((await server.post([notification], headers)).status, 202);
  }
  await assertRpcError(server.post([ping()], await openSession(server)), 400, -32600);
  await assertRpcError(server.post([ping()], { 'MCP-Protocol-Version': MODERN }), 400, -32600);
});

test('progress comes on the stream of the request that asked for it, and its answer ends that', async () => {
  const params = execute(gate('progress'), { progressToken: 'mine' });
  const plain = server.post(server.compose('tools/call', params));
  const responses = await Promise.all([
    server.post(...modern(server, 'tools/call', params)),
    server.post(server.compose('tools/call', params), await openSession(server)),
  ]);
  const streams = responses.map((response) => new MessageStream(response));
  await Promise.all(streams.map((stream) => stream.untilMessages(2)));
  await experiment.open('progress');
  for (const stream of streams) {
    await stream.untilEnded();
    assert.equal(stream.messages.at(-1).result.structuredContent.exit_code, 0);
    const reports = stream.messages.slice(0, -1).map((one) => [one.params.progressToken, one.params.progress]);
    assert.deepEqual(reports, reports.map((_, index) => ['mine', index + 1]));
  }
  assert.equal((await (await plain).json()).result.structuredContent.exit_code, 0);
});

test('leaving cancels a modern call, streamed or not, and never a legacy one', async () => {
  const [streamed, waiting, inSession, plain] = ['streamed', 'waiting', 'in-session', 'plain'].map(gate);
  const leaving = new AbortController();
  const post = (message, headers) => server.post(message, headers, { signal: leaving.signal }).catch(() => {});
  post(server.compose('tools/call', execute(inSession)), await openSession(server));
  post(server.compose('tools/call', execute(plain)));
  post(...modern(server, 'tools/call', execute(waiting)));
  const response = await post(...modern(server, 'tools/call', execute(streamed, { progressToken: 1 })));
  assert.equal(response.headers.get('Content-Type'), 'text/event-stream');
  for (const command of [streamed, waiting, inSession, plain]) await untilJob(command, 'RUNNING');

  leaving.abort();

  for (const command of [streamed, waiting]) await untilJob(command, 'CANCELLED');
  await Promise.all(['in-session', 'plain'].map((name) => experiment.open(name)));
  for (const command of [inSession, plain]) await untilJob(command, 'COMPLETED');
});

test("a cancellation reaches its own session's call, and no other of the same id", async () => {
  const [mine, theirs] = [await openSession(server), await openSession(server)];
  const commands = ['mine', 'theirs', 'nobodys'].map(gate);
  const requests = commands.map((command) => ({ ...server.compose('tools/call', execute(command)), id: 'same' }));
  const calls = [mine, theirs, {}].map((headers, index) => server.post(requests[index], headers));
  for (const command of commands) await untilJob(command, 'RUNNING');
  await assertRpcError(server.post(requests[0], mine), 400, -32600);

  for (const headers of [{}, mine]) assert.equal((await cancel(requests[0], headers)).status, 202);

  await untilJob(commands[0], 'CANCELLED');
  assert.doesNotMatch(await (await calls[0]).text(), /result|error/);
  await Promise.all(['theirs', 'nobodys'].map((name) => experiment.open(name)));
  for (const call of calls.slice(1)) assert.match(await (await call).text(), /"exit_code":0/);
});
