import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode } from '../support/assertions.mjs';
import { serverFor } from '../support/server.mjs';

const OWN_NETWORK = { network_mode: 'restricted' };

async function inFives(items, work) {
  const results = [];
  for (let at = 0; at < items.length; at += 5) results.push(...(await Promise.all(items.slice(at, at + 5).map(work))));
  return results;
}

test('50 sandboxes get networks of their own, and none remains', async (t) => {
  const server = await serverFor(t, { env: { SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS: '50' } });

  const experiments = await inFives(Array.from({ length: 50 }), () => server.createExperiment(OWN_NETWORK));

  const gateways = await inFives(experiments, (experiment) => experiment.output('ip route | grep default'));
  assert.equal(new Set(gateways).size, 50);
  assert.equal((await server.installation.networks()).length, 50);
  await inFives(experiments, (experiment) => experiment.call('destroy_experiment'));
  assert.deepEqual(await server.installation.networks(), []);
});

test('subnets come from the pool, and a pool that is used up is named', async (t) => {
  const server = await serverFor(t, { env: { SANDBOX_MCP_NETWORK_POOL: '10.99.7.0/28' } });
  await Promise.all([server.createExperiment(OWN_NETWORK), server.createExperiment(OWN_NETWORK)]);
  const subnets = (await server.installation.networks()).map(({ IPAM }) => IPAM.Config[0].Subnet);
  assert.deepEqual(subnets.sort(), ['10.99.7.0/29', '10.99.7.8/29']);

  const error = await server.refusal('create_experiment', OWN_NETWORK);

  assertCode(error, 'SANDBOX_STARTUP_FAILED');
  assert.match(error.text, /SANDBOX_MCP_NETWORK_POOL/);
});
