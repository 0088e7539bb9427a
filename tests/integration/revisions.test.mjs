import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { LEGACY_REVISIONS, metaKey, rawServerFor } from '../support/raw-server.mjs';
import { LEGACY, MODERN, serverFor } from '../support/server.mjs';

const SERVER_INFO = { name: 'Sandbox MCP', version: /^\d+\.\d+\.\d+$/ };
const BATCHING = '2025-03-26';
const ALL_REVISIONS = [...LEGACY_REVISIONS, MODERN];

for (const revision of LEGACY_REVISIONS) {
  test(`initialize agrees to ${revision}, and ping is answered`, async (t) => {
    const server = await rawServerFor(t, { revision });
    const { protocolVersion, serverInfo, capabilities, instructions } = server.handshake;
    assert.equal(protocolVersion, revision);
    assertFields(serverInfo, SERVER_INFO);
    assert.ok(capabilities.tools && capabilities.resources);
    assert.match(instructions, /create_experiment/);
    assert.deepEqual(await server.result('ping'), {});
  });
}

for (const revision of ALL_REVISIONS) {
  test(`the official client calls a tool and reads a resource on ${revision}`, async (t) => {
    const server = await serverFor(t, { revision });
    const { content } = await server.client.callTool({ name: 'check_sandbox_runtime', arguments: {} });
    assert.equal(JSON.parse(content[0].text).backend, 'docker');
    assert.deepEqual(await server.read('sandbox://experiments'), { experiments: [] });
  });
}

test('initialize answers an unknown revision with the newest that has a handshake', async (t) => {
  const server = await rawServerFor(t, { revision: '2023-01-01' });
  assert.equal(server.handshake.protocolVersion, LEGACY);
});

test('discover needs no handshake, and gives the revision, capabilities and instructions', async (t) => {
  const { supportedVersions, capabilities, instructions } = await (await rawServerFor(t)).result('server/discover');
  assert.ok(supportedVersions.includes(MODERN));
  assert.ok(capabilities.tools && capabilities.resources);
  assert.match(instructions, /create_experiment/);
});

test('modern lists and reads are complete, name the server and say how to cache them', async (t) => {
  const server = await rawServerFor(t);
  for (const [method, params] of [
    ['server/discover'],
    ['tools/list'],
    ['resources/list'],
    ['resources/templates/list'],
    ['resources/read', { uri: 'sandbox://experiments' }],
  ]) {
    const result = await server.result(method, params);
    assertFields(result, { resultType: 'complete', cacheScope: /^(public|private)$/ });
    assert.ok(Number.isInteger(result.ttlMs) && result.ttlMs >= 0, method);
    assertFields(result._meta[metaKey('serverInfo')], SERVER_INFO);
  }
});

test('what changes from call to call is neither cached nor shared', async (t) => {
  const result = await (await rawServerFor(t)).result('resources/read', { uri: 'sandbox://experiments' });
  assertFields(result, { ttlMs: 0, cacheScope: 'private' });
});

test('a modern tool result is complete, and so is a refusal, which has no structured content', async (t) => {
  const server = await rawServerFor(t);
  const done = await server.result('tools/call', { name: 'check_sandbox_runtime' });
  assert.equal(done.resultType, 'complete');
  assert.deepEqual(JSON.parse(done.content[0].text), done.structuredContent);

  const refused = await server.result('tools/call', {
    name: 'get_job_status',
    arguments: { job_id: 'job_000000000000' },
  });
  assertFields(refused, { resultType: 'complete', isError: true, structuredContent: undefined });
  assert.match(refused.content[0].text, /^\[JOB_NOT_FOUND\] /);
});

test('a modern request without client capabilities is invalid', async (t) => {
  const server = await rawServerFor(t, { revision: null });
  const { error } = await server.request('tools/list', { _meta: { [metaKey('protocolVersion')]: MODERN } });
  assert.equal(error.code, -32602);
});

test('an unknown modern revision is refused with those supported, and initialize may follow', async (t) => {
  const server = await rawServerFor(t);
  const { error } = await server.request('server/discover', { _meta: { [metaKey('protocolVersion')]: '2099-01-01' } });
  assert.equal(error.code, -32022);
  assert.equal(error.data.requested, '2099-01-01');
  assert.ok(error.data.supported.includes(MODERN));
  assert.equal((await server.speak(LEGACY)).protocolVersion, LEGACY);
});

test('ping is unknown in the modern revision', async (t) => {
  assert.equal((await (await rawServerFor(t)).request('ping')).error.code, -32601);
});

test(`a batch on ${BATCHING} gets one array, with nothing for its notifications`, async (t) => {
  const server = await rawServerFor(t, { revision: BATCHING });
  const requests = [
    server.compose('tools/call', { name: 'check_sandbox_runtime' }),
    server.compose('ping'),
    server.compose('no/such/method'),
  ];
  const answers = await server.exchange(
    JSON.stringify([...requests, { jsonrpc: '2.0', method: 'notifications/initialized' }]),
  );
  assert.equal(answers.length, 3);
  const [call, ping, unknown] = requests.map(({ id }) => answers.find((answer) => answer.id === id));
  assert.equal(JSON.parse(call.result.content[0].text).backend, 'docker');
  assert.deepEqual(ping.result, {});
  assert.equal(unknown.error.code, -32601);
});

test('an empty batch is an invalid request', async (t) => {
  const server = await rawServerFor(t, { revision: BATCHING });
  assert.equal((await server.exchange('[]')).error.code, -32600);
});

for (const revision of ALL_REVISIONS.filter((other) => other !== BATCHING)) {
  test(`a batch on ${revision} is an invalid request`, async (t) => {
    const server = await rawServerFor(t, { revision });
    assert.equal((await server.exchange(JSON.stringify([server.compose('tools/list')]))).error.code, -32600);
  });
}
