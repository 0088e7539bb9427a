// What a pod is given, and what is said when the cluster will not have it.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { assertCode, assertFields, assertWarns } from '../support/assertions.mjs';
import { clusterServerFor, kubectl, Namespace } from '../support/cluster.mjs';
import { eventually } from '../support/eventually.mjs';
import { enforcePolicies } from '../support/policy-enforcer.mjs';
import { runWithInput } from '../support/running-program.mjs';
import { NamedSandbox } from '../support/runs.mjs';

const podOf = async (server) => (await server.installation.containers())[0];
const policy = (name, spec) => ({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'NetworkPolicy',
  metadata: { name },
  spec,
});

async function assertNothingLeft({ installation }) {
  await eventually(
    'nothing is left',
    async () => (await installation.namespace.list('pods,networkpolicies', 'sandbox-mcp.cell')).length === 0,
  );
  assert.deepEqual(await installation.networks(), []);
}

/** Admission reads its rules from a cache, which lags behind a change. */
function untilAdmissionSays(namespace, verdict) {
  const containers = [{ name: 'probe', image: 'probe', resources: { limits: { memory: '128Mi' } } }];
  const pod = JSON.stringify({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'probe' }, spec: { containers } });
  const ask = () => namespace.kubectl(['create', '--dry-run=server', '--filename=-'], pod).catch(({ stderr }) => stderr);
  return eventually(`admission says ${verdict}`, async () => verdict.test(await ask()));
}

