// The images behind forks and snapshots: their depth, their volumes, their loss, and the pause that makes them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { outputOf } from '../support/command-line.mjs';
import { dockerHost, engineRequest, inspectContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { writeTree } from '../support/project.mjs';
import { answer, engineProxyFor } from '../support/proxy.mjs';
import { serverFor } from '../support/server.mjs';
import { imageFor } from '../support/service-image.mjs';
import { sha256 } from '../support/tree-hash.mjs';

const AWKWARD = 'two "words" $HOME \\ and\na line';
const CONFIG = { User: '1000', Env: [`GREETING=${AWKWARD}`], Entrypoint: ['sh', '-c', 'echo serving; sleep 900'] };

/** Busybox under `CONFIG`, padded to as many layers as Docker allows. Resolves to its name. */
async function deepestImageFor(t, installation) {
  const cwd = installation.folder();
  const tar = (args, input) => execFileSync('tar', args, { cwd, input, maxBuffer: 1 << 28 });
  const read = (path) => readFileSync(`${cwd}/${path}`);
  tar(['-x'], await engineRequest('GET', '/images/sandbox-test/busybox/get'));
  const [{ Config, Layers }] = JSON.parse(read('manifest.json'));
  writeTree(cwd, { padding: '' });
  tar(['-cf', 'padding.tar', 'padding']);
  while (Layers.length < 125) Layers.push('padding.tar');
  const { architecture, os } = JSON.parse(read(Config));
  const rootfs = { type: 'layers', diff_ids: Layers.map((path) => `sha256:${sha256(read(path))}`) };
  const name = `sandbox-test/${randomUUID()}:latest`;
  writeTree(cwd, {
    'config.json': JSON.stringify({ architecture, os, rootfs, config: CONFIG }),
    'manifest.json': JSON.stringify([{ Config: 'config.json', Layers, RepoTags: [name] }]),
  });
  await engineRequest('POST', '/images/load', tar(['-c', '.']), { headers: { 'Content-Type': 'application/x-tar' } });
  t.after(() => engineRequest('DELETE', `/images/${name}?force=1`));
  return name;
}

async function assertKeepsConfig(server, copy) {
  assert.equal(await copy.output('id -u; printf %s "$GREETING"'), `1000\n${AWKWARD}`);
  const waiting = { job_id: copy.created.entrypoint_job_id, wait_for: 'serving' };
  assertFields(await server.call('get_job_result', waiting), { matched: true });
}

describe('the image of a copy', { concurrency: 3 }, () => {
  test('is flattened when there are too many layers, and keeps its settings and its owners', async (t) => {
    const server = await serverFor(t);
    const base_image = await deepestImageFor(t, server.installation);
    const parent = await server.createExperiment({ base_image, run_entrypoint: true });
    await parent.output('echo kept >file; chmod 640 file; ln -s ../../nowhere link; touch /tmp/scratch');

    const [child] = await parent.fork('child');
    const [grandchild] = await child.fork('grandchild');

    await assertKeepsConfig(server, grandchild);
    assert.equal(await grandchild.output('stat -c %u:%a file; readlink link; ls /tmp'), '1000:640\n../../nowhere\n');
    assert.deepEqual((await grandchild.changedPaths()).created, ['file', 'link']);
    const { RootFS } = await engineRequest('GET', `/images/${(await grandchild.container()).Image}/json`);
    assert.ok(RootFS.Layers.length <= 3, `${RootFS.Layers.length} layers`);
    for (const experiment of [parent, child, grandchild]) await experiment.call('destroy_experiment');
    assert.deepEqual([await server.installation.images(), await server.installation.containers()], [[], []]);
  });

  test("is made though the containerd store has dropped the sandbox's image", async (t) => {
    const routes = { 'GET /images/sha256%3AID/json': (request, response) => answer(response, 404, {}) };
    const info = { DriverStatus: [['driver-type', 'io.containerd.snapshotter.v1']] };
    const server = await serverFor(t, await engineProxyFor(t, { info, routes }));
    const parent = await server.createExperiment({ base_image: await imageFor(t, CONFIG), run_entrypoint: true });
    await parent.output('echo kept >file');

    const [fork] = await (await parent.fork('child'))[0].fork('grandchild');

    assert.equal(await fork.output('cat file'), 'kept\n');
    await assertKeepsConfig(server, fork);
  });

  test("holds what is in the image's volumes, but not the variables", async (t) => {
    const server = await serverFor(t);
    const parent = await server.createExperiment({
      base_image: await imageFor(t, { Cmd: ['sh'], Volumes: { '/var/data': {}, '/workspace': {} } }),
      environment_allowlist: ['COLOUR=ultra=marine'],
    });
    await parent.output('cd /var/data; echo row >table; touch dropped; chown -R 70 .; chmod 700 .; echo edit >$OLDPWD/a');
    const [child] = await parent.fork('child');
    await child.output('rm /var/data/dropped; ln -s ../../etc/hosts /var/data/link');

    const [fork] = await child.fork('grandchild');

    assert.equal(
      await fork.output('cat a; cd /var/data; cat table; ls; stat -c %u:%a . table'),
      'edit\nrow\nlink\ntable\n70:700\n70:644\n',
    );
    const saved = await engineRequest('GET', `/images/${(await fork.container()).Image}/get`);
    assert.equal(saved.includes('ultra=marine'), false);
  });

  test('is listed as gone once it was removed, and not when the engine is only out of reach', async (t) => {
    const server = await serverFor(t);
    const experiment = await server.createExperiment();
    await experiment.call('snapshot_experiment', { name: 'kept' });
    const { snapshot_id } = await experiment.call('snapshot_experiment', { name: 'removed' });
    const statuses = async (via) => (await via.read('sandbox://snapshots')).snapshots.map(({ status }) => status);

    await engineRequest('DELETE', `/images/sandbox-mcp-snapshot:${snapshot_id}`);

    assert.deepEqual(await statuses(server), ['GONE', 'READY']);
    assert.match(outputOf(server.installation, ['ls', '-s']), /removed.*gone/);
    const env = { SANDBOX_MCP_DOCKER_HOST: `unix://${server.installation.root}/absent.sock` };
    assert.deepEqual(await statuses(await server.startAnother({ env })), ['READY', 'READY']);
  });

  test("pauses its sandbox, and a call waits for that rather than advise 'docker unpause'", async (t) => {
    const server = await serverFor(t);
    const experiment = await server.createExperiment();
    const id = await experiment.containerId();
    await server.kill();
    await engineRequest('POST', `/containers/${id}/pause`);
    const engine = await engineProxyFor(t, {});
    const looks = () => engine.requests.filter(({ route }) => route === `GET /containers/${id}/json`).length;

    const output = experiment.via(await server.startAnother(engine)).output('echo awake');
    await Promise.race([output, eventually('it has seen the pause', () => looks() > 2)]);
    await engineRequest('POST', `/containers/${id}/unpause`);

    assert.equal(await output, 'awake\n');
  });

  test('that its server did not live to finish leaves no sandbox paused', async (t) => {
    const engine = await engineProxyFor(t, { routes: { 'POST /images/create': () => {}, 'GET /containers/ID/export': () => {} } });
    const server = await serverFor(t, engine);
    const base_image = await imageFor(t, { Cmd: ['sh'], Volumes: { '/data': {} } });
    const experiment = await server.createExperiment({ base_image });
    const id = await experiment.containerId();
    const forking = experiment.fork('one').catch(() => {});
    await eventually('it is paused', async () => (await inspectContainer(id)).State.Paused);
    await Promise.all([server.kill(), forking]);

    const next = await server.startAnother({ env: { SANDBOX_MCP_DOCKER_HOST: dockerHost() } });

    assert.equal(await experiment.via(next).output('echo awake'), 'awake\n');
  });
});
