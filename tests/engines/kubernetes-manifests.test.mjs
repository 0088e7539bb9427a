// Applies kubernetes/pods and kubernetes/dind, with the server's image built around the program under test.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { cpSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { promisify } from 'node:util';
import { assertFields } from '../support/assertions.mjs';
import { adminKubeconfig, cacheDir, kubectl, loadImage, Namespace, onNode } from '../support/cluster.mjs';
import { eventually } from '../support/eventually.mjs';
import { Installation } from '../support/installation.mjs';
import { binary, repository } from '../support/paths.mjs';
import { enforcePolicies } from '../support/policy-enforcer.mjs';

const run = promisify(execFile);
const scratch = new Installation();
after(() => scratch.removeFiles());
const env = { PATH: process.env.PATH, DOCKER_HOST: scratch.dockerHost, DOCKER_BUILDKIT: '0' };
const token = randomUUID();
const image = `sandbox-test/server:${scratch.instanceId}`;

const cwd = scratch.folder('checkout');
for (const folder of ['docker', 'kubernetes']) cpSync(join(repository, folder), join(cwd, folder), { recursive: true });
cpSync(binary, join(cwd, 'program'));
writeFileSync(join(cwd, 'kubernetes/base/token'), `${token}\n`);
const buildArguments = ['--build-arg=BASE_IMAGE=sandbox-test/base', '--build-arg=PROGRAM=program'];
await run('docker', ['build', '--file=docker/Dockerfile', `--tag=${image}`, ...buildArguments, '.'], { cwd, env });
after(() => run('docker', ['rmi', image], { env }));
await loadImage(scratch.dockerHost, image);

/** The test cluster has no provisioner, so it gets a volume made by hand. */
function volumeFor(name, path) {
  const nodeSelectorTerms = [{ matchExpressions: [{ key: 'kubernetes.io/os', operator: 'Exists' }] }];
  const spec = {
    accessModes: ['ReadWriteOnce'],
    capacity: { storage: '20Gi' },
    claimRef: { namespace: name, name: 'sandbox-mcp' },
    local: { path },
    nodeAffinity: { required: { nodeSelectorTerms } },
  };
  return { apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name }, spec };
}

/** Applies one variant through an overlay, as a user would. `pod` is merged into the server's. */
async function deploy(t, variant, namespace, { overlay, pod }) {
  const folder = mkdtempSync(join(cwd, 'overlay-'));
  const data = mkdtempSync('/var/tmp/sandbox-mcp-volume-');
  const settings = {
    SANDBOX_MCP_ALLOWED_IMAGE_PREFIXES: 'sandbox-test',
    SANDBOX_MCP_DEFAULT_BASE_IMAGE: 'sandbox-test/busybox',
    SANDBOX_MCP_KUBERNETES_REQUEST_PERCENT: '1',
  };
  const containers = [
    { name: 'server', image, env: Object.entries(settings).map(([name, value]) => ({ name, value })) },
  ];
  const patch = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'sandbox-mcp', namespace: 'sandbox-mcp' },
    spec: { template: { spec: { containers, ...pod } } },
  };
  const resources = [`../kubernetes/${variant}`, 'volume.json'];
  writeFileSync(join(folder, 'volume.json'), JSON.stringify(volumeFor(namespace.name, data)));
  writeFileSync(
    join(folder, 'kustomization.yaml'),
    JSON.stringify({ resources, patches: [{ patch: JSON.stringify(patch) }], ...overlay }),
  );
  t.after(async () => {
    await kubectl(['delete', '--kustomize', folder, '--ignore-not-found', '--timeout=90s']);
    await onNode('rm', '-rf', '--one-file-system', data);
  });
  await kubectl(['apply', '--kustomize', folder]);

  const [service] = await namespace.list('services');
  const url = `http://${service.spec.clusterIP}:8000`;
  const answers = () =>
    fetch(`${url}/healthz`, { signal: AbortSignal.timeout(1000) }).then(
      ({ ok }) => ok,
      () => false,
    );
  const untilServing = async () => {
    await namespace.kubectl(['rollout', 'status', 'deployment/sandbox-mcp', '--timeout=90s']);
    await eventually('the Service answers', answers);
  };
  await untilServing();
  assert.equal((await fetch(`${url}/metrics`)).status, 401);

  return {
    async call(name, args) {
      const response = await fetch(`${url}/mcp`, {
        method: 'POST',
        headers: { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' },
        body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } }),
      });
      const body = await response.json();
      return body.result?.structuredContent ?? assert.fail(JSON.stringify(body));
    },
    async replace() {
      await namespace.kubectl(['delete', 'pods', '--all']);
      await untilServing();
    },
  };
}

async function assertSurvivesReplacement(server) {
  const { experiment_id } = await server.call('create_experiment', { setup_commands: ['echo kept >file'] });
  await server.replace();
  assertFields(await server.call('execute_experiment', { experiment_id, command: 'cat file' }), { stdout: 'kept\n' });
  assertFields(await server.call('destroy_experiment', { experiment_id }), { container_removed: true });
}

describe('the manifests', { concurrency: 2 }, () => {
  test('give a server that has the rights it needs, and finds its pods again when it is replaced', async (t) => {
    t.after(await enforcePolicies(new Namespace('sandboxes')));
    const server = await deploy(t, 'pods', new Namespace('sandbox-mcp'), {});
    await assertSurvivesReplacement(server);
  });

  test('give a server with an engine beside it, whose sandboxes keep their files when both are replaced', async (t) => {
    const namespace = new Namespace('sandbox-mcp-dind');
    // No registry is in reach, so the machine's own dockerd stands in for that of the docker:dind image.
    const lent = ['/usr', '/etc/alternatives'].map((path, index) => ({ name: `lent-${index}`, path }));
    const pod = {
      initContainers: [
        {
          name: 'engine',
          image,
          command: ['env'],
          volumeMounts: lent.map(({ name, path }) => ({ name, mountPath: path, readOnly: true })),
        },
      ],
      volumes: lent.map(({ name, path }) => ({ name, hostPath: { path } })),
    };
    const server = await deploy(t, 'dind', namespace, { overlay: { namespace: namespace.name }, pod });
    const load = `docker save sandbox-test/busybox | kubectl --kubeconfig "$0" --cache-dir "$2" --namespace "$1" \
      exec -i deployment/sandbox-mcp -c engine -- docker --host unix:///run/engine/docker.sock load`;
    await run('sh', ['-c', load, adminKubeconfig(), namespace.name, cacheDir()], { env });
    await assertSurvivesReplacement(server);
  });
});
