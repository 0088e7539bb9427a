import assert from 'node:assert/strict';
import { test } from 'node:test';
import { LEGACY_REVISIONS } from '../support/raw-server.mjs';
import { MODERN, serverFor } from '../support/server.mjs';

for (const revision of [...LEGACY_REVISIONS, MODERN]) {
  test(`the official client calls a tool and reads a resource on ${revision}`, async (t) => {
    const server = await serverFor(t, { revision });
    const { content } = await server.client.callTool({ name: 'check_sandbox_runtime', arguments: {} });
    assert.equal(JSON.parse(content[0].text).backend, 'docker');
    assert.deepEqual(await server.read('sandbox://experiments'), { experiments: [] });
  });
}
