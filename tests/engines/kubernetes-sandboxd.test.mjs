// The sandboxd profile on a cluster, with that server's own variables.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { adminKubeconfig, ClusterInstallation, Namespace } from '../support/cluster.mjs';
import { deploymentFor } from '../support/sandboxd.mjs';

const PREFIX = 'mcp-sandboxd.jeliasson.dev';

async function prepare(t) {
  const namespace = await Namespace.create(t);
  const installation = new ClusterInstallation(namespace);
  t.after(() => installation.removeFiles());
  const env = {
    KUBECONFIG: adminKubeconfig(),
    SANDBOX_BACKEND: 'kubernetes',
    SANDBOX_IMAGE: 'sandbox-test/busybox',
    KUBERNETES_SANDBOX_NAMESPACE: namespace.name,
    SANDBOX_MCP_KUBERNETES_REQUEST_PERCENT: '1',
  };
  return { namespace, deploy: () => deploymentFor(t, installation, env) };
}

test('a server with no state finds its pods again by their labels', async (t) => {
  const { namespace, deploy } = await prepare(t);
  const first = await deploy();
  assertFields(await first.run('chat-1', 'echo kept >file; id -u | tee /artifacts/uid'), { stdout: '1000\n' });
  assert.equal(await (await fetch(`${first.url}/artifacts/chat-1/latest/uid`)).text(), '1000\n');
  await first.kill();

  const second = await deploy();

  assertFields(await second.run('chat-1', 'cat file'), { stdout: 'kept\n' });
  assert.equal((await namespace.list('pods', `${PREFIX}/identifier=chat-1`)).length, 1);
  await second.call('delete_sandbox', { identifier: 'chat-1' });
  assert.deepEqual(await namespace.list('pods'), []);
});

test("a pod of mcp-sandboxd's hands its files over", async (t) => {
  const { namespace, deploy } = await prepare(t);
  const policy = 'nnp=true;cap_add=CHOWN,DAC_OVERRIDE,FOWNER,SETGID,SETUID;cap_drop=ALL';
  const labels = {
    role: 'sandbox',
    identifier: 'chat-2',
    'expires-at-unix-ms': String(Date.now() + 3_600_000),
    'policy-fingerprint': createHash('sha256').update(policy).digest('hex').slice(0, 16),
  };
  const script = 'mkdir /workspace /artifacts; echo old >/workspace/file; chown -R 1000 /workspace; exec sleep 600';
  await namespace.apply({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name: 'theirs',
      labels: Object.fromEntries(Object.entries(labels).map(([name, value]) => [`${PREFIX}/${name}`, value])),
    },
    spec: {
      containers: [
        { name: 'sandbox', image: 'sandbox-test/busybox', imagePullPolicy: 'Never', command: ['sh', '-c', script] },
      ],
    },
  });
  await namespace.kubectl(['wait', '--for=condition=Ready', 'pod/theirs', '--timeout=60s']);

  assertFields(await (await deploy()).run('chat-2', 'echo new >>file; cat file'), { stdout: 'old\nnew\n' });

  assert.equal(await namespace.pod('theirs'), null);
});
