// Real databases as containers of a sandbox's pod.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { clusterServerFor, killGuestOf, loadImage } from '../support/cluster.mjs';
import { PATIENTLY } from '../support/environments.mjs';
import { eventually } from '../support/eventually.mjs';
import { Experiment } from '../support/experiment.mjs';
import { makeProject } from '../support/project.mjs';

for (const name of ['postgres', 'redis']) await loadImage(process.env.SANDBOX_TEST_DOCKER_HOST, `sandbox-test/${name}`);

const SHOP = {
  'compose.yaml': `services:
    cache: {image: sandbox-test/redis, command: --requirepass secret}
    db:
      image: sandbox-test/postgres
      environment: {POSTGRES_PASSWORD: secret}
      ports: ["5433:5432"]
      volumes: ["./init:/docker-entrypoint-initdb.d"]`,
  'init/1.sql': 'CREATE TABLE items (id serial); INSERT INTO items SELECT generate_series(-9, 0);',
};
const sql = (query) => `psql postgres://postgres:secret@db:5433/postgres -Atqc '${query}'`;
const COUNT = sql('SELECT count(*) FROM items WHERE id <= 0');
const redis = (experiment, words) => experiment.output(`REDISCLI_AUTH=secret redis-cli ${words}`, { service: 'cache' });

test("their images' entrypoints run, they fork during writes, and the loss of one is named", async (t) => {
  const server = await clusterServerFor(t, { env: { SANDBOX_MCP_MAX_WAIT_SECONDS: '0' } });
  const request = { project_path: makeProject(server, SHOP), base_image: 'sandbox-test/postgres', services: [{ name: 'db' }, { name: 'cache' }] };
  const experiment = new Experiment(server, await server.call('create_experiment', request, PATIENTLY));
  assert.deepEqual(experiment.created.services.map(({ status }) => status), ['READY', 'READY'], experiment.created.warnings.join('\n'));
  await redis(experiment, 'set a 1');
  await experiment.output(`(while ${sql('INSERT INTO items DEFAULT VALUES')}; do :; done) >/dev/null 2>&1 &`);

  const fork = new Experiment(server, (await experiment.call('fork_experiment', { objectives: ['a'] }, PATIENTLY)).experiments[0]);
  await fork.output(sql('DELETE FROM items WHERE id < 0'));
  assert.deepEqual([await experiment.output(COUNT), await fork.output(COUNT), await redis(fork, 'get a')], ['10\n', '1\n', '1\n']);

  await killGuestOf(server, fork, ({ image }) => image.includes('redis'));
  assertFields(await fork.run('false'), { hint: /service cache .*lost its files/ });
  for (const one of [fork, experiment]) await one.call('destroy_experiment');
  await eventually('no pod is left', async () => (await server.installation.namespace.list('pods')).length === 0);
});
