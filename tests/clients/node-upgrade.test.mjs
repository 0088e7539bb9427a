import assert from 'node:assert/strict';
import { test } from 'node:test';
import { LEGACY, MODERN, serverFor } from '../support/server.mjs';
import { walkNodeUpgrade } from './node-walk.mjs';
import { TWO_CALLS, TWO_CALLS_ENV } from './two-calls.mjs';

test("the demo's two calls find Node 20, on which the library passes, before it is moved", async (t) => {
  const server = await serverFor(t, { env: TWO_CALLS_ENV });
  const report = await walkNodeUpgrade(server, ({ title }) => t.diagnostic(title), TWO_CALLS);
  assert.equal(report.objective, 'Upgrade to Node 22');
});

for (const transport of ['stdio', 'http']) {
  for (const revision of [MODERN, LEGACY]) {
    test(`on ${revision} over ${transport}, a client moves the library to Node 22, and not the host's`, async (t) => {
      const server = await serverFor(t, { revision, transport });
      const report = await walkNodeUpgrade(server, ({ title }) => t.diagnostic(title));
      assert.equal(report.objective, 'Upgrade to Node 22');
    });
  }
}
