// Databases and caches beside a sandbox.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields, assertWarns } from '../support/assertions.mjs';
import { engineRequest, removeContainer, stopContainer } from '../support/engine.mjs';
import { PATIENTLY } from '../support/environments.mjs';
import { eventually } from '../support/eventually.mjs';
import { Experiment } from '../support/experiment.mjs';
import { GREETING, listenerFor } from '../support/listener.mjs';
import { makeProject, withMode } from '../support/project.mjs';
import { Random, WITH_SEED } from '../support/random.mjs';
import { serverFor } from '../support/server.mjs';
import { objectsOf, serviceContainer } from '../support/services.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer({ env: { SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS: '50', SANDBOX_MCP_MAX_WAIT_SECONDS: '0' } });
const CACHE = { name: 'cache', image: 'sandbox-test/redis' };
const WEB = { name: 'web', image: 'sandbox-test/busybox', command: 'httpd -f -p 80 -h /etc' };

async function create(t, args, where = server) {
  const experiment = new Experiment(where, await where.call('create_experiment', args, PATIENTLY));
  t.after(() => where === server && experiment.call('destroy_experiment'));
  return experiment;
}

const statusesOf = ({ services }) => Object.fromEntries(services.map(({ name, status }) => [name, status]));

const SHOP = {
  'compose.yaml': `
services:
  app:
    build: .
  cache:
    image: sandbox-test/redis
    command: redis-server --requirepass "two words"
  db:
    image: sandbox-test/postgres
    environment:
      POSTGRES_PASSWORD: \${DB_PASSWORD:-secret}
      POSTGRES_DB: shop
    ports: ["127.0.0.1:5433:5432"]
    healthcheck:
      test: pg_isready
    volumes: ["./init:/docker-entrypoint-initdb.d:ro", "data:/var/lib/postgresql/data"]
`,
  '.env': 'DB_PASSWORD=other\n',
  'init/1.sh': withMode(0o755, '#!/bin/sh\nsleep 0.5\n'),
  'init/2.sql': 'CREATE TABLE items (id serial); INSERT INTO items SELECT generate_series(-9, 0);',
};
const sql = (query, place = 'db') => `psql postgres://postgres:secret@${place}/shop -Atqc '${query}'`;
const COUNT = sql('SELECT count(*) FROM items WHERE id <= 0');

test("a compose file's database is reached by name and on localhost, and forks with its rows during writes", async (t) => {
  const experiment = await create(t, { project_path: makeProject(server, SHOP), base_image: 'sandbox-test/postgres', services: [{ name: 'db' }] });
  assertFields(experiment.created.services[0], { name: 'db', status: 'READY', ports: [5432, 5433] });
  assert.equal(await experiment.output(`${COUNT}; ${sql('SELECT 2', 'localhost:5433')}`), '10\n2\n');
  assert.match((await server.call('get_job_result', { job_id: experiment.created.services[0].job_id })).stderr, /ready to accept/);
  assert.equal(await experiment.output('echo $POSTGRES_DB; ls $PGDATA/PG_VERSION', { service: 'db' }), 'shop\n/var/lib/postgresql/data/PG_VERSION\n');

  await experiment.output(`(while ${sql('INSERT INTO items DEFAULT VALUES')}; do :; done; touch /tmp/broke) >/dev/null 2>&1 &`);
  await experiment.output(`until ${sql('SELECT max(id) > 5 FROM items')} | grep -q t; do :; done`);
  const forks = (await experiment.call('fork_experiment', { objectives: ['a', 'b'] }, PATIENTLY)).experiments.map((it) => new Experiment(server, it));
  for (const fork of forks) t.after(() => fork.call('destroy_experiment'));
  await forks[0].output(sql('DELETE FROM items WHERE id < 0'));
  assert.deepEqual(await Promise.all([experiment, ...forks].map((it) => it.output(COUNT))), ['10\n', '1\n', '10\n']);
  assert.equal(await forks[1].output(sql('SELECT count(*) = max(id) FROM items WHERE id > 0')), 't\n');
  await experiment.output('! test -e /tmp/broke');

  const { job_id } = await forks[0].run('psql -U postgres shop', { service: 'db', interactive: true });
  const send = (args) => server.call('send_job_input', { job_id, wait_for: 'shop=# $', ...args });
  await send({ text: 'SELECT pg_sleep(600);\n', wait_for: '', wait_seconds: 1 });
  assertFields(await send({ signal: 'INT' }), { stdout: /canceling statement/ });
  assertFields(await send({ text: 'SELECT count(*) + 41 FROM items WHERE id <= 0;\n' }), { stdout: /\b42\b/ });
});

