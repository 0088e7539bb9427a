// What a sandbox in the network mode `restricted` reaches, on an engine with a small world of its own.
import assert from 'node:assert/strict';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { assertFields, assertWarns } from '../support/assertions.mjs';
import { engineRequest, execInContainer, stopContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { useOwnEngine } from '../support/own-engine.mjs';
import { answer, engineProxyFor } from '../support/proxy.mjs';
import { serverFor } from '../support/server.mjs';
import { spareOf } from '../support/spares.mjs';
import { HOSTS_PUBLIC, PRIVATE, PRIVATE_V6, PUBLIC, PUBLIC_V6, RESOLVER, surround } from '../support/surroundings.mjs';

const { inside } = await useOwnEngine([`--dns=${RESOLVER}`]);
const world = await surround(inside);

const RESTRICTED = { network_mode: 'restricted' };
const endpointOf = async (experiment) => Object.values((await experiment.container()).NetworkSettings.Networks)[0];

async function outcome(experiment, host) {
  const { stdout, stderr } = await experiment.run(`wget -qO- http://${host}/`);
  return /Connection refused/.test(stderr) ? 'refused' : stdout + stderr;
}

async function assertReach(experiment, inner) {
  const expected = { [PUBLIC]: 'served', [PRIVATE]: inner, [HOSTS_PUBLIC]: inner };
  const actual = {};
  for (const host of Object.keys(expected)) actual[host] = await outcome(experiment, host);
  assert.deepEqual(actual, expected);
  assert.equal(await outcome(experiment, (await endpointOf(experiment)).Gateway), inner);
}

const assertFenced = (experiment) => assertReach(experiment, 'refused');

/** An engine on which `change` may alter each request for a container that joins a sandbox's network. */
function fencerProxyFor(t, change) {
  const create = async (request, response) => {
    const config = await json(request);
    if (config.HostConfig.NetworkMode.startsWith('container:')) change(config);
    answer(response, 201, await engineRequest('POST', '/containers/create', config));
  };
  return engineProxyFor(t, { routes: { 'POST /containers/create': create } });
}

test('`enabled` reaches the host and the local network', async (t) => {
  await assertReach(await (await serverFor(t)).createExperiment({ network_mode: 'enabled' }), 'served');
});

test('`restricted` reaches public addresses only, from its first command on, and answers the host', async (t) => {
  const server = await serverFor(t);
  const setup_commands = [`wget -O- http://${PRIVATE}/ >first 2>&1 || true`];
  const experiment = await server.createExperiment({ ...RESTRICTED, setup_commands });

  assertFields(experiment.created, { warnings: [] });
  assert.match(await experiment.readFile('first'), /Connection refused/);
  await assertFenced(experiment);
  assert.equal(await outcome(experiment, 'origin.test'), 'served');
  assert.equal(await outcome(experiment, RESOLVER), 'refused');
  assert.equal((await server.installation.containers()).length, 1);

  await world.linkByIpv6((await experiment.container()).State.Pid);
  assert.equal(await outcome(experiment, `[${PUBLIC_V6}]`), 'served');
  assert.equal(await outcome(experiment, `[${PRIVATE_V6}]`), 'refused');
  assert.equal(await outcome(experiment, `[::ffff:${PRIVATE}]`), 'refused');

  await experiment.output('echo inner >index.html; httpd -p 8080');
  await eventually('it serves', async () => (await outcome(experiment, 'localhost:8080')) === 'inner\n');
  assert.equal(await world.fetchFromHost(`http://${(await endpointOf(experiment)).IPAddress}:8080/`), 'inner\n');
});

test('each start is fenced once, whoever made it, and by a container that has NET_ADMIN alone', async (t) => {
  const fencers = [];
  const { env } = await fencerProxyFor(t, (config) => fencers.push(config));
  const server = await serverFor(t, { env });
  const experiment = await server.createExperiment(RESTRICTED);
  const id = await experiment.containerId();
  assertFields(fencers[0].HostConfig, { CapAdd: ['NET_ADMIN'], CapDrop: ['ALL'], Mounts: [] });

  await assertFenced(experiment.via(await server.startAnother({ env })));
  assert.equal(fencers.length, 1);

  await stopContainer(id);
  await assertFenced(experiment);
  assert.equal(fencers.length, 2);

  await engineRequest('POST', `/containers/${id}/restart`);
  await assertFenced(experiment);
  assert.equal(fencers.length, 3);
});

test("a sandbox's own list of resolvers opens nothing", async (t) => {
  const experiment = await (await serverFor(t)).createExperiment(RESTRICTED);
  await experiment.output(`echo nameserver ${PRIVATE} >/etc/resolv.conf`);
  await stopContainer(await experiment.containerId());

  assert.equal(await experiment.output('cat /etc/resolv.conf'), `nameserver ${PRIVATE}\n`);
  assert.match(await outcome(experiment, 'origin.test'), /bad address/);
  await experiment.output(`echo nameserver ${RESOLVER} >/etc/resolv.conf`);
  assert.equal(await outcome(experiment, 'origin.test'), 'served');
});

test('spares and forks are fenced', async (t) => {
  const server = await serverFor(t, { env: { SANDBOX_MCP_WARM_SANDBOXES: '1' } });
  await server.createExperiment(RESTRICTED);
  const spare = await spareOf(server);
  const warm = await server.createExperiment(RESTRICTED);
  assert.equal(await warm.containerId(), spare.Id);

  await assertFenced(warm);
  await assertFenced((await warm.fork('copy'))[0]);
});

test('after a server died before the fence stood, the next one sets it up and sweeps what was left', async (t) => {
  let isStalling = false;
  let isStalled = false;
  const stall = (request, response, pass) => (isStalling ? (isStalled = true) : pass());
  const { env } = await engineProxyFor(t, { routes: { 'POST /containers/ID/wait': stall } });
  const first = await serverFor(t, { env });
  const experiment = await first.createExperiment(RESTRICTED);
  const id = await experiment.containerId();
  await stopContainer(id);
  isStalling = true;
  const call = experiment.call('read_sandbox_file', { path: 'any' }).catch(() => {});
  await eventually('the server waits for a fencer', () => isStalled);
  await first.kill();
  await call;
  isStalling = false;
  assert.equal((await first.installation.containers()).length, 2);
  assert.equal((await execInContainer(id, ['wget', '-qO-', `http://${PRIVATE}/`])).stdout, 'served');

  const second = await first.startAnother({ env });
  await second.untilSwept();

  await assertFenced(experiment.via(second));
  assert.equal((await first.installation.containers()).length, 1);
});

test('where the kernel takes no rules, nothing runs, and the error names the other modes', async (t) => {
  let isBroken = false;
  const { env } = await fencerProxyFor(t, ({ HostConfig }) => isBroken && (HostConfig.CapAdd = []));
  const server = await serverFor(t, { env });
  const earlier = await server.createExperiment(RESTRICTED);
  await stopContainer(await earlier.containerId());
  isBroken = true;
  const refused = { code: 'UNSUPPORTED', text: /nftables took no rules.*'allowlist'.*'enabled'/ };

  assertFields(await server.refusal('create_experiment', RESTRICTED), refused);
  assertFields(await earlier.refusal('execute_experiment', { command: 'true' }), refused);

  await earlier.call('destroy_experiment');
  assert.deepEqual(await server.installation.containers(), []);
  assert.deepEqual(await server.installation.networks(), []);
});

test("a sandbox that does not share the fencer's network stack is refused", async (t) => {
  const server = await serverFor(t, await fencerProxyFor(t, ({ HostConfig }) => (HostConfig.NetworkMode = 'none')));
  const refusal = await server.refusal('create_experiment', RESTRICTED);
  assertFields(refusal, { code: 'UNSUPPORTED', text: /network stack of its own/ });
});

test('a capability that gets past the fence is named in a warning', async (t) => {
  const SANDBOX_MCP_SANDBOX_CAPABILITIES = 'CHOWN,DAC_OVERRIDE,FOWNER,SETUID,SETGID,KILL,net_raw';
  const server = await serverFor(t, { env: { SANDBOX_MCP_SANDBOX_CAPABILITIES } });
  assertWarns((await server.createExperiment(RESTRICTED)).created, /NET_RAW.*'restricted'/);
});
