import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode } from '../support/assertions.mjs';
import { serverFor } from '../support/server.mjs';

const env = { SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS: '2' };

test('experiments are admitted up to the limit, and destroying one frees its slot', async (t) => {
  const server = await serverFor(t, { env });
  const [first, second] = await Promise.all([server.createExperiment(), server.createExperiment()]);
  // FAILED, but its sandbox is still there.
  await second.run('false');

  const error = await server.refusal('create_experiment');
  assertCode(error, 'CAPACITY_EXCEEDED', { live: 2, limit: 2 });
  assert.match(error.text, /destroy_experiment/);

  await first.call('destroy_experiment');
  await server.createExperiment();
});

test('creations that race, through two servers, do not pass the limit', async (t) => {
  const one = await serverFor(t, { env });
  const two = await one.startAnother();
  const outcomes = await Promise.all(
    [one, two, one, two, one, two].map((server) =>
      server.call('create_experiment').then(
        ({ status }) => status,
        ({ code }) => code,
      ),
    ),
  );
  assert.deepEqual(outcomes.sort(), [...Array(4).fill('CAPACITY_EXCEEDED'), 'READY', 'READY']);
  assert.equal((await one.installation.containers()).length, 2);
});
