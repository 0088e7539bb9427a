import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { walkNodeUpgrade } from '../clients/node-walk.mjs';
import { TWO_CALLS_ENV } from '../clients/two-calls.mjs';
import { assertFields } from '../support/assertions.mjs';
import { ClusterInstallation, clusterServerFor, killGuestOf, Namespace } from '../support/cluster.mjs';
import { enforcePolicies } from '../support/policy-enforcer.mjs';
import { makeProject } from '../support/project.mjs';
import { describeContract } from './contract.mjs';

const namespace = await Namespace.create();
after(await enforcePolicies(namespace));

describeContract('Kubernetes', {
  install: () => new ClusterInstallation(namespace),
  copiesWorkspaceOnly: true,
  startsNoSpares: true,
  restartSandbox: killGuestOf,
  doctorFinds: { pids: 'not_checked' },
});

test('an environment that lies in the workspace is cached', async (t) => {
  const env = { ...TWO_CALLS_ENV, SANDBOX_MCP_TOOLCHAIN_IMAGES: '{"node": "sandbox-test/node22"}' };
  const server = await clusterServerFor(t, { namespace, env: { ...env, SANDBOX_MCP_DEFAULT_NETWORK_MODE: 'none' } });
  const project_path = makeProject(server, { 'package.json': '{"scripts": {"test": "node --test"}}' });
  for (const cached of [false, true]) {
    const experiment = await server.createExperiment({ project_path });
    assertFields(experiment.created.environment, { status: 'ready', cached });
    await experiment.output('test -f package-lock.json');
  }
});

test('the Node walk runs on the cluster', async (t) => {
  const server = await clusterServerFor(t, { namespace, env: { SANDBOX_MCP_DEFAULT_NETWORK_MODE: 'none' } });
  assert.equal((await walkNodeUpgrade(server, ({ title }) => t.diagnostic(title))).changes.files_changed, 3);
});
