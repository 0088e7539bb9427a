// A devcontainer's features that come from an OCI registry.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { buildingFrom } from '../support/environments.mjs';
import { digest, tar } from '../support/mirror/archives.mjs';
import { originFor, resolvingTestNames, trustingOrigins } from '../support/origins.mjs';
import { makeProject } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';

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

/** It has `features/tool:1`, whose layer lies on `storage`. */
const registry = (storage) => ({ url }, response) => {
  if (url === '/v2/features/tool/manifests/1') return response.end(MANIFEST);
  if (url === `/v2/features/tool/blobs/${DIGEST}`) return response.writeHead(307, { Location: storage.url }).end();
  return response.writeHead(404).end();
};

test('a feature is installed from a registry, with its options', async (t) => {
  const storage = await originFor(t, (request, response) => response.end(LAYER), { secure: true });
  const origin = await originFor(t, registry(storage), { secure: true });
  const env = { ...buildingFrom(origin.host, storage.host), ...resolvingTestNames, ...trustingOrigins };
  const server = await serverFor(t, { env });
  const described = { image: 'sandbox-test/python', features: { [`${origin.host}/features/tool:1`]: { colour: 'red' } } };
  const project_path = makeProject(server, { '.devcontainer.json': JSON.stringify(described) });
  const experiment = await server.createExperiment({ project_path });
  assertFields(experiment.created, { next: null });
  assert.equal(await experiment.output('cat /tool'), 'big red\n');
});
