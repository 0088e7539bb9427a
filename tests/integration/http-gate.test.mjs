import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { eventually } from '../support/eventually.mjs';
import { httpServerFor, startHttpServer } from '../support/http-server.mjs';
import { bareRequest } from '../support/http-socket.mjs';
import { serverFor } from '../support/server.mjs';

// The percent sign must not be taken for an escape.
const TOKEN = 'open%41sesame';
const FRIEND = 'https://friend.example';
const PING = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' });

const open = await startHttpServer();
const guarded = await startHttpServer({
  env: {
    SANDBOX_MCP_AUTH_TOKEN: TOKEN,
    SANDBOX_MCP_CORS_ALLOW_ORIGINS: FRIEND,
    SANDBOX_MCP_LOG_HTTP_REQUESTS: 'true',
    SANDBOX_MCP_LOG_MCP_REQUESTS: 'true',
  },
});
after(() => Promise.all([open.close(), guarded.close()]));

const ping = (server, headers) => bareRequest(server, 'POST /mcp', headers, PING);

test('it listens on loopback, and logs the port that it got', () => {
  assert.match(open.url, /^http:\/\/127\.0\.0\.1:[1-9]\d*\/mcp$/);
});

test('every path but /healthz asks for the token', async () => {
  for (const line of ['POST /mcp', 'GET /mcp', 'DELETE /mcp', 'GET /metrics', 'GET /artifacts/a/latest/', 'GET /x']) {
    const { status, text } = await bareRequest(guarded, line);
    assert.equal(status, 401, line);
    assert.match(text, /^WWW-Authenticate: Bearer /m);
    assert.match(text, /SANDBOX_MCP_AUTH_TOKEN/);
  }
  assert.equal((await bareRequest(guarded, 'GET /healthz')).status, 200);
  assert.equal((await bareRequest(guarded, 'GET /healthz/../metrics')).status, 401);
});

test('only the whole token passes, and only as a bearer header', async () => {
  for (const Authorization of ['Bearer', `Bearer ${TOKEN}x`, 'Bearer openAsesame', `Basic ${TOKEN}`, TOKEN]) {
    assert.equal((await ping(guarded, { Authorization })).status, 401, Authorization);
  }
  const query = `access_token=${encodeURIComponent(TOKEN)}`;
  assert.equal((await bareRequest(guarded, `POST /mcp?${query}`, {}, PING)).status, 401);
  assert.equal((await ping(guarded, { authorization: `bearer ${TOKEN}` })).status, 200);
});

test('requests are logged when asked for, without the token or the query', async () => {
  await guarded.fetch('/logged?secret=hidden');
  await eventually('the request is logged', () => /"http_request".*"path":"\/logged","status":404/.test(guarded.log));
  assert.match(guarded.log, /"mcp_request","method":"ping"/);
  assert.doesNotMatch(guarded.log, /sesame|hidden/);
  assert.doesNotMatch(open.log, /http_request|mcp_request/);
});

test('the official client gets in with the token, at the path that was chosen', async (t) => {
  const env = { SANDBOX_MCP_AUTH_TOKEN: TOKEN };
  const server = await serverFor(t, { transport: 'http', env, args: ['--path', '/tools/v1'] });
  assert.match(server.http.url, /\/tools\/v1$/);
  assert.deepEqual(await server.read('sandbox://experiments'), { experiments: [] });
  assert.match((await (await server.http.fetch('/mcp')).json()).error, /\/tools\/v1/);
});

test('without a token, a Host must be an address or localhost, and the refusal names the variable', async () => {
  for (const Host of ['localhost', 'LOCALHOST:9', '127.0.0.1:9', '[::1]:9', '192.0.2.1']) {
    assert.equal((await ping(open, { Host })).status, 200, Host);
  }
  for (const Host of ['rebound.example', 'localhost.rebound.example', '127.0.0.1.rebound.example:9', 'localhost:x']) {
    const { status, text } = await ping(open, { Host });
    assert.equal(status, 403, Host);
    assert.match(text, /SANDBOX_MCP_ALLOWED_HOST_HEADERS/);
  }
  assert.equal((await bareRequest(open, 'GET /healthz', { Host: 'service.example' })).status, 200);
});

