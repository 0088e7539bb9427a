import assert from 'node:assert/strict';
import { test } from 'node:test';
import { rawServerFor } from '../support/raw-server.mjs';
import { LEGACY, MODERN } from '../support/server.mjs';

const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;
const METHOD_NOT_FOUND = -32601;
const INVALID_PARAMS = -32602;
const MAX_LINE_BYTES = 16 * 1024 * 1024;

async function assertCarriesOn(server) {
  assert.equal((await server.call('check_sandbox_runtime')).backend, 'docker');
}

const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
const pingWith = (fields) => `{"jsonrpc":"2.0","method":"ping",${fields}}`;

for (const [what, line, code] of [
  ['text that is not JSON', 'hello', PARSE_ERROR],
  ['JSON that is cut short', '{"jsonrpc":"2.0","id":7,"meth', PARSE_ERROR],
  ['bytes that are not UTF-8', Buffer.from(pingWith('"id":"\xff\xfe"'), 'latin1'), PARSE_ERROR],
  ['a bare number', '42', INVALID_REQUEST],
  ['another version of JSON-RPC', '{"jsonrpc":"1.0","id":7,"method":"ping"}', INVALID_REQUEST],
  ['a method that is a number', '{"jsonrpc":"2.0","id":7,"method":5}', INVALID_REQUEST],
  ['a null id', pingWith('"id":null'), INVALID_REQUEST],
  ['an id with a fraction', pingWith('"id":1.5'), INVALID_REQUEST],
  ['an id that is a boolean', pingWith('"id":true'), INVALID_REQUEST],
  ['an id that is an object', pingWith('"id":{}'), INVALID_REQUEST],
]) {
  test(`the answer to ${what} is error ${code}, and the server carries on`, async (t) => {
    const server = await rawServerFor(t, { revision: LEGACY });
    assert.equal((await server.exchange(line)).error.code, code);
    await assertCarriesOn(server);
  });
}

test('ids come back as they were sent', async (t) => {
  const server = await rawServerFor(t, { revision: LEGACY });
  for (const id of [0, -1, Number.MAX_SAFE_INTEGER, '', '7', 'é\n"']) {
    assert.deepEqual(await server.exchange(pingWith(`"id":${JSON.stringify(id)}`)), { jsonrpc: '2.0', id, result: {} });
  }
});

test('ordinary nesting is served, and nesting deep enough to overflow a stack is refused', async (t) => {
  const server = await rawServerFor(t, { revision: LEGACY });
  const ping = (depth) => server.exchange(pingWith(`"id":"deep","params":{"_meta":{"x":${nested(depth)}}}`));
  assert.deepEqual((await ping(20)).result, {});
  const { error } = await ping(1_000_000);
  assert.ok([PARSE_ERROR, INVALID_REQUEST].includes(error.code), error.message);
  await assertCarriesOn(server);
});

test('a line of 16 MB is served, and one a byte longer gets a single error', async (t) => {
  const server = await rawServerFor(t, { revision: LEGACY });
  const ping = (bytes) => server.exchange(pingWith('"id":"long"').padStart(bytes));
  assert.deepEqual((await ping(MAX_LINE_BYTES)).result, {});
  const { error } = await ping(MAX_LINE_BYTES + 1);
  assert.ok([PARSE_ERROR, INVALID_REQUEST].includes(error.code), error.message);
  await assertCarriesOn(server);
  assert.equal(server.messages.filter((message) => message.error).length, 1);
});

test('blank lines, unknown notifications and stray responses get no answer', async (t) => {
  const server = await rawServerFor(t);
  server.write('\n\r\n{"jsonrpc":"2.0","id":"stray","result":{}}\n');
  server.notify('notifications/unheard_of');
  server.notify('notifications/cancelled', { requestId: 'never sent' });
  server.notify('notifications/cancelled', {});
  await assertCarriesOn(server);
  await server.end();
  assert.equal(server.lines.length, 1, server.lines.join('\n'));
});

test('a message may arrive in pieces, and end in CRLF', async (t) => {
  const server = await rawServerFor(t, { revision: LEGACY });
  const second = pingWith('"id":"second"');
  server.write(`${pingWith('"id":"first"')}\r\n${second.slice(0, 20)}`);
  assert.deepEqual((await server.response('first')).result, {});
  server.write(`${second.slice(20)}\r\n`);
  assert.deepEqual((await server.response('second')).result, {});
});

for (const [revision, unknownResource] of [
  [LEGACY, -32002],
  [MODERN, INVALID_PARAMS],
]) {
  test(`unknown methods, tools and resources get the codes of ${revision}`, async (t) => {
    const server = await rawServerFor(t, { revision });
    for (const [method, params, code] of [
      ['no/such/method', {}, METHOD_NOT_FOUND],
      ['tools/call', { name: 'no_such_tool' }, INVALID_PARAMS],
      ['tools/call', {}, INVALID_PARAMS],
      ['tools/call', { name: 5 }, INVALID_PARAMS],
      ['resources/read', {}, INVALID_PARAMS],
      ['resources/read', { uri: 'sandbox://nothing' }, unknownResource],
      ['resources/read', { uri: 'sandbox://experiments/exp_000000000000' }, unknownResource],
      ['resources/read', { uri: 'sandbox://experiments/exp_000000000000/logs' }, unknownResource],
      ['resources/read', { uri: 'sandbox://actors/nobody' }, unknownResource],
    ]) {
      const answer = await server.request(method, params);
      assert.equal(answer.error?.code, code, JSON.stringify({ method, params, answer }));
    }
    await assertCarriesOn(server);
  });
}
