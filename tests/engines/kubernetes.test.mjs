import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { walkNodeUpgrade } from '../clients/node-walk.mjs';
import { ClusterInstallation, clusterServerFor, Namespace } from '../support/cluster.mjs';
import { enforcePolicies } from '../support/policy-enforcer.mjs';
import { describeContract } from './contract.mjs';

const namespace = await Namespace.create();
after(await enforcePolicies(namespace));

describeContract('Kubernetes', {
  install: () => new ClusterInstallation(namespace),
  copiesWorkspaceOnly: true,
  startsNoSpares: true,
  doctorFinds: { pids: 'not_checked' },
});

test('the Node walk runs on the cluster', async (t) => {
  const server = await clusterServerFor(t, { namespace, env: { SANDBOX_MCP_DEFAULT_NETWORK_MODE: 'none' } });
  assert.equal((await walkNodeUpgrade(server, ({ title }) => t.diagnostic(title))).changes.files_changed, 3);
});
