// The test engine in the guise of Podman and of Docker's snap, in ways that the real ones cannot be had here.
import assert from 'node:assert/strict';
import { json } from 'node:stream/consumers';
import { describe, test } from 'node:test';
import { assertCode, assertFields, assertWarns } from '../support/assertions.mjs';
import { engineRequest } from '../support/engine.mjs';
import { answer, engineProxyFor } from '../support/proxy.mjs';
import { serverFor } from '../support/server.mjs';
import { imageFor } from '../support/service-image.mjs';

/** What Podman's `/info` says on cgroup v2. */
const CGROUP_V2 = { CgroupVersion: '2', CpuCfsQuota: false, MemoryLimit: false, SwapLimit: false };

async function podmanFor(t, { Version = '5.8.2', cgroupControllers = ['cpu', 'memory', 'pids'], routes } = {}) {
  const version = { ...(await engineRequest('GET', '/version')), Version, Components: [{ Name: 'Podman Engine' }] };
  const engine = await engineProxyFor(t, {
    info: CGROUP_V2,
    routes: {
      'GET /version': (request, response) => answer(response, 200, { ...version, ApiVersion: '1.41' }),
      'GET /v4.0.0/libpod/info': (request, response) => answer(response, 200, { host: { cgroupControllers } }),
      ...routes,
    },
  });
  return { server: await serverFor(t, { env: engine.env }), requests: engine.requests };
}

describe('an engine that says it is', { concurrency: 3 }, () => {
  test('Podman on cgroup v2 gets the CPU limit, and is told to pause for a commit', async (t) => {
    const { server, requests } = await podmanFor(t);
    const experiment = await server.createExperiment({ cpu_limit: 0.5 });
    assertFields(experiment.created, { warnings: [] });
    assertFields((await experiment.container()).HostConfig, { NanoCpus: 5e8 });

    await experiment.call('snapshot_experiment');
    assertFields(requests.find(({ route }) => route === 'POST /commit').query, { pause: 'true' });
  });

  test('Podman without the cpu controller gets a warning that names that limit', async (t) => {
    const { server } = await podmanFor(t, { cgroupControllers: ['memory', 'pids'] });
    const { created } = await server.createExperiment();
    assertWarns(created, /cannot enforce the cpu limit/);
    assert.equal(created.warnings.filter((warning) => warning.includes('cannot enforce')).length, 1);
  });

  test('an old Podman is refused forks and restricted networks, with the version that they need', async (t) => {
    const message = 'strconv.ParseBool: parsing "strict": invalid syntax';
    const routes = { 'POST /v4.0.0/libpod/networks/create': (request, response) => answer(response, 500, { message }) };
    const { server } = await podmanFor(t, { Version: '4.3.1', routes });
    const experiment = await server.createExperiment();

    const refusal = await experiment.refusal('fork_experiment', { objectives: ['a'] });
    assertFields(refusal, { code: 'UNSUPPORTED', text: /Podman 4\.9\.3 or later, and this is 4\.3\.1/ });
    assertCode(await server.refusal('create_experiment', { network_mode: 'restricted' }), 'UNSUPPORTED');
  });

  test('Podman before 5.6 is refused copies of an image with volumes, and of no other', async (t) => {
    const { server } = await podmanFor(t, { Version: '5.5.2' });
    const base_image = await imageFor(t, { Cmd: ['sh'], Volumes: { '/data': {} } });
    const experiment = await server.createExperiment({ base_image });
    const refused = { code: 'UNSUPPORTED', text: /volumes need Podman 5\.6\.0 or later, and this is 5\.5\.2/ };

    assertFields(await experiment.refusal('fork_experiment', { objectives: ['a'] }), refused);
    assertFields(await experiment.refusal('snapshot_experiment'), refused);

    assert.equal(await experiment.output('echo awake'), 'awake\n');
    await (await server.createExperiment()).fork('plain');
  });

  test("Docker's snap is not asked for no-new-privileges, and commands have the flag all the same", async (t) => {
    const create = async (request, response) => {
      const config = await json(request);
      if (config.HostConfig.SecurityOpt) return answer(response, 400, { message: 'operation not permitted' });
      answer(response, 201, await engineRequest('POST', '/containers/create', config));
    };
    const info = { DockerRootDir: '/var/snap/docker/common/var-lib-docker' };
    const server = await serverFor(t, await engineProxyFor(t, { info, routes: { 'POST /containers/create': create } }));
    assert.match(await (await server.createExperiment()).output('cat /proc/self/status'), /^NoNewPrivs:\s+1$/m);
  });
});
