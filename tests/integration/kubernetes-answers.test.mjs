// A stand-in for the Kubernetes API, which gives the answers of busy clusters and of those that change pods.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { installationFor } from '../support/installation.mjs';
import { writeTree } from '../support/project.mjs';
import { answer } from '../support/proxy.mjs';
import { serverFor } from '../support/server.mjs';

const GB = 2 ** 30;
const diskOf = (pod) => pod.spec.containers[0].resources.requests['ephemeral-storage'];

/** Each of `answers` turns one request for a pod into a status and a body. Resolves to all the pods asked for. */
async function podsAskedFor(t, answers, env) {
  const pods = [];
  const folder = installationFor(t).folder();
  const signing = 'req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=stub -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', signing.split(' '), { cwd: folder, stdio: 'pipe' });
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(folder, name)));
  const api = https.createServer({ key, cert }, async (request, response) => {
    if (/\/pods\//.test(request.url)) return answer(response, 404, { reason: 'NotFound' });
    if (request.method !== 'POST') return answer(response, 200, { items: [] });
    const pod = await json(request);
    const next = answers[pods.push(pod) - 1] ?? (() => [403, { message: 'no more answers' }]);
    answer(response, ...next(structuredClone(pod)));
  });
  t.after(() => api.close());
  await once(api.listen(0, '127.0.0.1'), 'listening');
  const config = {
    'current-context': 'stub',
    clusters: [{ name: 'stub', cluster: { server: `https://127.0.0.1:${api.address().port}`, 'certificate-authority': 'cert' } }],
    users: [{ name: 'stub', user: { token: 'stub' } }],
    contexts: [{ name: 'stub', context: { cluster: 'stub', user: 'stub' } }],
  };
  writeTree(folder, { config: JSON.stringify(config) });
  const server = await serverFor(t, {
    env: { KUBECONFIG: join(folder, 'config'), SANDBOX_MCP_BACKEND: 'kubernetes', ...env },
  });
  assert.match((await server.refusal('create_experiment', { network_mode: 'enabled' })).text, /no more answers/);
  return pods;
}

test('too many requests and a conflict over the quota are tried again', async (t) => {
  const answers = [() => [429, 'Too many requests, please try again later.'], () => [409, { reason: 'Conflict' }]];
  assert.equal((await podsAskedFor(t, answers)).length, 3);
});

test('a pod requests its share of the disk, even with no limit', async (t) => {
  for (const SANDBOX_MCP_MAX_DISK_BYTES of [undefined, '0']) {
    assert.deepEqual((await podsAskedFor(t, [], { SANDBOX_MCP_MAX_DISK_BYTES })).map(diskOf), [`${2.5 * GB}`]);
  }
});

test('a cluster that lowers the disk limit to the request is asked for the whole limit', async (t) => {
  const lower = (pod) => {
    const { resources } = pod.spec.containers[0];
    resources.limits = resources.requests;
    return [201, pod];
  };
  assert.deepEqual((await podsAskedFor(t, [lower])).map(diskOf), [`${2.5 * GB}`, `${10 * GB}`]);
});