test('a published port takes more connections than the service may have processes, is not held up by a slow reader, and passes a reset on', async (t) => {
  const echo = `
import asyncio, socket, struct
async def echo(reader, writer):
    while data := await reader.read(65536):
        if data == b"abort":
            writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            return writer.transport.abort()
        writer.write(data)
        await writer.drain()
    writer.write(b"end")
    writer.close()
async def main(): await (await asyncio.start_server(echo, "0.0.0.0", 80, backlog=500)).serve_forever()
asyncio.run(main())`;
  const compose = { services: { echo: { image: 'sandbox-test/python', command: ['python3', '-c', echo], ports: ['8080:80'] } } };
  const project_path = makeProject(server, { 'compose.yaml': JSON.stringify(compose) });
  const experiment = await create(t, { project_path, base_image: 'sandbox-test/python', services: [{ name: 'echo' }] });
  const stdin = `
import random, socket, threading
def send(peer, data):
    peer.sendall(data)
    peer.shutdown(socket.SHUT_WR)
slow, *pool = [socket.create_connection(("localhost", 8080)) for _ in range(600)]
flood = random.Random(1).randbytes(50_000_000)
threading.Thread(target=send, args=(slow, flood)).start()
for number, peer in enumerate(pool): send(peer, b"%d" % number)
print(all(peer.makefile("rb").read() == b"%dend" % number for number, peer in enumerate(pool)), slow.makefile("rb").read() == flood + b"end")
last = socket.create_connection(("localhost", 8080))
last.send(b"abort")
try: last.recv(1)
except ConnectionResetError: print("reset")`;
  assert.equal(await experiment.output('python3', { stdin }), 'True True\nreset\n');
});

test("a cache's memory goes into a snapshot, and it stops and wakes with its sandbox", async (t) => {
  const cache = { ...CACHE, command: '--requirepass secret' };
  const experiment = await create(t, { base_image: 'sandbox-test/redis', services: [cache], network_mode: 'allowlist', allowed_hosts: ['example.invalid'] });
  const redis = (words) => `REDISCLI_AUTH=secret redis-cli -h cache ${words}`;
  await experiment.output(redis('set a 1'));
  const { snapshot_id } = await experiment.call('snapshot_experiment', {}, PATIENTLY);
  await experiment.output(redis('set a 2'));
  assert.equal(await (await create(t, { from_snapshot: snapshot_id })).output(redis('get a')), '1\n');
  assert.equal(await (await create(t, { base_image: 'sandbox-test/redis' })).output('redis-cli ping 2>&1 | grep -c refused'), '1\n');

  await stopContainer(await experiment.containerId());
  await eventually('the service stops', async () => (await serviceContainer(experiment, 'cache')).State !== 'running');
  assert.equal(await experiment.output(redis('get a')), '2\n');
  await experiment.call('destroy_experiment');
  assert.deepEqual(await objectsOf(experiment.id), []);
});

