import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode } from '../support/assertions.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

test('an argument that does not fit is invalid, and is named', async () => {
  const error = await server.refusal('create_experiment', { netwrok_mode: 'none' });
  assertCode(error, 'INVALID_ARGUMENT');
  assert.match(error.text, /netwrok_mode/);
});
