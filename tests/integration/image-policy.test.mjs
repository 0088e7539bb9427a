// Every name here is on the test's own listener or has no engine to go to, so that even a broken rule pulls nothing from
// outside.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode } from '../support/assertions.mjs';
import { installationFor } from '../support/installation.mjs';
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

test("by default the usual toolchains' images are allowed, and the retired openjdk is not", async (t) => {
  const server = await allowing(t, undefined, {
    SANDBOX_MCP_DEFAULT_BASE_IMAGE: undefined,
    SANDBOX_MCP_DOCKER_HOST: `unix://${installationFor(t).root}/absent.sock`,
  });
  for (const base_image of [
    'maven:3',
    'gradle:8',
    'mcr.microsoft.com/devcontainers/python:3',
    'ghcr.io/astral-sh/uv:debian',
    'oven/bun:1',
    'mcr.microsoft.com/playwright:v1.48.0',
  ]) {
    assertCode(await server.refusal('create_experiment', { base_image }), 'DOCKER_UNAVAILABLE');
  }
  assertCode(await server.refusal('create_experiment', { base_image: 'openjdk:17' }), 'INVALID_IMAGE');
});
