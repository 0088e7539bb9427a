import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { engineRequest, removeContainer, startContainer } from '../support/engine.mjs';
import { makeProject, named, withMode } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

/** Busybox with other settings, removed when the test `t` ends. */
async function variantOfBusybox(t, config) {
  const name = `sandbox-test/variant-${randomUUID()}`;
  const id = await startContainer({
    Image: 'sandbox-test/busybox',
    Cmd: ['true'],
    HostConfig: { NetworkMode: 'none' },
  });
  await engineRequest('POST', `/commit?container=${id}&repo=${name}&pause=0`, config).finally(() =>
    removeContainer(id),
  );
  t.after(() => engineRequest('DELETE', `/images/${name}?force=1`));
  return name;
}

test("an image's user runs the commands, and owns and can change all of the workspace", async () => {
  const project_path = makeProject(server, { ...named(['a', 'src/b']), private: withMode(0o600, '') });
  const experiment = await server.createExperiment({ project_path, base_image: 'sandbox-test/nonroot' });
  await experiment.writeFile('new/written', 'x');

  assert.equal(await experiment.output('id -u; id -g; echo $HOME >/dev/stdout'), '1000\n1000\n/home/app\n');
  assert.equal(await experiment.output('find . ! -user 1000 -o ! -group 1000'), '');
  await experiment.output('echo x >>private && echo x >>new/written && rm -r src && touch c /tmp/c');
  assert.deepEqual(await experiment.changedPaths(), {
    created: ['c', 'new/written'],
    modified: ['private'],
    deleted: ['src/b'],
  });
  assertFields(await experiment.run('touch /etc/new'), { exit_code: 1, stderr: /Permission denied/ });
  assert.match(await experiment.output('grep CapEff /proc/self/status'), /\s0+\n$/);
});

test("SANDBOX_USER overrides the image's user", async (t) => {
  const other = await serverFor(t, { env: { SANDBOX_MCP_SANDBOX_USER: '1234:5678' } });
  const experiment = await other.createExperiment({ project_path: makeProject(other, named(['a'])) });
  assert.equal(await experiment.output('id -u; id -g; stat -c %u:%g . a'), '1234\n5678\n1234:5678\n1234:5678\n');
});

test('in an image with no files at all, the file tools and argv work, and a command explains itself', async () => {
  // Busybox with the libraries that it needs where it is not a static build.
  const donor = await server.createExperiment({
    setup_commands: ['cp /bin/busybox .; [ ! -d /lib ] || cp -L /lib/*.so* .'],
  });
  const { artifacts } = await donor.call('collect_artifacts', { patterns: ['*'] });
  const files = artifacts.map(({ host_path }) => [basename(host_path), withMode(0o755, readFileSync(host_path))]);
  const project_path = makeProject(server, Object.fromEntries(files));
  const loader = files
    .filter(([name]) => name.startsWith('ld-'))
    .flatMap(([name]) => [`./${name}`, '--library-path', '.']);
  const experiment = await server.createExperiment({ project_path, base_image: 'sandbox-test/empty' });

  await experiment.writeFile('note', 'hello');
  assert.equal(await experiment.readFile('note'), 'hello');
  assertFields(await experiment.call('execute_experiment', { argv: [...loader, './busybox', 'cat', 'note'] }), {
    exit_code: 0,
    stdout: 'hello',
  });
  assertFields(await experiment.run('true'), { hint: /argv/ });
  assert.deepEqual((await experiment.changedPaths()).created, ['note']);
  assert.equal((await experiment.call('destroy_experiment')).container_removed, true);
});

test("an image's entrypoint, health check and folder are not used, and its variables are", async (t) => {
  const base_image = await variantOfBusybox(t, {
    Entrypoint: ['false'],
    Healthcheck: { Test: ['CMD', 'false'] },
    WorkingDir: '/elsewhere',
    Env: ['FROM_IMAGE=yes', 'PATH=/bin'],
  });
  const experiment = await server.createExperiment({ base_image });
  assert.equal(await experiment.output('pwd; echo $FROM_IMAGE'), '/workspace\nyes\n');
  assert.equal((await experiment.container()).State.Health, undefined);
  await experiment.call('destroy_experiment');
});

for (const [what, config] of Object.entries({
  'a stop signal that nothing heeds': { StopSignal: 'SIGWINCH', StopTimeout: 600 },
  'a user that it has no account for': { User: '4321' },
  'a volume at the workspace': { Volumes: { '/workspace': {} } },
  'a volume inside the workspace': { Volumes: { '/workspace/src': {} }, User: '4321' },
  'a PATH with nothing on it': { Env: ['PATH=/nowhere'] },
  'a shell of its own for builds, and a terminal': { Shell: ['/nowhere'], Tty: true, OpenStdin: true },
})) {
  test(`an image with ${what} runs commands, keeps its changes, and is destroyed whole`, async (t) => {
    const base_image = await variantOfBusybox(t, config);
    const project_path = makeProject(server, named(['src/a']));
    const experiment = await server.createExperiment({ base_image, project_path });
    await experiment.writeFile('src/b', 'written\n');
    await experiment.output('echo ran >>src/a');
    assertFields(await experiment.call('execute_experiment', { argv: ['/bin/cat', 'src/b'] }), { stdout: 'written\n' });
    const { Mounts } = await experiment.container();

    await experiment.call('destroy_experiment');

    assert.deepEqual(await experiment.changedPaths(), { created: ['src/b'], modified: ['src/a'], deleted: [] });
    assert.equal(await experiment.container(), null);
    for (const { Name } of Mounts) await assert.rejects(engineRequest('GET', `/volumes/${Name}`), { status: 404 });
  });
}
