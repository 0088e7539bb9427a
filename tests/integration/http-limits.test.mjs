import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { eventually } from '../support/eventually.mjs';
import { assertRpcError, MessageStream, modern, openSession } from '../support/http-mcp.mjs';
import { httpServerFor, startHttpServer } from '../support/http-server.mjs';
import { BareConnection, bareRequest, head } from '../support/http-socket.mjs';
import { MB, withinMemory } from '../support/memory.mjs';

const PING = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' });
const MAX_BODY = 16 * MB;
const FILLER = ' '.repeat(64 * 1024);
const chunk = (text) => `${text.length.toString(16)}\r\n${text}\r\n`;
const CHUNKED = { 'Transfer-Encoding': 'chunked' };

const server = await startHttpServer();
after(() => server.close());

const connect = (to = server) => new BareConnection(to);
const pingOn = (connection) => connection.write(head('POST /mcp', { 'Content-Length': PING.length }) + PING);

// Peak memory only rises, so the tests that allow the least come first.
for (const [what, start, piece] of [
  ['an endless first line', 'GET /', 'a'.repeat(65536)],
  ['an endless header', 'GET /healthz HTTP/1.1\r\nX: ', 'a'.repeat(65536)],
  ['endless headers', 'GET /healthz HTTP/1.1\r\n', 'X: a\r\n'.repeat(10_000)],
]) {
  test(`${what} from 20 clients is refused in flat memory`, async () => {
    const connections = Array.from({ length: 20 }, () => connect().write(start));
    await withinMemory(server.pid, 12 * MB, () => Promise.all(connections.map((one) => one.flood(piece, 64 * MB))));
    for (const connection of connections) assert.deepEqual(await connection.untilClosed(), [431]);
    assert.match(connections[0].received, /larger than 32KB/);
  });
}

test('headers may be many and long, up to their limits', async () => {
  const many = (count) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`X-${index}`, 'a']));
  assert.equal((await bareRequest(server, 'GET /healthz', { ...many(90), Cookie: 'a'.repeat(30_000) })).status, 200);
  const { status, text } = await bareRequest(server, 'GET /healthz', many(101));
  assert.equal(status, 400);
  assert.match(text, /100 headers/);
});

test('a body that is announced as too large is refused unread, in flat memory', async () => {
  const connection = connect().write(head('POST /mcp', { 'Content-Length': 1024 * MB }));
  await withinMemory(server.pid, 4 * MB, () => connection.write(' '.repeat(64 * MB)).until(/larger than 16MB/));
  assert.deepEqual(await connection.untilClosed(), [413]);
});

test('a client that asks first is told to go on only if its body is wanted', async () => {
  const asking = (length) => connect().write(head('POST /mcp', { 'Content-Length': length, Expect: '100-continue' }));
  assert.deepEqual(await asking(MAX_BODY + 1).untilClosed(), [413]);
  const connection = asking(PING.length);
  await connection.until(/100 Continue/);
  await connection.write(PING).until(/"result"/);
});

test('a chunked body is served, and an endless one is cut off at the limit', async () => {
  const pieces = [PING.slice(0, 9), PING.slice(9), ''].map(chunk).join('');
  await connect().write(head('POST /mcp', CHUNKED) + pieces).until(/"result"/);

  const endless = connect().write(head('POST /mcp', CHUNKED));
  await withinMemory(server.pid, 48 * MB, () => endless.flood(chunk(FILLER), 1024 * MB));
  assert.deepEqual(await endless.untilClosed(), [413]);
});

test('a body may reach the limit', async () => {
  assert.deepEqual((await (await server.post(PING.padEnd(MAX_BODY))).json()).result, {});
});

test('large bodies together are bounded, small ones still pass, and the room comes back', async () => {
  const announce = () => connect().write(head('POST /mcp', { 'Content-Length': MAX_BODY }));
  const connections = Array.from({ length: 24 }, announce);
  const refused = () => connections.filter(({ statuses }) => statuses[0] === 503);
  await withinMemory(server.pid, 128 * MB, async () => {
    await Promise.all(connections.map((one) => one.flood(FILLER, 15 * MB)));
    await eventually('all but four are refused', () => refused().length >= 20);
  });
  assert.match(refused()[0].received, /64MB in all/);
  assert.deepEqual(await server.result('ping'), {});
  for (const { socket } of connections) socket.destroy();
  await eventually('a large one passes again', async () => {
    const connection = connect().write(head('POST /mcp', { 'Content-Length': MAX_BODY }) + PING.padEnd(MAX_BODY));
    await connection.until(/HTTP/);
    return connection.statuses[0] === 200;
  });
});

