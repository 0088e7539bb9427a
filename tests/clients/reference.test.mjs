import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { serverFor } from '../support/server.mjs';
import { PAGE, STOCK_SETTINGS, renderReference } from './reference.mjs';

test('docs/tools.md says what the server declares; if not, run ./dev docs', async (t) => {
  assert.equal(await readFile(PAGE, 'utf8'), await renderReference(await serverFor(t, STOCK_SETTINGS)));
});
