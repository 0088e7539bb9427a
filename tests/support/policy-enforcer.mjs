// Plays a network plugin: turns the test cluster's NetworkPolicies into firewall rules on its node.
import { setTimeout as pause } from 'node:timers/promises';
import { onNode } from './cluster.mjs';

const selected = (pods, { matchLabels = {} }) =>
  pods
    .filter(({ metadata }) => Object.entries(matchLabels).every(([key, value]) => metadata.labels?.[key] === value))
    .map(({ status }) => status.podIP);

const DIRECTIONS = {
  Egress: { own: '-s', other: '-d', rules: ({ egress = [] }) => egress.map(({ to, ports }) => [to, ports]) },
  Ingress: { own: '-d', other: '-s', rules: ({ ingress = [] }) => ingress.map(({ from, ports }) => [from, ports]) },
};

/** Only pod selectors and ports are understood. */
function rulesFor(direction, policies, pods) {
  const { own, other, rules } = DIRECTIONS[direction];
  const allowing = [];
  const dropping = [];
  for (const { spec } of policies.filter((policy) => policy.spec.policyTypes.includes(direction))) {
    for (const pod of selected(pods, spec.podSelector)) {
      dropping.push(`${own} ${pod} -j DROP`);
      for (const [peers = [], ports] of rules(spec)) {
        for (const peer of peers.flatMap(({ podSelector }) => selected(pods, podSelector))) {
          allowing.push(...ports.map(({ port }) => `${own} ${pod} ${other} ${peer} -p tcp --dport ${port} -j RETURN`));
        }
      }
    }
  }
  return ['-m conntrack --ctstate ESTABLISHED -j RETURN', ...allowing, ...dropping];
}

/** Enforces the policies of one namespace until the returned function is called. */
export async function enforcePolicies(namespace, directions = Object.keys(DIRECTIONS)) {
  const chains = directions.map((direction) => [direction, `${namespace.name}-${direction}`]);
  const restore = (lines) =>
    onNode('sh', '-c', 'echo "$0" | iptables-restore --wait --noflush', ['*mangle', ...lines, 'COMMIT'].join('\n'));
  const emptied = (chain) => `:${chain} - [0:0]`;
  await restore(chains.flatMap(([, chain]) => [emptied(chain), `-A PREROUTING -j ${chain}`]));

  let isOver = false;
  let written;
  const reconcile = async () => {
    const objects = await namespace.list('pods,networkpolicies');
    const pods = objects.filter(({ kind, status }) => kind === 'Pod' && status.podIP && status.phase === 'Running');
    const policies = objects.filter(({ kind }) => kind === 'NetworkPolicy');
    const lines = chains.flatMap(([direction, chain]) => [
      emptied(chain),
      ...rulesFor(direction, policies, pods).map((rule) => `-A ${chain} ${rule}`),
    ]);
    if (String(lines) !== written) await restore(lines);
    written = String(lines);
  };
  const loop = (async () => {
    while (!isOver) await Promise.all([reconcile(), pause(400)]);
  })();

  return async () => {
    isOver = true;
    await loop;
    await restore(chains.flatMap(([, chain]) => [emptied(chain), `-D PREROUTING -j ${chain}`, `-X ${chain}`]));
  };
}
