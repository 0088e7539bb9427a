// Finding the cluster, and proving who is asking.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { rootCertificates } from 'node:tls';
import { assertCode } from '../support/assertions.mjs';
import { clusterServerFor, kubectl, Namespace } from '../support/cluster.mjs';
import { eventually } from '../support/eventually.mjs';
import { Installation } from '../support/installation.mjs';
import { LEGACY } from '../support/server.mjs';

const scratch = new Installation();
after(() => scratch.removeFiles());
const namespace = await Namespace.create();
const admin = JSON.parse(await kubectl(['config', 'view', '--raw', '--output=json']));
const ROLE = ['--verb=get,list,watch,create,delete', '--resource=pods,pods/exec'];
await namespace.kubectl(['create', 'role', 'pods', ...ROLE]);

let accounts = 0;

/** Resolves to a new account's token, and to a function that revokes it. */
async function account({ hasRights = true } = {}) {
  const name = `account-${++accounts}`;
  await namespace.kubectl(['create', 'serviceaccount', name]);
  const binding = ['rolebinding', name];
  if (hasRights)
    await namespace.kubectl(['create', ...binding, '--role=pods', `--serviceaccount=${namespace.name}:${name}`]);
  const token = (await namespace.kubectl(['create', 'token', name])).trim();
  return { token, revoke: () => namespace.kubectl(['delete', 'serviceaccount', name]) };
}

/** The variables for a kubeconfig in `folder`, whose current context has this user. */
function configured(user, { cluster, folder = scratch.folder('kube') } = {}) {
  const config = {
    'current-context': 'usual',
    clusters: [{ name: 'test', cluster: { ...admin.clusters[0].cluster, ...cluster } }],
    users: [{ name: 'user', user }, admin.users[0]],
    contexts: [
      { name: 'usual', context: { cluster: 'test', user: 'user', namespace: namespace.name } },
      { name: 'other', context: { cluster: 'test', user: admin.users[0].name, namespace: namespace.name } },
    ],
  };
  writeFileSync(join(folder, 'config'), JSON.stringify(config));
  return { KUBECONFIG: join(folder, 'config'), SANDBOX_MCP_KUBERNETES_SANDBOX_NAMESPACE: undefined };
}

async function assertWorks(server) {
  const experiment = await server.createExperiment();
  assert.equal(await experiment.output('echo hello'), 'hello\n');
  assert.equal((await server.installation.containers()).length, 1);
  await experiment.call('destroy_experiment');
}

const refusalWith = async (t, env) => (await clusterServerFor(t, { namespace, env })).refusal('create_experiment');

describe('credentials', { concurrency: 3 }, () => {
  test('another context can be chosen, with its client certificate and its namespace', async (t) => {
    const env = { ...configured({ token: 'wrong' }), SANDBOX_MCP_KUBERNETES_CONTEXT: 'other' };
    await assertWorks(await clusterServerFor(t, { namespace, env }));
  });

  test('a token file is read again once its token is refused', async (t) => {
    const [first, second] = [await account(), await account()];
    const folder = scratch.folder('kube');
    writeFileSync(join(folder, 'token'), `${first.token}\n`);
    const server = await clusterServerFor(t, { namespace, env: configured({ tokenFile: 'token' }, { folder }) });
    await server.untilSwept();
    await first.revoke();
    await eventually('the old one is refused', () => {
      // This is turned away after its credentials were checked, and makes nothing.
      const args = ['--token', first.token, '--user', 'none', 'get', 'pods'];
      writeFileSync(join(folder, 'bare'), JSON.stringify({ ...admin, users: [{ name: 'none', user: {} }] }));
      return namespace.kubectl([...args, '--kubeconfig', join(folder, 'bare')]).then(
        () => false,
        ({ stderr }) => /Unauthorized|logged in/.test(stderr),
      );
    });
    assert.match((await server.refusal('create_experiment')).text, /does not accept these credentials/);

    writeFileSync(join(folder, 'token'), second.token);

    await assertWorks(server);
  });

  test('an exec plugin is asked once for as long as its token holds', async (t) => {
    const folder = scratch.folder('kube');
    const answer = JSON.stringify({ kind: 'ExecCredential', status: { token: (await account()).token } });
    const script = `#!/bin/sh\necho "$1 $WORD $KUBERNETES_EXEC_INFO" >>${folder}/calls\necho '${answer}'\n`;
    writeFileSync(join(folder, 'plugin'), script, { mode: 0o755 });
    const exec = {
      apiVersion: 'client.authentication.k8s.io/v1',
      command: './plugin',
      args: ['one'],
      env: [{ name: 'WORD', value: 'two' }],
    };
    // The client of the later revision starts the server twice.
    await assertWorks(
      await clusterServerFor(t, { namespace, revision: LEGACY, env: configured({ exec }, { folder }) }),
    );
    assert.match(readFileSync(join(folder, 'calls'), 'utf8'), /^one two \{.*"interactive":false.*\}\n$/);
  });

  test('a missing right is named, with the fix', async (t) => {
    const { text } = await refusalWith(t, configured({ token: (await account({ hasRights: false })).token }));
    assert.match(text, /cannot \w+ resource.*403.*rbac\.yaml/);
  });

  test('what cannot be trusted or used is refused with the cause, and no secret', async (t) => {
    const token = 'a-secret-word';
    const stranger = { 'certificate-authority-data': btoa(rootCertificates[0]) };
    for (const [env, cause] of [
      [configured({ token }), /does not accept these credentials/],
      [configured({ token }, { cluster: stranger }), /certificate/],
      [configured({ token }, { cluster: { 'tls-server-name': 'other.test' } }), /mismatch/],
      [configured({ token }, { cluster: { 'insecure-skip-tls-verify': true } }), /always verified/],
      [configured({ exec: { command: 'sh', args: ['-c', `echo ${token}; exit 3`] } }), /plugin sh exited with 3/],
      [
        { ...configured({ token }), SANDBOX_MCP_KUBERNETES_CONTEXT: 'absent' },
        /no context 'absent'; it has other.*usual/,
      ],
      [{ KUBECONFIG: join(scratch.root, 'absent') }, /no such file, and the server is not in a pod/],
    ]) {
      const error = await refusalWith(t, env);
      assertCode(error, 'DOCKER_UNAVAILABLE');
      assert.match(error.text, cause);
      assert.ok(!error.text.includes(token), error.text);
    }
  });
});
