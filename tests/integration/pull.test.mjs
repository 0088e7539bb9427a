import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { engineRequest } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { Experiment } from '../support/experiment.mjs';
import { answer, engineProxyFor } from '../support/proxy.mjs';
import { registryFor } from '../support/registry.mjs';
import { serverFor } from '../support/server.mjs';

const MB = 1024 * 1024;

const serverUsing = (t, { address }, env) =>
  serverFor(t, { env: { SANDBOX_MCP_ALLOWED_IMAGE_PREFIXES: address, ...env } });

const pullsThrough = ({ requests }) => requests.filter(({ route }) => route === 'POST /images/create');

/** A filter that passes its first megabyte or so, and the rest once it is opened. */
function valve() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  async function* filter(chunks) {
    let passed = 0;
    for await (const chunk of chunks) {
      if (passed > MB) await opened;
      passed += chunk.length;
      yield chunk;
    }
  }
  return { filter, open };
}

test('a missing image is pulled with progress, and only the first time', async (t) => {
  const registry = await registryFor(t);
  const { image: base_image } = await registry.push('app');
  const server = await serverUsing(t, registry);
  const reports = async () => {
    const messages = [];
    const onprogress = ({ message }) => messages.push(message);
    assert.equal((await server.call('create_experiment', { base_image }, { onprogress })).status, 'READY');
    return messages.filter((message) => message.startsWith(`Pulling ${base_image}: `));
  };

  assert.match((await reports()).at(-1), /1 of 1 layer done$/);
  assert.deepEqual(await reports(), []);
});

test('an image is pulled by its digest', async (t) => {
  const registry = await registryFor(t);
  const { pinned } = await registry.push('app');
  await (await serverUsing(t, registry)).createExperiment({ base_image: pinned });
});

test('a slow pull tells how much of how much has come', async (t) => {
  const { filter, open } = valve();
  const registry = await registryFor(t, { handle: (request, response, pass) => pass(filter) });
  const { image: base_image } = await registry.push('app', { bytes: 4 * MB });
  const server = await serverUsing(t, registry);
  const underWay = /: [\d.]+[KM]?B of 4(\.\d+)?MB downloaded, 0 of 1 layer done$/;
  // The pull cannot end until this has been reported.
  const onprogress = ({ message }) => underWay.test(message) && open();

  assert.equal((await server.call('create_experiment', { base_image }, { onprogress })).status, 'READY');
});

test('a slow pull asked for twice gives two handles, and makes one pull and no orphan', async (t) => {
  const { filter, open } = valve();
  const registry = await registryFor(t, { handle: (request, response, pass) => pass(filter) });
  const { image: base_image, layer } = await registry.push('app', { bytes: 4 * MB });
  const engine = await engineProxyFor(t, {});
  const server = await serverUsing(t, registry, { ...engine.env, SANDBOX_MCP_MAX_WAIT_SECONDS: '1' });
  const ask = async () => {
    const created = await server.call('create_experiment', { base_image });
    assertFields(created, { status: 'CREATING', next: /_experiment/ });
    return new Experiment(server, created);
  };
  const downloads = () => registry.requests.filter(({ method, url }) => method === 'GET' && url.endsWith(layer));

  const abandoned = await ask();
  await eventually('the download has begun', () => downloads().length > 0);
  const kept = await ask();
  assert.equal((await abandoned.callUntilServed('destroy_experiment')).status, 'DESTROYED');
  open();
  await eventually('it is ready', async () => (await kept.status()) === 'READY');

  assert.deepEqual([pullsThrough(engine).length, downloads().length], [1, 1]);
  assert.deepEqual(
    (await server.installation.containers()).map(({ Id }) => Id),
    [(await kept.container()).Id],
  );
});

test('a tag that only the engine has is used with no pull', async (t) => {
  const repo = `sandbox-test/local-${randomUUID()}`;
  await engineRequest('POST', `/images/sandbox-test/busybox/tag?repo=${repo}&tag=mine`);
  t.after(() => engineRequest('DELETE', `/images/${repo}:mine?force=1`));
  const refuse = (request, response) => answer(response, 500, { message: 'offline' });
  const engine = await engineProxyFor(t, { routes: { 'POST /images/create': refuse } });
  const server = await serverFor(t, { env: engine.env });

  assert.equal(await (await server.createExperiment({ base_image: `${repo}:mine` })).output('echo up'), 'up\n');
  assert.deepEqual(pullsThrough(engine), []);
});

test('a pull that fails after the engine has answered 200 says why, and can be tried again', async (t) => {
  let spoiled;
  const registry = await registryFor(t, {
    handle: (request, response, pass) =>
      spoiled && request.url.endsWith(spoiled) ? answer(response, 200, 'not the layer') : pass(),
  });
  const { image: base_image, layer } = await registry.push('app');
  const server = await serverUsing(t, registry);

  spoiled = layer;
  assertCode(await server.refusal('create_experiment', { base_image }), 'INVALID_IMAGE', {
    image: base_image,
    reason: /verification failed|unexpected (commit|EOF)|short read/,
  });
  assert.deepEqual(await server.installation.containers(), []);

  spoiled = undefined;
  await server.createExperiment({ base_image });
});

test('no ending of a pull passes for success unless the image is there', async (t) => {
  const started = '{"status":"Pulling fs layer","id":"a"}\n';
  let end;
  const routes = { 'POST /images/create': (request, response) => response.write(started, () => end(response)) };
  const server = await serverFor(t, { env: (await engineProxyFor(t, { routes })).env });
  for (const [ending, code, reason] of [
    [(response) => response.end(), 'INVALID_IMAGE', /ended the pull without it/],
    [(response) => response.end('{"errorDetail":{"message":"no space left"}}'), 'INVALID_IMAGE', 'no space left'],
    [(response) => response.end('{"status":7,"id":[]}\n{"error":{"code":5}}\n'), 'INVALID_IMAGE', /gave no reason/],
    [(response) => response.end(`{"error":"quota ${'x'.repeat(8 * MB)}"}\n`), 'INVALID_IMAGE', /quota x{1,600}\W+$/],
    [(response) => response.destroy(), 'DOCKER_UNAVAILABLE', /./],
  ]) {
    end = ending;
    assertCode(await server.refusal('create_experiment', { base_image: 'sandbox-test/absent' }), code, { reason });
  }
});
