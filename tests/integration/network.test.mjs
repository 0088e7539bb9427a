import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { engineRequest } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { GREETING, listenerFor } from '../support/listener.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

const create = (network_mode) => server.createExperiment({ network_mode });
const fetchFrom = (experiment, address, args) => experiment.run(`wget -qO- http://${address}/`, args);
const endpointOf = async (experiment) => Object.values((await experiment.container()).NetworkSettings.Networks)[0];

async function serveFrom(experiment) {
  await experiment.output('echo served >index.html; httpd -p 8080');
  await eventually('it serves', async () => (await fetchFrom(experiment, 'localhost:8080')).stdout === 'served\n');
}

test('a listener that the mode `enabled` reaches is out of reach by default, with a hint', async (t) => {
  const [none, enabled] = await Promise.all([undefined, 'enabled'].map(create));
  const address = await listenerFor(t, (await endpointOf(enabled)).Gateway);

  assertFields(await fetchFrom(enabled, address), { exit_code: 0, stdout: GREETING });
  assertFields(await fetchFrom(none, address), {
    exit_code: 1,
    stdout: '',
    stderr: /unreachable/,
    hint: /network_mode/,
  });
});

test('with no network there is no route, and localhost still works', async () => {
  const experiment = await create('none');
  assert.equal(await experiment.output('tail -n +2 /proc/net/route'), '');
  await serveFrom(experiment);
});

test('a restricted sandbox is reached by no other, while those on the default bridge reach each other', async () => {
  const [target, other, open, neighbour] = await Promise.all(
    ['restricted', 'restricted', 'enabled', 'enabled'].map(create),
  );
  await Promise.all([target, open].map(serveFrom));
  const [hidden, exposed] = await Promise.all(
    [target, open].map(async (experiment) => `${(await endpointOf(experiment)).IPAddress}:8080`),
  );

  assert.equal((await fetchFrom(target, hidden)).stdout, 'served\n');
  assert.equal((await fetchFrom(neighbour, exposed)).stdout, 'served\n');
  // Between networks packets are dropped, not refused, so an attempt needs an end of its own.
  const attempts = [
    [other, hidden],
    [neighbour, hidden],
    [other, exposed],
  ].map(([from, to]) => fetchFrom(from, to, { timeout: 2 }));
  for (const attempt of await Promise.all(attempts)) {
    assert.notEqual(attempt.exit_code, 0);
    assert.equal(attempt.stdout, '');
  }
});

test("a restricted sandbox's network is labelled, and goes with it", async () => {
  const experiment = await create('restricted');
  const path = `/networks/${(await endpointOf(experiment)).NetworkID}`;
  const { Name, Labels } = await engineRequest('GET', path);
  assert.match(Name, /^sandbox-mcp-/);
  assertFields(Labels, { 'sandbox-mcp.managed': 'true', 'sandbox-mcp.id': experiment.id });
  await experiment.call('destroy_experiment');
  await assert.rejects(engineRequest('GET', path), { status: 404 });
});

test('the operator can forbid modes', async (t) => {
  const strict = await serverFor(t, { env: { SANDBOX_MCP_ALLOWED_NETWORK_MODES: 'none,restricted' } });
  assertCode(await strict.refusal('create_experiment', { network_mode: 'ENABLED' }), 'POLICY_VIOLATION', {
    field: 'network_mode',
  });
  await strict.createExperiment({ network_mode: 'restricted' });
});
