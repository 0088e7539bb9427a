import { after } from 'node:test';
import { ClusterInstallation, Namespace } from '../support/cluster.mjs';
import { enforcePolicies } from '../support/policy-enforcer.mjs';
import { describeContract } from './contract.mjs';

const namespace = await Namespace.create();
after(await enforcePolicies(namespace));

describeContract('Kubernetes', {
  install: () => new ClusterInstallation(namespace),
  copiesWorkspaceOnly: true,
  doctorFinds: { pids: 'failed' },
});
