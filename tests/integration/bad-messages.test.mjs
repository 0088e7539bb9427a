import assert from 'node:assert/strict';
import { test } from 'node:test';
import { rawServerFor } from '../support/raw-server.mjs';
import { LEGACY } from '../support/server.mjs';

const PARSE_ERROR = -32700;

const pingWith = (fields) => `{"jsonrpc":"2.0","method":"ping",${fields}}`;

test('text that is not JSON gets an error, and the server carries on', async (t) => {
  const server = await rawServerFor(t, { revision: LEGACY });
  assert.equal((await server.exchange('hello')).error.code, PARSE_ERROR);
  assert.equal((await server.call('check_sandbox_runtime')).backend, 'docker');
});

test('a message may arrive in pieces, and end in CRLF', async (t) => {
  const server = await rawServerFor(t, { revision: LEGACY });
  const second = pingWith('"id":"second"');
  server.write(`${pingWith('"id":"first"')}\r\n${second.slice(0, 20)}`);
  assert.deepEqual((await server.response('first')).result, {});
  server.write(`${second.slice(20)}\r\n`);
  assert.deepEqual((await server.response('second')).result, {});
});
