// A devcontainer's features that come from an OCI registry.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { buildingFrom } from '../support/environments.mjs';
import { digest, tar } from '../support/mirror/archives.mjs';
import { originFor, resolvingTestNames, trustingOrigins } from '../support/origins.mjs';
import { makeProject } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';

const TOKEN = 'for-anyone';

const LAYER = tar({
  'devcontainer-feature.json': JSON.stringify({ id: 'tool', options: { colour: { default: 'blue' }, size: { default: 'big' } } }),
  'install.sh': '#!/bin/sh\necho $SIZE $COLOUR >/tool\n',
});
const DIGEST = `sha256:${digest('sha256', LAYER)}`;
const MANIFEST = JSON.stringify({
  schemaVersion: 2,
  config: { mediaType: 'application/vnd.devcontainers', digest: `sha256:${digest('sha256', '')}`, size: 0 },
  layers: [{ mediaType: 'application/vnd.devcontainers.layer.v1+tar', digest: DIGEST, size: LAYER.length }],
});

/** It has `features/tool:1`, whose layer lies on `storage`. A token is given to anyone who asks. */
const registry = (storage, wantsToken) => ({ url, headers }, response) => {
  const { pathname, searchParams } = new URL(url, 'https://origin.test');
  if (pathname === '/token' && searchParams.get('scope') === 'repository:features/tool:pull') {
    return response.end(JSON.stringify({ token: TOKEN }));
  }
  if (wantsToken && headers.authorization !== `Bearer ${TOKEN}`) {
    const challenge = `Bearer realm="https://${headers.host}/token",service="origin.test",scope="repository:features/tool:pull"`;
    return response.writeHead(401, { 'WWW-Authenticate': challenge }).end();
  }
  if (pathname === '/v2/features/tool/manifests/1') return response.end(MANIFEST);
  if (pathname === `/v2/features/tool/blobs/${DIGEST}`) return response.writeHead(307, { Location: storage.url }).end();
  return response.writeHead(404).end();
};

for (const wantsToken of [false, true]) {
  test(`a feature is installed from a registry that wants ${wantsToken ? 'an anonymous' : 'no'} token`, async (t) => {
    const storage = await originFor(t, (request, response) => response.end(LAYER), { secure: true });
    const origin = await originFor(t, registry(storage, wantsToken), { secure: true });
    const env = { ...buildingFrom(origin.host, storage.host), ...resolvingTestNames, ...trustingOrigins };
    const server = await serverFor(t, { env });
    const described = { image: 'sandbox-test/python', features: { [`${origin.host}/features/tool:1`]: { colour: 'red' } } };
    const project_path = makeProject(server, { '.devcontainer.json': JSON.stringify(described) });
    const experiment = await server.createExperiment({ project_path });
    assertFields(experiment.created, { next: null });
    assert.equal(await experiment.output('cat /tool'), 'big red\n');
    assert.deepEqual(storage.seen.map(({ headers }) => headers.authorization), [undefined]);
  });
}
