import assert from 'node:assert/strict';
import { test } from 'node:test';
import { engineRequest } from '../support/engine.mjs';
import { listenerFor } from '../support/listener.mjs';
import { serverFor } from '../support/server.mjs';

test('a missing image is pulled with progress, and only the first time', async (t) => {
  const registry = await listenerFor(t, '127.0.0.1');
  const server = await serverFor(t, { env: { SANDBOX_MCP_ALLOWED_IMAGE_PREFIXES: registry } });
  const base_image = `${registry}/empty`;
  t.after(() => engineRequest('DELETE', `/images/${base_image}`));
  const reportsPull = async () => {
    const messages = [];
    const onprogress = ({ message }) => messages.push(message);
    assert.equal((await server.call('create_experiment', { base_image }, { onprogress })).status, 'READY');
    return messages.some((message) => message.startsWith(`Pulling ${base_image}`));
  };

  assert.equal(await reportsPull(), true);
  assert.equal(await reportsPull(), false);
});
