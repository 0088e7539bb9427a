// Every name here is local or on the test's own listener, so that even a broken rule pulls nothing from outside.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode } from '../support/assertions.mjs';
import { listenerFor } from '../support/listener.mjs';
import { serverFor } from '../support/server.mjs';

const allowing = (t, prefixes, env) => serverFor(t, { env: { SANDBOX_MCP_ALLOWED_IMAGE_PREFIXES: prefixes, ...env } });

test('a pull that fails says why, stays listed as FAILED, and holds no slot', async (t) => {
  const registry = await listenerFor(t, '127.0.0.1');
  const server = await allowing(t, `sandbox-test,${registry}`, { SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS: '1' });
  const image = `${registry}/missing:1`;
  assertCode(await server.refusal('create_experiment', { base_image: image }), 'INVALID_IMAGE', { image, reason: /./ });
  assert.deepEqual(
    (await server.call('list_experiments')).result.map(({ status }) => status),
    ['FAILED'],
  );
  await server.createExperiment();
});