test('with a token any Host passes, unless the operator listed some', async (t) => {
  assert.equal((await ping(guarded, { ...guarded.credentials, Host: 'service.example' })).status, 200);
  for (const token of [TOKEN, undefined]) {
    const env = { SANDBOX_MCP_AUTH_TOKEN: token, SANDBOX_MCP_ALLOWED_HOST_HEADERS: 'Service.example,other.example:81' };
    const server = await httpServerFor(t, { env });
    const statusAs = async (Host) => (await ping(server, { ...server.credentials, Host })).status;
    const hosts = ['service.example:8000', 'other.example:81', 'localhost', 'other.example:82', 'rebound.example'];
    assert.deepEqual(await Promise.all(hosts.map(statusAs)), [200, 200, 200, 403, 403]);
  }
});

test("a page of another origin is refused, even with the token, and the server's own is served", async () => {
  for (const server of [open, guarded]) {
    for (const Origin of ['https://stranger.example', 'http://127.0.0.1:1', `${FRIEND}.stranger.example`, 'null']) {
      const response = await server.post(PING, { Origin });
      assert.equal(response.status, 403, Origin);
      assert.equal(response.headers.get('Access-Control-Allow-Origin'), null);
      assert.match((await response.json()).error, /SANDBOX_MCP_CORS_ALLOW_ORIGINS/);
    }
    assert.equal((await server.post(PING, { Origin: server.origin })).status, 200);
  }
});

test('a listed origin gets its preflight without a token, and may read the answers', async () => {
  const { status, headers } = await fetch(guarded.url, { method: 'OPTIONS', headers: { Origin: FRIEND } });
  assert.equal(status, 204);
  assert.equal(headers.get('Access-Control-Allow-Origin'), FRIEND);
  assert.equal(headers.get('Access-Control-Allow-Methods'), 'GET, POST, DELETE, OPTIONS');
  assert.equal(headers.get('Access-Control-Max-Age'), '300');
  for (const name of ['Authorization', 'Content-Type', 'Mcp-Session-Id', 'MCP-Protocol-Version', 'Mcp-Name']) {
    assert.ok(headers.get('Access-Control-Allow-Headers').split(', ').includes(name), name);
  }
  const answer = await guarded.post(PING, { Origin: FRIEND });
  assert.equal(answer.headers.get('Access-Control-Allow-Origin'), FRIEND);
  assert.match(answer.headers.get('Access-Control-Expose-Headers'), /Mcp-Session-Id/);
});

test('each path and method gets its status, and no answer may be sniffed', async () => {
  for (const [line, expected] of [
    ['GET /healthz', 200],
    ['HEAD /healthz', 200],
    ['POST /healthz', 405],
    ['OPTIONS /anywhere', 204],
    ['GET /', 404],
    ['POST /elsewhere', 404],
    ['GET /mcp', 405],
    ['PUT /mcp', 405],
    ['BREW /mcp', 400],
    [`GET /${'a'.repeat(8000)}`, 404],
    [`GET /${'a'.repeat(9000)}`, 414],
  ]) {
    const { status, text } = await bareRequest(open, line);
    assert.equal(status, expected, line);
    assert.match(text, /^X-Content-Type-Options: nosniff/m);
    if (status >= 400) assert.ok(JSON.parse(text.split('\r\n\r\n')[1]).error, text);
  }
});

test('a second server on the port fails and says why, and the first goes on', async () => {
  const args = ['--port', new URL(open.url).port];
  await assert.rejects(startHttpServer({ args }), { code: 1, message: /already in use.*another --port/ });
  assert.deepEqual(await open.result('ping'), {});
});

test('an address beyond loopback needs the token, or the flag', async (t) => {
  const args = ['--host', '0.0.0.0'];
  const refusal = { code: 2, message: /SANDBOX_MCP_AUTH_TOKEN.*--allow-unauthenticated/ };
  await assert.rejects(httpServerFor(t, { isolated: true, args }), refusal);
  for (const options of [{ args, env: { SANDBOX_MCP_AUTH_TOKEN: TOKEN } }, { args: [...args, '--allow-unauthenticated'] }]) {
    assert.match((await httpServerFor(t, { isolated: true, ...options })).url, /^http:\/\/0\.0\.0\.0:/);
  }
});

for (const signal of ['SIGTERM', 'SIGINT']) {
  test(`${signal} ends it, as process 1 too`, async (t) => {
    const plain = await httpServerFor(t);
    await plain.result('ping');
    assert.deepEqual(await plain.kill(signal), { code: 0, signal: null });

    const first = await httpServerFor(t, { isolated: true, args: ['--host', '0.0.0.0', '--allow-unauthenticated'] });
    assert.deepEqual(await first.kill(signal), { code: 0, signal: null });
    assert.match(first.log, /server_stopped/);
  });
}
