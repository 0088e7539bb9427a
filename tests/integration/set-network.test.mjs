import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode, assertFields, assertWarns } from '../support/assertions.mjs';
import { stopContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { originFor, serverAllowing } from '../support/origins.mjs';

const CURL = 'curl --silent --show-error --fail';
const python = { base_image: 'sandbox-test/python' };

test('a live sandbox moves among the modes, which a restart and a fork keep', async (t) => {
  const origin = await originFor(t);
  const server = await serverAllowing(t, [origin.host]);
  const experiment = await server.createExperiment(python);
  const reach = (one) =>
    one.output(`for how in -G -XPOST; do ${CURL} $how ${origin.url} 2>/dev/null || printf no; printf ' '; done`);
  assertFields(await experiment.run(`${CURL} ${origin.url}`), { hint: /no network.*set_network/ });

  assertFields(await experiment.call('set_network', { allowed_hosts: [origin.host] }), { network_mode: 'allowlist' });
  assert.equal(await reach(experiment), 'hello hello ');
  assertFields(await experiment.call('set_network', { network_mode: 'downloads' }), {
    allowed_hosts: [],
    registries: [origin.host],
    warnings: [],
  });
  assert.equal(await reach(experiment), 'hello no ');

  await server.stop();
  const next = await server.startAnother();
  const resumed = experiment.via(next);
  await stopContainer(await resumed.containerId());
  assert.equal(await reach(resumed), 'hello no ');
  const [online] = await resumed.fork('online');
  await resumed.call('set_network', { network_mode: 'none' });
  const [offline] = await resumed.fork('offline');
  assert.deepEqual(await Promise.all([online, resumed, offline].map(reach)), ['hello no ', 'no no ', 'no no ']);
  assertFields(await resumed.record(), { network_mode: 'none' });
  for (const one of [resumed, offline]) assert.equal(await one.output('echo $https_proxy'), '\n');
});

test('connections that are no longer allowed close, whichever server carries them, and others stay', async (t) => {
  const endless = (request, response) => response.write('more');
  const [kept, cut] = await Promise.all([originFor(t, endless), originFor(t, endless)]);
  const server = await serverAllowing(t, [kept.host, cut.host]);
  const experiment = await server.createExperiment({ ...python, network_mode: 'allowlist' });
  const fetchFrom = async (origin) => {
    origin.seen.length = 0;
    const job = await experiment.start(`${CURL} ${origin.url}`);
    await eventually('it is connected', () => origin.seen.length > 0);
    return { job, socket: origin.seen[0].socket };
  };
  const untilCut = async ({ job, socket }) => {
    await server.untilJob(job, 'COMPLETED');
    assert.notEqual((await server.call('get_job_result', { job_id: job })).exit_code, 0);
    await eventually('the origin sees it close', () => socket.destroyed);
  };
  const [staying, going] = [await fetchFrom(kept), await fetchFrom(cut)];
  await experiment.call('set_network', { allowed_hosts: [kept.host] });
  await untilCut(going);
  assert.equal(staying.socket.destroyed, false);

  await experiment.call('set_network', { network_mode: 'downloads' });
  await untilCut(staying);

  const download = await fetchFrom(kept);
  await experiment.via(await server.startAnother()).call('set_network', { network_mode: 'none' });
  await untilCut(download);
});

test("the operator's policy holds, and a refusal changes nothing", async (t) => {
  const env = { SANDBOX_MCP_ALLOWED_NETWORK_MODES: 'none,allowlist,restricted' };
  const server = await serverAllowing(t, ['origin.test'], { env });
  const experiment = await server.createExperiment();
  assertCode(await experiment.refusal('set_network', { network_mode: 'downloads' }), 'POLICY_VIOLATION');
  assertCode(await experiment.refusal('set_network', { allowed_hosts: ['other.test'] }), 'POLICY_VIOLATION');
  assertCode(await experiment.refusal('set_network', {}), 'INVALID_ARGUMENT');
  assert.match((await experiment.refusal('set_network', { network_mode: 'restricted' })).message, /from_snapshot/);
  assertFields(await experiment.record(), { network_mode: 'none' });
  await experiment.call('destroy_experiment');
  assertCode(await experiment.refusal('set_network', { network_mode: 'none' }), 'EXPERIMENT_DESTROYED');
});

test('with no registry known, the downloads mode says how to name one', async (t) => {
  // Or the machine's own settings would count.
  const env = { PIP_CONFIG_FILE: '/dev/null', npm_config_globalconfig: '/dev/null' };
  const experiment = await (await serverAllowing(t, [], { env })).createExperiment();
  assertWarns(await experiment.call('set_network', { network_mode: 'downloads' }), /No package registry.*allowed_hosts/);
  assertFields(await experiment.call('set_network', { allowed_hosts: ['origin.test'] }), {
    network_mode: 'downloads',
    registries: ['origin.test'],
  });
});
