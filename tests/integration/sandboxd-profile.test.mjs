// Any server with the profile reaps expired containers of mcp-sandboxd, so only this file makes them.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { assertFields } from '../support/assertions.mjs';
import {
  engineRequest, execInContainer, inspectContainer, listContainers, removeContainer, stopContainer,
} from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { Installation } from '../support/installation.mjs';
import { writeTree } from '../support/project.mjs';
import { deploymentFor } from '../support/sandboxd.mjs';
import { serverFor } from '../support/server.mjs';
import { imageFor } from '../support/service-image.mjs';
import { query } from '../support/state-directory.mjs';
import { sha256 } from '../support/tree-hash.mjs';

const installation = new Installation();
const PREFIX = `p${randomUUID().slice(0, 8)}`;
const CAPABILITIES = ['CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'SETGID', 'SETUID'];

const nameOf = (identifier) => `mcp-sbx-${identifier}-${sha256(identifier).slice(0, 8)}`;
const deploy = (t, env, folder) => deploymentFor(t, installation, env, folder);
const isOf = (identifier) => ({ Labels }) => Labels?.['mcp.identifier']?.startsWith(identifier);
const containersOf = async (identifier) => (await listContainers()).filter(isOf(identifier));
const imagesOf = async (identifier) => (await engineRequest('GET', '/images/json?all=1')).filter(isOf(identifier));
const untilGone = (id) => eventually('the container is gone', async () => !(await inspectContainer(id)));

after(async () => {
  await Promise.all((await containersOf(PREFIX)).map(({ Id }) => removeContainer(Id)));
  for (const { Id } of await imagesOf(PREFIX)) await engineRequest('DELETE', `/images/${Id}?force=1`);
  await installation.remove();
});

/** A container as mcp-sandboxd makes it. Resolves to its id. */
async function oldSandbox(identifier, { image = 'sandbox-test/debian', network = 'bridge', ttlMs = 3_600_000 } = {}) {
  const policy = `network=${network};nnp=true;cap_add=${CAPABILITIES};cap_drop=ALL`;
  const { Id } = await engineRequest('POST', `/containers/create?name=${nameOf(identifier)}`, {
    Image: image,
    Cmd: ['sleep', 'infinity'],
    WorkingDir: '/workspace',
    User: '1000:1000',
    Labels: {
      'mcp.role': 'sandbox',
      'mcp.identifier': identifier,
      'mcp.created_at_unix_ms': String(Date.now()),
      'mcp.expires_at_unix_ms': String(Date.now() + ttlMs),
      'mcp.image': image,
      'mcp.policy_fingerprint': sha256(policy).slice(0, 16),
    },
    HostConfig: { NetworkMode: network, CapDrop: ['ALL'], CapAdd: CAPABILITIES, SecurityOpt: ['no-new-privileges'] },
  });
  await engineRequest('POST', `/containers/${Id}/start`);
  return Id;
}

async function asRootIn(id, shell) {
  const { exitCode, stderr } = await execInContainer(id, ['sh', '-ec', shell], { User: '0' });
  assert.equal(exitCode, 0, stderr);
}

test('a script written for mcp-sandboxd works unchanged', async (t) => {
  const folder = installation.folder('app');
  const { url } = await deploy(t, {}, folder);
  const script = fileURLToPath(new URL('../clients/sandboxd-user.sh', import.meta.url));
  const { stdout } = await promisify(execFile)(script, [url, `${PREFIX}-Script`], { env: { PATH: process.env.PATH } });
  assert.match(stdout, /all done\n$/);
  assert.ok(existsSync(join(folder, 'data/artifacts', `${PREFIX}-Script`)));
});

test("the operator's denylist replaces the usual one, and can be turned off", async (t) => {
  const identifier = `${PREFIX}-deny`;
  const env = { DENYLIST_PATTERNS: String.raw`\bcurl\b,rm\s+-rf`, SANDBOX_NETWORK_MODE: 'none' };
  const strict = await deploy(t, env);
  assertFields(await strict.run(identifier, 'touch ran; rm  -rf x'), { state: 'failed', error: /rm\\s\+-rf/ });
  assertFields(await strict.run(identifier, 'ls; echo docker'), { state: 'completed', stdout: 'docker\n' });
  await strict.kill();
  const lax = await deploy(t, { ...env, DENYLIST_ENABLED: 'off' });
  assert.equal((await lax.run(identifier, 'echo curl')).stdout, 'curl\n');
});

test('a new state directory finds a sandbox by label, and another policy replaces it', async (t) => {
  const identifier = `${PREFIX}-found`;
  const first = await deploy(t);
  const shell = 'echo kept >/tmp/note; grep CapBnd /proc/self/status';
  const { sandbox_container_id, sandbox_name, stdout } = await first.run(identifier, shell);
  assert.equal(stdout, 'CapBnd:\t00000000000000cb\n');
  await first.kill();
  await stopContainer(sandbox_container_id);

  const second = await deploy(t);
  assertFields(await second.run(identifier, 'cat /tmp/note'), { sandbox_container_id, sandbox_name, stdout: 'kept\n' });
  await second.kill();

  const third = await deploy(t, { SANDBOX_NETWORK_MODE: 'none' });
  assertFields(await third.run(identifier, 'test ! -e /tmp/note'), { state: 'completed', sandbox_name });
  assert.equal(await inspectContainer(sandbox_container_id), null);
  await third.kill();

  await (await deploy(t)).call('delete_sandbox', { identifier });
  assert.deepEqual(await containersOf(identifier), []);
});

test('a container that its server did not live to record is found by label', async (t) => {
  const identifier = `${PREFIX}-unrecorded`;
  const folder = installation.folder('app');
  const env = { SANDBOX_NETWORK_MODE: 'none' };
  const first = await deploy(t, env, folder);
  const { sandbox_container_id } = await first.run(identifier, 'echo only copy >note');
  await first.kill();
  const store = { stateDir: join(folder, 'data/artifacts/.state') };
  query(store, "UPDATE experiments SET status = 'CREATING', container_id = NULL");

  const second = await deploy(t, env, folder);
  assertFields(await second.run(identifier, 'cat note'), { sandbox_container_id, stdout: 'only copy\n' });
});

test("the standard profile's sandboxes, and another instance's, are not found", async (t) => {
  const identifier = `${PREFIX}-foreign`;
  const standard = await serverFor(t);
  const { sandbox } = await standard.call('restart_sandbox', { identifier });
  const env = { SANDBOX_NETWORK_MODE: 'none' };
  const theirs = await (await deploy(t, env)).run(identifier, 'true');
  const named = await deploy(t, { ...env, SANDBOX_MCP_INSTANCE_ID: randomUUID() });
  await named.run(identifier, 'true');
  await named.call('delete_sandbox', { identifier });
  const left = (await containersOf(identifier)).map(({ Id }) => Id);
  assert.deepEqual(left.sort(), [sandbox.container_id, theirs.sandbox_container_id].sort());
});

test("mcp-sandboxd's container is taken over with its files, and nothing outlives it", async (t) => {
  const identifier = `${PREFIX}-old`;
  const image = await imageFor(t, { Volumes: { '/data': {} }, Env: ['FROM_IMAGE=yes'] });
  const old = await oldSandbox(identifier, { image });
  await asRootIn(old, `
    printf '#!/bin/sh\\necho installed' >/bin/tool; chmod +x /bin/tool
    for folder in /workspace /tmp /data; do echo $folder >$folder/note; chmod a+w $folder/note; done`);
  const [{ Name: volume }] = (await inspectContainer(old)).Mounts;

  const deployment = await deploy(t, { SANDBOX_IMAGE: image });
  const shell = 'tool; id -u; echo $FROM_IMAGE | tee -a note; cat note /tmp/note /data/note';
  const run = await deployment.run(identifier, shell);
  assertFields(run, {
    stdout: 'installed\n1000\nyes\n/workspace\nyes\n/tmp\n/data\n',
    sandbox_name: nameOf(identifier),
  });
  const [heir, ...others] = await containersOf(identifier);
  assert.deepEqual([heir.Id, heir.Names, others], [run.sandbox_container_id, [`/${nameOf(identifier)}`], []]);
  assertFields(heir.Labels, { 'mcp.role': 'sandbox', 'mcp.image': image, 'sandbox-mcp.profile': 'sandboxd' });
  assert.deepEqual((await imagesOf(identifier)).map(({ Id }) => Id), [heir.ImageID]);
  await deployment.kill();

  await (await deploy(t)).call('delete_sandbox', { identifier });
  assert.deepEqual([await containersOf(identifier), await imagesOf(identifier)], [[], []]);
  await assert.rejects(engineRequest('GET', `/volumes/${volume}`), { status: 404 });
});

test('a take-over that fails leaves the old container, and nothing else', async (t) => {
  const identifier = `${PREFIX}-kept`;
  const old = await oldSandbox(identifier);
  await asRootIn(old, 'echo kept >/workspace/note');
  // One fails before there is a new container, and one once it runs.
  for (const env of [{ SANDBOX_MCP_RUNTIME: 'missing' }, { SANDBOX_MCP_SANDBOX_USER: 'missing' }]) {
    const broken = await deploy(t, env);
    const { error } = await broken.send('run_sandbox', { identifier, commands: [{ shell: 'true' }] });
    assert.match(error.data.error, /missing/);
    assert.deepEqual((await containersOf(identifier)).map(({ Id, State }) => [Id, State]), [[old, 'running']]);
    assert.deepEqual(await imagesOf(identifier), []);
    await broken.kill();
  }
  await engineRequest('POST', `/containers/${old}/kill`);
  assert.equal((await (await deploy(t)).run(identifier, 'cat note')).stdout, 'kept\n');
});

test("mcp-sandboxd's container with another fingerprint is replaced by an empty one", async (t) => {
  const identifier = `${PREFIX}-policy`;
  const old = await oldSandbox(identifier, { network: 'none' });
  await asRootIn(old, 'touch /workspace/note');
  const run = await (await deploy(t)).run(identifier, 'test ! -e note');
  assertFields(run, { state: 'completed', sandbox_name: nameOf(identifier) });
  assert.equal(await inspectContainer(old), null);
});

test('with no record, a container is reaped once its label has expired and its guest has stopped', async (t) => {
  const env = { SANDBOX_NETWORK_MODE: 'none', REAPER_INTERVAL_MS: '100' };
  const first = await deploy(t, { ...env, REAPER_INTERVAL_MS: '600000' });
  const idOf = async (name, ttl_seconds) =>
    (await first.run(`${PREFIX}-${name}`, 'true', { ttl_seconds })).sandbox_container_id;
  const extended = await idOf('extended', 2);
  assert.equal(await idOf('extended', 3600), extended);
  const brief = await idOf('brief', 1);
  await first.kill();
  const fresh = await oldSandbox(`${PREFIX}-fresh`, { network: 'none' });
  const stale = await oldSandbox(`${PREFIX}-stale`, { network: 'none', ttlMs: 1000 });

  await deploy(t, env);
  await Promise.all([untilGone(stale), untilGone(brief)]);
  const { Config, State } = await inspectContainer(extended);
  assert.ok(Number(Config.Labels['mcp.expires_at_unix_ms']) < Date.now());
  assert.deepEqual([State.Running, (await inspectContainer(fresh)).State.Running], [true, true]);
});

test("a missing image is built from the folder's Dockerfile, or else from the built-in one", async (t) => {
  // The test's engine has no route to the real one.
  await engineRequest('POST', '/images/sandbox-test/base/tag?repo=ubuntu&tag=24.04');
  const folder = installation.folder('app');
  writeTree(folder, { 'docker/sandbox.Dockerfile': 'FROM sandbox-test/busybox\nENV BUILT=here\n' });
  const images = ['ubuntu:24.04'];
  t.after(async () => {
    // One that was not built must not fail this hook, or those that stop the servers would never run.
    for (const image of images) await engineRequest('DELETE', `/images/${image}?force=1`).catch(() => {});
  });
  const outputOf = async (shell, where) => {
    const identifier = `${PREFIX}-built`;
    images.unshift(`sandbox-test/${randomUUID()}`);
    const deployment = await deploy(t, { SANDBOX_IMAGE: images[0], SANDBOX_NETWORK_MODE: 'none' }, where);
    const { stdout } = await deployment.run(identifier, shell);
    await deployment.call('delete_sandbox', { identifier });
    return stdout;
  };
  assert.equal(await outputOf('echo $BUILT', folder), 'here\n');
  const shell = `hash bash timeout tar setpriv && test -s /etc/ssl/certs/ca-certificates.crt -a -w ~ &&
    stat -c %u:%g /tmp`;
  assert.equal(await outputOf(shell), '1000:1000\n');
  const { Config } = await engineRequest('GET', `/images/${images[0]}/json`);
  assertFields(Config, { User: '1000:1000', WorkingDir: '/workspace', Cmd: ['sleep', 'infinity'] });
});
