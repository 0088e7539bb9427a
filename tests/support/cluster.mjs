// The private Kubernetes. `./dev test` runs these tests inside its network, with kubectl on PATH.
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { after } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { eventually } from './eventually.mjs';
import { Installation } from './installation.mjs';
import { startServer } from './server.mjs';

/** Spares a test the proof that the network is cut. */
const WITH_NETWORK = { SANDBOX_MCP_DEFAULT_NETWORK_MODE: 'enabled' };

const script = fileURLToPath(new URL('test-cluster', import.meta.url));

/** Never KUBECONFIG, so that a test cannot land on somebody's own cluster by accident. */
function clusterDir() {
  const folder = process.env.SANDBOX_TEST_CLUSTER_DIR;
  if (!folder) throw new Error('SANDBOX_TEST_CLUSTER_DIR must name the test cluster; `./dev test FILE` sets it');
  return folder;
}

export const adminKubeconfig = () => join(clusterDir(), 'kubeconfig');

export const cacheDir = () => join(clusterDir(), 'cluster-state/cache');

async function run(program, args, input = '') {
  const running = promisify(execFile)(program, args, { maxBuffer: 1 << 26 });
  running.child.stdin.on('error', () => {}).end(input);
  return (await running).stdout;
}

/** As the administrator. Resolves to its output. */
export const kubectl = (args, input) =>
  run('kubectl', ['--kubeconfig', adminKubeconfig(), '--cache-dir', cacheDir(), ...args], input);

/** As root in the node's network. */
export const onNode = (...argv) => run(script, ['root', clusterDir(), ...argv]);

/** Imports an image of the private engine. */
export const loadImage = (dockerHost, image) =>
  run('sh', ['-c', 'docker -H "$0" save "$1" | "$2" load "$3"', dockerHost, image, script, clusterDir()]);

/** A namespace, which keeps a test's objects, quotas and rights apart from those of others. */
export class Namespace {
  constructor(name = `test-${randomBytes(4).toString('hex')}`) {
    this.name = name;
  }

  /** One that goes when the test `t`, or else the file, ends. */
  static async create(t) {
    const namespace = new Namespace();
    await kubectl(['create', 'namespace', namespace.name]);
    const remove = () => kubectl(['delete', 'namespace', namespace.name, '--wait=false']);
    t ? t.after(remove) : after(remove);
    await eventually('it has its account', async () => (await namespace.list('serviceaccounts')).length > 0);
    return namespace;
  }

  kubectl(args, input) {
    return kubectl(['--namespace', this.name, ...args], input);
  }

  async list(kind, selector = '') {
    return JSON.parse(await this.kubectl(['get', kind, '--selector', selector, '--output=json'])).items;
  }

  /** Null if there is no such pod. */
  async pod(name) {
    return JSON.parse((await this.kubectl(['get', 'pod', name, '--ignore-not-found', '--output=json'])) || 'null');
  }

  apply(object) {
    return this.kubectl(['apply', '--filename=-'], JSON.stringify(object));
  }
}

/** An installation whose sandboxes are pods in that namespace. */
export class ClusterInstallation extends Installation {
  constructor(namespace) {
    super();
    this.namespace = namespace;
  }

  env(overrides) {
    return super.env({
      KUBECONFIG: adminKubeconfig(),
      SANDBOX_MCP_BACKEND: 'kubernetes',
      SANDBOX_MCP_KUBERNETES_SANDBOX_NAMESPACE: this.namespace.name,
      // The one node has to hold many.
      SANDBOX_MCP_KUBERNETES_REQUEST_PERCENT: '1',
      ...overrides,
    });
  }

  get #selector() {
    return `sandbox-mcp.instance=${this.instanceId}`;
  }

  async containers() {
    return (await this.namespace.list('pods', this.#selector)).map((pod) => ({ Id: pod.metadata.name, ...pod }));
  }

  networks() {
    return this.namespace.list('networkpolicies', this.#selector);
  }

  removeContainer(name) {
    return this.namespace.kubectl(['delete', 'pod', name]);
  }

  removeObjects() {
    return this.namespace.kubectl(['delete', 'pods,networkpolicies', '--selector', this.#selector, '--wait=false']);
  }
}

/** A server in that namespace, or a new one, until the test `t` ends. Unless told, its sandboxes have the network. */
export async function clusterServerFor(t, { namespace, env, ...options } = {}) {
  const installation = new ClusterInstallation(namespace ?? (await Namespace.create(t)));
  const server = await startServer({ installation, env: { ...WITH_NETWORK, ...env }, ...options });
  t.after(() => server.close().finally(() => installation.remove()));
  return server;
}

/** Has the cluster start a container of the experiment's pod again, as after a kill for lack of memory. */
export async function killGuestOf(server, experiment, isChosen = ({ name }) => name === 'sandbox') {
  const { namespace } = server.installation;
  const pod = await experiment.containerId();
  const status = async () => (await namespace.pod(pod)).status.containerStatuses.find(isChosen);
  const before = await status();
  await run(script, ['kill', clusterDir(), before.containerID.split('//')[1]]);
  await eventually('it has started again', async () => {
    const { restartCount, state } = await status();
    return restartCount > before.restartCount && !state.waiting;
  });
}
