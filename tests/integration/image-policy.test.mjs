// Every name here is local or on the test's own listener, so that even a broken rule pulls nothing from outside.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode } from '../support/assertions.mjs';
import { listenerFor } from '../support/listener.mjs';
import { serverFor } from '../support/server.mjs';

const allowing = (t, prefixes, env) => serverFor(t, { env: { SANDBOX_MCP_ALLOWED_IMAGE_PREFIXES: prefixes, ...env } });

test('a prefix admits the name itself, with any tag, and no name that merely starts with it', async (t) => {
  const allowed_prefixes = ['sandbox-test/busybox', 'sandbox-test/non', 'sandbox'];
  const server = await allowing(t, allowed_prefixes.join());
  for (const image of ['sandbox-test/nonroot', 'sandbox-test/empty']) {
    assertCode(await server.refusal('create_experiment', { base_image: image }), 'INVALID_IMAGE', {
      image,
      allowed_prefixes,
    });
  }
  assert.deepEqual(await server.installation.containers(), []);
  await server.createExperiment({ base_image: 'sandbox-test/busybox:latest' });
});

test('an allowed name on another registry is not allowed', async (t) => {
  const base_image = `${await listenerFor(t, '127.0.0.1')}/sandbox-test/busybox`;
  const server = await allowing(t, 'sandbox-test,127.0.0.1');
  assertCode(await server.refusal('create_experiment', { base_image }), 'INVALID_IMAGE', {
    allowed_prefixes: ['sandbox-test', '127.0.0.1'],
  });
});

test('ALLOW_ANY_IMAGE lifts the list, but a name must still be well formed', async (t) => {
  const server = await allowing(t, 'other', { SANDBOX_MCP_ALLOW_ANY_IMAGE: 'true' });
  const registry = await listenerFor(t, '127.0.0.1');
  for (const suffix of [' x', ':', ':a:b', '@sha256:abc', '/../empty', '?x=1']) {
    assertCode(await server.refusal('create_experiment', { base_image: `${registry}/name${suffix}` }), 'INVALID_IMAGE');
  }
  assertCode(await server.refusal('create_experiment', { base_image: '' }), 'INVALID_IMAGE');
  assert.deepEqual((await server.call('list_experiments')).result, []);
  await server.createExperiment({ base_image: 'sandbox-test/empty' });
});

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
