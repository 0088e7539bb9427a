import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { engineRequest, removeContainer, startContainer, stopContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { usePodman } from '../support/own-engine.mjs';
import { serverFor } from '../support/server.mjs';
import { imageFor } from '../support/service-image.mjs';
import { describeContract } from './contract.mjs';

await usePodman();

describeContract('Podman');

test("a restricted sandbox's network is kept apart from every other", async (t) => {
  const server = await serverFor(t);
  const experiment = await server.createExperiment({ network_mode: 'restricted' });
  const [{ Name }] = await server.installation.networks();
  assertFields((await engineRequest('GET', `/v4.0.0/libpod/networks/${Name}/json`)).options, { isolate: 'strict' });
  assert.match(await experiment.output('ip route'), /^default via/);
});

test('a restricted sandbox is refused by the host, also after a restart', async (t) => {
  const listener = await startContainer({
    Image: 'sandbox-test/busybox',
    Cmd: ['sh', '-c', 'echo served >/tmp/index.html; httpd -f -p 53 -h /tmp'],
    HostConfig: { NetworkMode: 'host' },
  });
  t.after(() => removeContainer(listener));
  const server = await serverFor(t);
  const enabled = await server.createExperiment({ network_mode: 'enabled' });
  const gateway = /via (\S+)/.exec(await enabled.output('ip route'))[1];
  const fetch = `wget -qO- http://${gateway}:53/`;
  await eventually('it serves', async () => (await enabled.run(fetch)).stdout === 'served\n');

  const restricted = await server.createExperiment({ network_mode: 'restricted' });
  assertFields(await restricted.run(fetch), { exit_code: 1, stderr: /refused/ });
  await restricted.output(`echo nameserver ${gateway} >/etc/resolv.conf`);
  await stopContainer(await restricted.containerId());
  assertFields(await restricted.run(fetch), { exit_code: 1, stderr: /refused/ });
});

test("a fork holds what is in the image's volumes", async (t) => {
  const server = await serverFor(t);
  const base_image = await imageFor(t, { Cmd: ['sh'], Env: ['COLOUR=red'], Volumes: { '/data': {}, '/empty': {} } });
  const parent = await server.createExperiment({ base_image });
  await parent.output('echo row >/data/table; chown 70 /data/table; chown 71:72 /data; chmod 710 /data; grep -q /data /proc/mounts');
  await parent.output('chown 73 /empty; chmod 750 /empty');
  const [fork] = await parent.fork('one');
  assert.equal(await fork.output('cat /data/table; stat -c %u /data/table; echo $COLOUR'), 'row\n70\nred\n');
  for (const experiment of [fork, parent]) {
    assert.equal(await experiment.output('stat -c "%a %u:%g" /data /empty'), '710 71:72\n750 73:0\n');
  }
  for (const experiment of [fork, parent]) await experiment.call('destroy_experiment');
  assert.deepEqual(await server.installation.images(), []);
});
