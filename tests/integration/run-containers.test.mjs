// What the engine holds for a sandbox with an identifier, and how its image gets there.
import assert from 'node:assert/strict';
import { createHash, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { engineRequest, inspectContainer } from '../support/engine.mjs';
import { installationFor } from '../support/installation.mjs';
import { writeTree } from '../support/project.mjs';
import { registryFor } from '../support/registry.mjs';
import { serverFor } from '../support/server.mjs';

const prefixed = (env) => Object.fromEntries(Object.entries(env).map(([key, value]) => [`SANDBOX_MCP_${key}`, value]));
const serverWith = (t, env) => serverFor(t, { env: prefixed(env) });
const nameOf = (slug, identifier) =>
  `mcp-sbx-${slug}-${createHash('sha256').update(identifier).digest('hex').slice(0, 8)}`;

async function run(server, identifier, shell, options, callOptions) {
  const args = { identifier, commands: [{ shell }], options: { await_completion: true, ...options } };
  const { final } = await server.call('run_sandbox', args, callOptions);
  assert.equal(final.state, 'completed', JSON.stringify(final));
  return { ...final, stdout: final.commands[0].stdout };
}

function dockerfile(t, text) {
  const folder = installationFor(t).folder();
  writeTree(folder, { Dockerfile: text });
  return { AUTO_BUILD_SANDBOX_IMAGE: 'true', SANDBOX_DOCKERFILE_PATH: join(folder, 'Dockerfile') };
}

describe('containers of runs', { concurrency: 3 }, () => {
  test('have a name and labels, and leave alone whoever has that name', async (t) => {
    const identifier = randomUUID();
    const [first, second] = await Promise.all([serverFor(t), serverFor(t)]);
    const made = await run(first, identifier, 'echo first >note; cat note');
    assertFields(made, { sandbox_name: nameOf(identifier, identifier), stdout: 'first\n' });
    const { Name, Config } = await inspectContainer(made.sandbox_container_id);
    assert.equal(Name, `/${made.sandbox_name}`);
    assertFields(Config.Labels, {
      'mcp.role': 'sandbox',
      'mcp.identifier': identifier,
      'mcp.image': 'sandbox-test/busybox',
      'mcp.policy_fingerprint': /^[0-9a-f]{16}$/,
      'mcp.expires_at_unix_ms': String(Number(Config.Labels['mcp.created_at_unix_ms']) + 3_600_000),
      'sandbox-mcp.profile': 'standard',
    });

    const other = await run(second, identifier, 'test ! -e note');
    assert.match(other.sandbox_name, new RegExp(`^${made.sandbox_name}-\\w+$`));
    await second.call('delete_sandbox', { identifier });
    assert.equal((await run(first, identifier, 'cat note')).stdout, 'first\n');
  });

  test('take any identifier from restart_sandbox', async (t) => {
    const server = await serverFor(t);
    const identifier = `É a=b,"c"/../?&\n${randomUUID()}`.padEnd(255, '#');
    const { sandbox } = await server.call('restart_sandbox', { identifier });
    assert.match(sandbox.name, /^mcp-sbx-a-b-c-[0-9a-f-]+$/);
    assert.equal((await inspectContainer(sandbox.container_id)).Config.Labels['mcp.identifier'], identifier);
    await server.call('delete_sandbox', { identifier });
    assert.deepEqual(await server.installation.containers(), []);
  });

  const [CHOWN, KILL, NET_RAW, ENGINE_DEFAULT] = [1n, 1n << 5n, 1n << 13n, 0xa80425fbn];
  for (const [env, wanted, noNewPrivileges] of [
    [{ SANDBOX_CAP_ADD: '[]' }, 0n, '1'],
    [{ SANDBOX_CAP_ADD: 'CHOWN,NET_RAW', SANDBOX_NO_NEW_PRIVILEGES: 'false' }, CHOWN | NET_RAW, '0'],
    [{ SANDBOX_CAP_ADD: '[]', SANDBOX_CAP_DROP: 'KILL,NET_RAW' }, ENGINE_DEFAULT - KILL - NET_RAW, '1'],
  ]) {
    test(`give root exactly ${JSON.stringify(env)}, and still serve user 1000`, async (t) => {
      const server = await serverWith(t, env);
      const identifier = randomUUID();
      const statusAs = async (as_user) => {
        const { stdout } = await run(server, identifier, 'cat /proc/self/status', { as_user });
        return Object.fromEntries(stdout.split('\n').map((line) => line.split(':\t')));
      };
      const mask = (bits) => bits.toString(16).padStart(16, '0');
      const root = await statusAs('root');
      const held = mask(wanted);
      assertFields(root, { Uid: /^0\t/, CapEff: held, CapPrm: held, CapBnd: held, NoNewPrivs: noNewPrivileges });
      assert.equal(BigInt(`0x${root.CapInh}`) & ~wanted, 0n);
      assertFields(await statusAs('sandbox'), { Uid: /^1000\t/, Gid: /^1000\t/, CapEff: mask(0n), CapBnd: held });

      const commands = [{ shell: 'sleep 600', timeout_ms: 1 }];
      const { final } = await server.call('run_sandbox', { identifier, commands, options: { await_completion: true } });
      assert.equal(final.commands[0].status, 'timed_out');
    });
  }

  test("join the operator's network, which experiments do not", async (t) => {
    const network = `test-${randomUUID()}`;
    const server = await serverWith(t, { SANDBOX_NETWORK_MODE: network });
    const Labels = { owner: server.installation.instanceId };
    await engineRequest('POST', '/networks/create', { Name: network, Labels });
    await run(server, randomUUID(), 'true');
    await server.createExperiment({ network_mode: 'enabled' });
    const modes = (await server.installation.containers()).map(({ HostConfig }) => HostConfig.NetworkMode);
    assert.deepEqual(modes.sort(), ['bridge', network]);
  });

  test("get their image from the operator's Dockerfile, with progress", async (t) => {
    const image = `sandbox-test/${randomUUID()}`;
    const source = dockerfile(t, `FROM sandbox-test/busybox\nRUN echo ${image} >/built\n`);
    const server = await serverWith(t, { SANDBOX_IMAGE: image, ...source });
    t.after(() => engineRequest('DELETE', `/images/${image}?force=1`));
    const news = [];
    const onprogress = ({ message }) => news.push(message);
    assert.equal((await run(server, randomUUID(), 'cat /built', {}, { onprogress })).stdout, `${image}\n`);
    assert.match(news.join('\n'), /^Building sandbox-test\/\S+: Step 2\/2 : RUN echo/m);
  });

  test('have it pulled if the build fails, and are told both causes if that fails too', async (t) => {
    const registry = await registryFor(t);
    const image = `${registry.address}/runs`;
    const source = dockerfile(t, 'FROM sandbox-test/busybox\nRUN printf "out of %s" cheese; exit 7\n');
    const server = await serverWith(t, { SANDBOX_IMAGE: image, ...source });
    const identifier = randomUUID();
    const error = await server.refusal('restart_sandbox', { identifier });
    assertCode(error, 'INVALID_IMAGE');
    assert.match(error.text, /could not be built from \S+Dockerfile: .*code: 7.*out of cheese.*could not be pulled/);

    await registry.push('runs');
    assert.equal((await server.call('restart_sandbox', { identifier })).sandbox.image, image);
  });
});
