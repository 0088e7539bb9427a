// The test engine behind a proxy that makes it look older, newer, weaker or broken.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode, assertWarns } from '../support/assertions.mjs';
import { answer, engineProxyFor } from '../support/proxy.mjs';
import { serverFor } from '../support/server.mjs';

const answering = (body, status = 200) => (request, response) => answer(response, status, body);

async function serverOn(t, disguise) {
  return serverFor(t, { env: (await engineProxyFor(t, disguise)).env });
}

for (const [versions, spoken] of [
  [[12, 41], '41'],
  [[44, 52], '44'],
  [[48, 56], '48'],
]) {
  test(`an engine that accepts API 1.${versions[0]} to 1.${versions[1]} is spoken to in 1.${spoken}`, async (t) => {
    const engine = await engineProxyFor(t, { versions });
    const experiment = await (await serverFor(t, { env: engine.env })).createExperiment();
    assert.equal(await experiment.output('echo up'), 'up\n');
    assert.equal((await experiment.call('destroy_experiment')).status, 'DESTROYED');

    const minors = engine.requests.filter(({ route }) => route !== 'GET /version').map(({ minor }) => minor);
    assert.deepEqual([...new Set(minors)], [spoken]);
  });
}

test('an engine whose highest API version is 1.40 is too old', async (t) => {
  const server = await serverOn(t, { versions: [12, 40] });
  assertCode(await server.refusal('create_experiment'), 'DOCKER_UNAVAILABLE', { reason: /older than Docker 20.10/ });
});

for (const [feature, limit] of Object.entries({ MemoryLimit: 'memory', CpuCfsQuota: 'cpu', PidsLimit: 'pids' })) {
  test(`an engine that cannot enforce the ${limit} limit gets a warning that names it`, async (t) => {
    const info = { MemoryLimit: true, CpuCfsQuota: true, PidsLimit: true, [feature]: false };
    const { created } = await (await serverOn(t, { info })).createExperiment();
    assertWarns(created, new RegExp(`cannot enforce the ${limit} limit`));
    assert.equal(created.warnings.filter((warning) => warning.includes('cannot enforce')).length, 1);
  });
}

const NESTED = `{"Id":${'['.repeat(200_000)}${']'.repeat(200_000)}}`;

for (const [route, handler, code, reason] of [
  ['GET /version', answering({ ApiVersion: 1.44 }), 'DOCKER_UNAVAILABLE', /unexpected number at '\/ApiVersion'/],
  ['GET /version', answering({}), 'DOCKER_UNAVAILABLE', /names no API version/],
  ['GET /version', answering({ message: [] }, 500), 'DOCKER_UNAVAILABLE', /did not answer as Docker does/],
  ['GET /info', answering('<html>'), 'DOCKER_UNAVAILABLE', /did not answer as Docker does/],
  ['GET /info', answering({ NCPU: 'many' }), 'SANDBOX_STARTUP_FAILED', /unexpected string at '\/NCPU'/],
  ['GET /images/sandbox-test/busybox/json', answering('', 301), 'SANDBOX_BACKEND_ERROR', /HTTP 301/],
  ['POST /containers/create', answering({ Id: 7 }, 201), 'SANDBOX_STARTUP_FAILED', /unexpected number at '\/Id'/],
  ['POST /containers/create', answering(NESTED, 201), 'SANDBOX_STARTUP_FAILED', /not a JSON object/],
]) {
  test(`a strange answer to ${route} is an error that matches ${reason}`, async (t) => {
    const server = await serverOn(t, { routes: { [route]: handler } });
    assertCode(await server.refusal('create_experiment'), code, { reason });
  });
}

test('a list of containers that cannot be read is not taken for an empty one', async (t) => {
  let garbled = false;
  const list = (request, response, pass) => (garbled ? answer(response, 200, '[{"Id":') : pass());
  const experiment = await (await serverOn(t, { routes: { 'GET /containers/json': list } })).createExperiment();
  garbled = true;
  assertCode(await experiment.refusal('destroy_experiment'), 'SANDBOX_BACKEND_ERROR');
  assert.notEqual(await experiment.status(), 'DESTROYED');
});
