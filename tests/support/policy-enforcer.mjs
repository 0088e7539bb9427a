// Plays a network plugin: turns the test cluster's NetworkPolicies into firewall rules on its node.
import { setTimeout as pause } from 'node:timers/promises';
import { onNode } from './cluster.mjs';

const selected = (pods, { matchLabels = {} }) =>
  pods
    .filter(({ metadata }) => Object.entries(matchLabels).every(([key, value]) => metadata.labels?.[key] === value))
    .map(({ status }) => status.podIP);

/** The rules for what leaves the pods. Only pod selectors and ports are understood. */
function rulesFor(policies, pods) {
  const allowing = [];
  const dropping = [];
  for (const { spec } of policies.filter((policy) => policy.spec.policyTypes.includes('Egress'))) {
    for (const source of selected(pods, spec.podSelector)) {
      dropping.push(`-s ${source} -j DROP`);
      for (const { to, ports } of spec.egress ?? []) {
        for (const target of to.flatMap(({ podSelector }) => selected(pods, podSelector))) {
          allowing.push(...ports.map(({ port }) => `-s ${source} -d ${target} -p tcp --dport ${port} -j RETURN`));
        }
      }
    }
  }
  return ['-m conntrack --ctstate ESTABLISHED -j RETURN', ...allowing, ...dropping];
}

/** Enforces the policies of one namespace until the returned function is called. */
export async function enforcePolicies(namespace) {
  const chain = namespace.name;
  const iptables = (...args) => onNode('iptables', '--wait', '--table', 'mangle', ...args);
  await iptables('--new-chain', chain);
  await iptables('--append', 'PREROUTING', '--jump', chain);

  let isOver = false;
  let written;
  const reconcile = async () => {
    const objects = await namespace.list('pods,networkpolicies');
    const pods = objects.filter(({ kind, status }) => kind === 'Pod' && status.podIP && status.phase === 'Running');
    const policies = objects.filter(({ kind }) => kind === 'NetworkPolicy');
    const rules = rulesFor(policies, pods).map((rule) => `-A ${chain} ${rule}`);
    const table = ['*mangle', `:${chain} - [0:0]`, ...rules, 'COMMIT'].join('\n');
    if (table !== written) await onNode('sh', '-c', 'echo "$0" | iptables-restore --wait --noflush', table);
    written = table;
  };
  const loop = (async () => {
    while (!isOver) await Promise.all([reconcile(), pause(400)]);
  })();

  return async () => {
    isOver = true;
    await loop;
    await iptables('--delete', 'PREROUTING', '--jump', chain);
    await iptables('--flush', chain);
    await iptables('--delete-chain', chain);
  };
}
