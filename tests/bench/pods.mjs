import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { clusterServerFor, kubectl, Namespace } from '../support/cluster.mjs';
import { enforcePolicies } from '../support/policy-enforcer.mjs';

const CROWD = 10;

async function adminAccess() {
  const { clusters, users } = JSON.parse(await kubectl(['config', 'view', '--raw', '--output=json']));
  const { cluster } = clusters[0];
  const { user } = users[0];
  const [ca, cert, key] = [
    cluster['certificate-authority-data'],
    user['client-certificate-data'],
    user['client-key-data'],
  ].map((data) => Buffer.from(data, 'base64'));
  return { url: cluster.server, agent: new https.Agent({ ca, cert, key }) };
}

/** One WebSocket, with a resumed TLS session, until the command's status comes. */
async function podExec({ url, agent }, { namespace, name }) {
  const target = `${url}/api/v1/namespaces/${namespace}/pods/${name}/exec?stdout=1&command=sh&command=-c&command=true`;
  const headers = {
    Connection: 'Upgrade',
    Upgrade: 'websocket',
    'Sec-WebSocket-Version': '13',
    'Sec-WebSocket-Key': randomBytes(16).toString('base64'),
    'Sec-WebSocket-Protocol': 'v4.channel.k8s.io',
  };
  const request = https.get(target, { agent, headers }, ({ statusCode }) =>
    request.destroy(new Error(`${statusCode}`)),
  );
  const [, socket, head] = await once(request, 'upgrade');
  let received = head.toString();
  for await (const chunk of socket) {
    if ((received += chunk).includes('"status"')) break;
  }
  assert.match(received, /"status":"Success"/);
}

async function compareCommands(server, compare) {
  const experiment = await server.createExperiment();
  const [{ metadata }] = await server.installation.containers();
  const access = await adminAccess();
  const execute = async (args) => assert.equal((await experiment.call('execute_experiment', args)).exit_code, 0);
  await compare('sh -c true on Kubernetes', [
    { name: 'pods/exec', run: () => podExec(access, metadata) },
    { name: 'execute_experiment with command', run: () => execute({ command: 'true' }) },
    { name: 'execute_experiment with argv', run: () => execute({ argv: ['sh', '-c', 'true'] }) },
  ]);
  await experiment.call('destroy_experiment');
}

async function compareCreations(server, compare) {
  const rows = ['enabled', 'none'].map((network_mode) => ({
    name: `create_experiment, network ${network_mode}`,
    run: () => server.createExperiment({ network_mode }),
    tidy: (experiment) => experiment.call('destroy_experiment'),
  }));
  await compare('A new pod', rows, 0.05);
}

async function showMemory(server) {
  const resident = (status) => Number(/RssAnon:\s*(\d+)/.exec(status)[1]);
  const ofServer = () => resident(readFileSync(`/proc/${server.pid}/status`, 'utf8'));
  const before = ofServer();
  const crowd = [];
  while (crowd.length < CROWD) crowd.push(await server.createExperiment());
  const growth = Math.round((ofServer() - before) / CROWD);
  const usage = 'cat /sys/fs/cgroup/memory.current || cat /sys/fs/cgroup/memory/memory.usage_in_bytes';
  const own = Math.round(Number(await crowd[0].output(usage)) / 1024);
  console.log(`\nEach of ${CROWD} idle sandboxes takes ${own} KB in its container, and ${growth} KB in the server`);
}

/** What a command and a sandbox cost on Kubernetes. */
export async function pods({ compare }) {
  const cleanUps = [];
  const scope = { after: (cleanUp) => cleanUps.unshift(cleanUp) };
  try {
    const namespace = await Namespace.create(scope);
    const server = await clusterServerFor(scope, { namespace });
    await compareCommands(server, compare);
    scope.after(await enforcePolicies(namespace));
    await compareCreations(server, compare);
    await showMemory(server);
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