test('a service that dies or never gets ready is named at once, and again in the hint of a failed job', async (t) => {
  const services = [
    { ...WEB, name: 'dead', command: 'sh -c "echo no config >&2; exit 3"' },
    { ...WEB, name: 'slow', command: 'sh -c "echo warming up; exec sleep 999"', ready: 'test -e /warm' },
    { ...WEB, name: 'hog', command: 'tail /dev/zero' },
  ];
  const experiment = await create(t, { services, timeout: 2, memory_limit: '64MB' });
  assert.deepEqual(statusesOf(experiment.created), { dead: 'ENDED', slow: 'NOT_READY', hog: 'ENDED' });
  const { hint } = await experiment.run('false');
  for (const fault of [/dead exited with 3.*no config/s, /slow is not ready.*test -e \/warm.*warming up/s, /hog ran out of memory \(64/]) {
    assertWarns(experiment.created, fault);
    assert.match(hint, fault);
  }
});

test('one that is removed from outside is named, and a replay brings it back', async (t) => {
  const experiment = await create(t, { services: [WEB] });
  const fetch = 'wget -qO- web/hostname >/dev/null || wget -qO- web/passwd';
  await experiment.output(fetch);
  await removeContainer((await serviceContainer(experiment, 'web')).Id);
  assertFields(await experiment.run(fetch), { hint: /service web .*removed from outside/ });
  assert.deepEqual(statusesOf(await experiment.call('get_experiment')), { web: 'ENDED' });
  assert.match((await experiment.refusal('fork_experiment', { objectives: ['a'] })).message, /web was removed/);
  const replay = await experiment.replay();
  t.after(() => replay.call('destroy_experiment'));
  await replay.output(fetch);
});

test('a service has the hardening of a sandbox, opens no port, and takes a slot', async (t) => {
  const small = await serverFor(t, { env: { SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS: '3' } });
  const experiment = await create(t, { services: [WEB] }, small);
  const { HostConfig } = await engineRequest('GET', `/containers/${(await serviceContainer(experiment, 'web')).Id}/json`);
  const own = (await experiment.container()).HostConfig;
  for (const key of ['CapAdd', 'CapDrop', 'SecurityOpt', 'Memory', 'PidsLimit', 'PortBindings']) assert.deepEqual(HostConfig[key], own[key], key);
  assert.equal(await experiment.output('ls /sys/class/net', { service: 'web' }), 'lo\n');
  assertFields(await small.refusal('create_experiment', { services: [WEB] }), { code: 'CAPACITY_EXCEEDED' });
  assertFields(await small.refusal('create_experiment', { services: [{ ...WEB, image: 'stranger/db' }] }), { code: 'INVALID_IMAGE' });
});

test("a devcontainer's services start by themselves, and those of a plain compose file are listed", async (t) => {
  const compose = 'services:\n  app: {image: sandbox-test/busybox}\n  web: {image: sandbox-test/busybox, command: httpd -f -p 80 -h /etc}\n';
  const plain = await create(t, { project_path: makeProject(server, { 'compose.yaml': compose }), environment: 'auto' });
  assertFields(plain.created, { available_services: ['app', 'web'] });
  const described = { 'compose.yaml': compose, '.devcontainer.json': '{"dockerComposeFile": "compose.yaml", "service": "app"}' };
  const experiment = await create(t, { project_path: makeProject(server, described), environment: 'auto' });
  assert.deepEqual(statusesOf(experiment.created), { web: 'READY' });
});

test(`after a kill at any moment of a creation, a destroy and a sweep leave nothing ${WITH_SEED}`, async (t) => {
  const random = new Random('service kills');
  let own = await serverFor(t);
  const began = performance.now();
  await create(t, { services: [CACHE] }, own);
  const duration = performance.now() - began;
  for (let round = 0; round < 4; round++) {
    const creation = own.call('create_experiment', { services: [CACHE] }).catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, duration * random.fraction()));
    await own.kill();
    await creation;
    own = await own.startAnother();
  }
  for (const { experiment_id } of (await own.call('list_experiments')).result) {
    await own.call('destroy_experiment', { experiment_id });
    await eventually('nothing is left', async () => (await objectsOf(experiment_id)).length === 0);
  }
});

test('a service that has seeded another does so again in a replay, and not in a fork', async (t) => {
  const compose = `services:
    cache: {image: sandbox-test/redis}
    seed: {image: sandbox-test/redis, depends_on: [cache], command: redis-cli -h cache incr rows}`;
  const experiment = await create(t, { project_path: makeProject(server, { 'compose.yaml': compose }), base_image: 'sandbox-test/redis', services: [{ name: 'seed' }] });
  const fork = new Experiment(server, (await experiment.call('fork_experiment', { objectives: ['a'] }, PATIENTLY)).experiments[0]);
  const replay = await experiment.replay();
  for (const copy of [fork, replay]) t.after(() => copy.call('destroy_experiment'));
  assert.deepEqual(await Promise.all([experiment, fork, replay].map((it) => it.output('redis-cli get rows'))), ['1\n', '1\n', '1\n']);
});

test("with the network enabled, a service has no way out, and stays off the engine's shared bridge", async (t) => {
  const experiment = await create(t, { base_image: 'sandbox-test/busybox', network_mode: 'enabled', services: [WEB] });
  const { NetworkMode } = (await experiment.container()).HostConfig;
  assert.match(NetworkMode, /^sandbox-mcp-/);
  await experiment.output('wget -qO- http://web/passwd');
  await experiment.output('wget -qO- "http://$(hostname)/passwd"', { service: 'web' });
  const outside = await listenerFor(t, Object.values((await experiment.container()).NetworkSettings.Networks)[0].Gateway);
  const fetchWithin = (seconds) => `timeout ${seconds} wget -qO- http://${outside}/ || echo shut`;
  assert.deepEqual([await experiment.output(fetchWithin(30)), await experiment.output(fetchWithin(1), { service: 'web' })], [GREETING, 'shut\n']);
  await experiment.call('destroy_experiment');
  assert.ok(!(await engineRequest('GET', '/networks')).some(({ Name }) => Name === NetworkMode));
});