describe('a pod', { concurrency: 4 }, () => {
  test('has limits, requests and the runtime class, and no token or service links', async (t) => {
    const namespace = await Namespace.create(t);
    const runtimeClass = { apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', metadata: { name: namespace.name } };
    await namespace.apply({ ...runtimeClass, handler: 'runc' });
    t.after(() => kubectl(['delete', 'runtimeclass', namespace.name]));
    await namespace.kubectl(['create', 'service', 'clusterip', 'neighbour', '--tcp=80']);
    const env = { SANDBOX_MCP_RUNTIME: namespace.name, SANDBOX_MCP_KUBERNETES_REQUEST_PERCENT: '25' };
    const server = await clusterServerFor(t, { namespace, env });

    const experiment = await server.createExperiment({
      cpu_limit: 0.4,
      memory_limit: '128MB',
      environment_allowlist: ['COLOUR=vermilion'],
    });

    const pod = await podOf(server);
    assert.equal(pod.spec.runtimeClassName, namespace.name);
    assertFields(pod.spec.containers[0].resources.limits, { cpu: '400m', memory: String(128 << 20) });
    assertFields(pod.spec.containers[0].resources.requests, { cpu: '100m', memory: String(32 << 20) });
    assert.doesNotMatch(JSON.stringify(pod), /vermilion/);
    assert.doesNotMatch(await experiment.output('env; cat /proc/mounts'), /NEIGHBOUR|serviceaccount/);
    assertWarns(experiment.created, /no pids limit/);
  });

  test('is refused a cut network by a cluster that ignores NetworkPolicy', async (t) => {
    const server = await clusterServerFor(t);
    const refusals = await Promise.all([
      server.refusal('create_experiment', { network_mode: 'none' }),
      server.refusal('create_experiment', { allowed_hosts: ['example.test'] }),
    ]);
    for (const error of refusals) {
      assertCode(error, 'UNSUPPORTED');
      assert.match(error.text, /let a forbidden connection through.*plugin that enforces NetworkPolicy/);
    }
    await assertNothingLeft(server);
  });

  for (const direction of ['Egress', 'Ingress']) {
    test(`is refused a cut network by a cluster that enforces ${direction} alone`, async (t) => {
      const namespace = await Namespace.create(t);
      t.after(await enforcePolicies(namespace, [direction]));
      const server = await clusterServerFor(t, { namespace });
      assert.match((await server.refusal('create_experiment', { network_mode: 'none' })).text, /forbidden connection/);
    });
  }

  test('that the cluster does not admit is refused with the fix', async (t) => {
    const namespace = await Namespace.create(t);
    const server = await clusterServerFor(t, { namespace });
    const refusal = async (one) => (await one.refusal('create_experiment')).text;
    const other = await server.startAnother({ env: { ...server.launch.env, SANDBOX_MCP_RUNTIME: 'absent' } });
    assert.match(await refusal(other), /"absent" not found.*SANDBOX_MCP_RUNTIME/);
    await namespace.kubectl(['label', 'namespace', namespace.name, 'pod-security.kubernetes.io/enforce=restricted']);
    await untilAdmissionSays(namespace, /PodSecurity/);
    assert.match(await refusal(server), /PodSecurity.*level 'baseline'/);
    await namespace.kubectl(['label', 'namespace', namespace.name, 'pod-security.kubernetes.io/enforce-']);
    await untilAdmissionSays(namespace, /created/);
    const spec = { limits: [{ type: 'Container', max: { memory: '64Mi' } }] };
    await namespace.apply({ apiVersion: 'v1', kind: 'LimitRange', metadata: { name: 'small' }, spec });
    await untilAdmissionSays(namespace, /maximum memory/);
    assert.match(await refusal(server), /maximum memory usage.*memory_limit/);
  });

  test("is not written off by a server on Docker, which names the pod's backend", async (t) => {
    const server = await clusterServerFor(t);
    const experiment = await server.createExperiment();
    const onDocker = experiment.via(await server.startAnother({ env: { SANDBOX_MCP_BACKEND: 'docker' } }));
    assert.match((await onDocker.refusal('destroy_experiment')).text, /SANDBOX_MCP_BACKEND=kubernetes/);
    const { report } = await onDocker.call('destroy_experiment', { discard_changes: true });
    assertWarns(report, /If it is still on https:.*namespace/);
  });

  test("of doctor's shows that such a cluster cuts no network, and what it does enforce", async (t) => {
    const { installation } = await clusterServerFor(t);
    const { checks } = JSON.parse((await runWithInput(installation, ['doctor', '--json'])).stdout);
    const { network, memory } = Object.fromEntries(checks.map((check) => [check.name, check]));
    assertFields(network, { status: 'failed', detail: /plugin that enforces NetworkPolicy/ });
    assertFields(memory, { status: 'passed', detail: /killed/ });
  });

  test('reaches no other where the policy bites, and is refused where another policy would open it', async (t) => {
    const namespace = await Namespace.create(t);
    t.after(await enforcePolicies(namespace));
    const server = await clusterServerFor(t, { namespace });
    const open = await server.createExperiment();
    await open.output('echo hello >index.html; httpd -p 8080');
    const fetchPage = `wget -qO- http://${(await podOf(server)).status.podIP}:8080/`;
    const [cut, other] = await Promise.all([
      server.createExperiment({ network_mode: 'none' }),
      server.createExperiment(),
    ]);

    assertFields(await other.run(fetchPage), { stdout: 'hello\n' });
    assertFields(await cut.run(`timeout 2 ${fetchPage}`), { stdout: '' });

    await namespace.apply(policy('wide-open', { podSelector: {}, policyTypes: ['Ingress'], ingress: [{}] }));
    const error = await server.refusal('create_experiment', { network_mode: 'none' });
    assertCode(error, 'UNSUPPORTED');
    assert.match(error.text, /'wide-open' would let traffic through/);
  });

  test('that stays Pending, or has no shell, is given up with the cause', async (t) => {
    const env = {
      SANDBOX_MCP_DOCKER_TIMEOUT_SECONDS: '8',
      SANDBOX_MCP_KUBERNETES_REQUEST_PERCENT: '100',
      SANDBOX_MCP_MAX_MEMORY_LIMIT: '100000GB',
    };
    const server = await clusterServerFor(t, { env });
    const [pending, empty] = await Promise.all([
      server.refusal('create_experiment', { cpu_limit: 0.1, memory_limit: '100000GB' }),
      server.refusal('create_experiment', { cpu_limit: 0.1, memory_limit: '64MB', base_image: 'sandbox-test/empty' }),
    ]);
    assert.match(pending.text, /still Pending.*Insufficient memory/);
    assert.match(empty.text, /needs sh, sleep/);
    await assertNothingLeft(server);
  });

  test('beyond a quota is refused as CAPACITY_EXCEEDED', async (t) => {
    const namespace = await Namespace.create(t);
    await namespace.kubectl(['create', 'quota', 'tight', '--hard=pods=0']);
    await eventually('the quota counts', async () => (await namespace.list('quota'))[0].status.used);
    const error = await (await clusterServerFor(t, { namespace })).refusal('create_experiment');
    assertCode(error, 'CAPACITY_EXCEEDED');
    assert.match(error.text, /exceeded quota: tight/);
  });

  test('that is evicted for its disk says so', async (t) => {
    const server = await clusterServerFor(t, { env: { SANDBOX_MCP_MAX_DISK_BYTES: '20MB' } });
    const experiment = await server.createExperiment();
    await experiment.output('head -c 40000000 /dev/zero >big');
    await eventually('it is evicted', async () => (await podOf(server)).status.phase === 'Failed');
    assert.match((await experiment.refusal('read_sandbox_file', { path: 'big' })).text, /Evicted.*disk limit is 20MB/);
    assertFields(await experiment.call('destroy_experiment'), { status: 'DESTROYED' });
  });

  test('whose guest is killed for memory comes back with its workspace, and says why', async (t) => {
    const server = await clusterServerFor(t);
    const experiment = await server.createExperiment({ memory_limit: '64MB' });
    await experiment.writeFile('kept', 'kept\n');
    // As on cgroup v2, where the kernel kills all of a container at once. The shell lowers its own score too:
    // killed before the guest, it might be reported as an ordinary exit.
    await experiment.output('echo 1000 >/proc/1/oom_score_adj');
    const hogs = 'for n in $(seq 8); do dd if=/dev/zero of=/dev/null bs=16M & done; wait';
    assertFields(await experiment.run(`echo 0 >/proc/self/oom_score_adj || exit; ${hogs}`), {
      status: 'FAILED',
      error: /out of memory/,
    });
    const job = await experiment.run('cat kept');
    assertFields(job, { stdout: 'kept\n' });
    assertWarns(job, /out of memory.*workspace is intact.*installed elsewhere are gone/);
  });

  test('ends at its TTL with no server alive, stays down, and goes at the next sweep', async (t) => {
    const server = await clusterServerFor(t);
    await new NamedSandbox(server).output('true', { ttl_seconds: 8 });
    await server.kill();

    await eventually('it has ended', async () => (await podOf(server)).status.phase === 'Succeeded');

    assert.equal((await podOf(server)).status.containerStatuses[0].restartCount, 0);
    await (await server.startAnother()).untilSwept();
    await assertNothingLeft(server);
  });

  test('cannot have what only Docker gives', async (t) => {
    const server = await clusterServerFor(t);
    for (const request of [{ network_mode: 'restricted' }, { run_entrypoint: true }]) {
      assertCode(await server.refusal('create_experiment', request), 'UNSUPPORTED');
    }
  });
});