test('a body that nobody read is never taken for the next request', async () => {
  const hidden = head('GET /healthz');
  const length = { 'Content-Length': hidden.length };
  for (const [line, headers, status] of [
    ['POST /elsewhere', length, 404],
    ['GET /healthz', length, 200],
    ['POST /mcp', { ...length, Origin: 'null' }, 403],
    ['POST /mcp', { ...length, 'Content-Encoding': 'gzip' }, 415],
    ['POST /mcp', { ...length, ...CHUNKED }, 400],
    ['POST /mcp', { 'Transfer-Encoding': 'gzip, chunked' }, 400],
    ['POST /mcp', { 'Content-Length': '-1' }, 400],
    ['POST /mcp', CHUNKED, 400],
  ]) {
    assert.deepEqual(await connect().write(head(line, headers) + hidden).untilClosed(), [status], line);
  }
});

test('a connection serves one request after another, errors and all', async () => {
  const connection = pingOn(connect()).write(head('DELETE /mcp') + head('POST /mcp') + head('GET /nothing'));
  pingOn(connection).write(head('GET /healthz', { Connection: 'close' }));
  assert.deepEqual(await connection.untilClosed(), [200, 400, 400, 404, 200, 200]);
});

test('slow senders are cut off however steadily they send, in flat memory, while calls are served', async (t) => {
  const impatient = await httpServerFor(t, { env: { SANDBOX_MCP_HTTP_READ_TIMEOUT_SECONDS: '1' } });
  await impatient.result('ping');
  await withinMemory(impatient.pid, 32 * MB, async () => {
    const starts = ['POST /mcp HTTP/1.1\r\nX: ', head('POST /mcp', { 'Content-Length': MAX_BODY })];
    const slow = Array.from({ length: 200 }, (_, index) => connect(impatient).write(starts[index % 2]));
    const silent = connect(impatient);
    const drip = setInterval(() => slow.forEach((one) => one.isClosed || one.write(' ')), 100);
    t.after(() => clearInterval(drip));
    assert.equal((await bareRequest(impatient, 'POST /mcp', {}, PING)).status, 200);
    for (const connection of slow) assert.deepEqual(await connection.untilClosed(), [408]);
    assert.deepEqual(await silent.untilClosed(), []);
  });
});

test('a client that stops reading is dropped', async (t) => {
  const env = { SANDBOX_MCP_HTTP_READ_TIMEOUT_SECONDS: '1', SANDBOX_MCP_MAX_CONNECTIONS: '1' };
  const single = await httpServerFor(t, { env });
  const list = JSON.stringify(single.compose('tools/list'));
  const deaf = connect(single).write((head('POST /mcp', { 'Content-Length': list.length }) + list).repeat(1000));
  await new Promise((resolve) => deaf.socket.once('data', () => resolve(deaf.socket.pause())));
  t.after(() => deaf.socket.destroy());
  await eventually('its seat is free', async () => (await bareRequest(single, 'GET /healthz')).status === 200);
});

test('open streams leave room for calls, and make way for another when they end', async (t) => {
  const small = await httpServerFor(t, { env: { SANDBOX_MCP_MAX_CONNECTIONS: '16' } });
  const listen = () => small.post(...modern(small, 'subscriptions/listen', { notifications: {} }));
  const streams = [];
  while (streams.length < 12) streams.push(new MessageStream(await listen()));

  assert.match((await assertRpcError(listen(), 503, -32603)).message, /SANDBOX_MCP_MAX_CONNECTIONS/);
  assert.equal((await small.fetch(small.url, { headers: await openSession(small) })).status, 503);
  const call = await small.post(small.compose('ping'), { Accept: 'text/event-stream' });
  assert.deepEqual((await call.json()).result, {});

  await streams[0].leave();
  await eventually('there is room again', async () => (await listen()).status === 200);
});

test('at the limit on connections, a busy server says so, and an idle connection makes way', async (t) => {
  const small = await httpServerFor(t, { env: { SANDBOX_MCP_MAX_CONNECTIONS: '2' } });
  const asking = head('POST /mcp', { 'Content-Length': PING.length, Expect: '100-continue' });
  const busy = [connect(small).write(asking), connect(small).write(asking)];
  for (const connection of busy) await connection.until(/100 Continue/);
  const { status, text } = await bareRequest(small, 'GET /healthz');
  assert.equal(status, 503);
  assert.match(text, /SANDBOX_MCP_MAX_CONNECTIONS/);

  await busy[0].write(PING).until(/"result"/);
  await eventually('another is served', async () => (await bareRequest(small, 'GET /healthz')).status === 200);
  await busy[0].untilClosed();
  await busy[1].write(PING).until(/"result"/);
});

test('beyond the limit on sessions, the one unused the longest ends, and never one with a stream', async (t) => {
  const small = await httpServerFor(t, { env: { SANDBOX_MCP_MAX_CONNECTIONS: '8' } });
  const sessions = [await openSession(small)];
  const stream = new MessageStream(await small.fetch(small.url, { headers: sessions[0] }));
  while (sessions.length < 33) sessions.push(await openSession(small));
  const statuses = [];
  for (const headers of sessions.slice(0, 3)) statuses.push((await small.post(PING, headers)).status);
  assert.deepEqual(statuses, [200, 404, 200]);
  assert.equal(stream.hasEnded, false);
});
