import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { engineRequest } from '../support/engine.mjs';
import { FRAME } from '../support/fake-guest.mjs';
import { installationFor } from '../support/installation.mjs';
import { answer, engineProxyFor } from '../support/proxy.mjs';
import { CTRL_C, runOnTerminal, terminalFor } from '../support/pty.mjs';
import { runWithInput } from '../support/running-program.mjs';

const LIMITS =
  'network capabilities no_new_privileges seccomp engine_socket cpu pids tmp shm timeout swap memory'.split(' ');

async function assertNothingLeft(installation) {
  assert.deepEqual(await installation.containers(), []);
  assertFields(await runWithInput(installation, ['ls', '-aq']), { status: 0, stdout: '' });
}

/** Resolves to the names of the checks by status, and to each check by name. */
async function examine(installation, env, args = []) {
  const { status, stdout } = await runWithInput(installation, ['doctor', '--json', ...args], { env });
  const { ok, checks } = JSON.parse(stdout);
  assert.equal(status, ok ? 0 : 1);
  const named = (wanted) => checks.filter((check) => check.status === wanted).map(({ name }) => name);
  const byName = Object.fromEntries(checks.map((check) => [check.name, check]));
  return { ok, failed: named('failed'), notChecked: named('not_checked'), checks: byName };
}

/** An engine that changes each container before it makes it, and says nothing. */
async function meddlingEngineFor(t, change) {
  const create = async (request, response) => {
    const config = await json(request);
    change(config.HostConfig, config);
    answer(response, 201, await engineRequest('POST', '/containers/create', config));
  };
  return (await engineProxyFor(t, { routes: { 'POST /containers/create': create } })).env;
}

// Each mostly waits, held to a tenth of a core.
describe('doctor', { concurrency: 3 }, () => {
  test('passes a sound engine, a line for each check, in an image that has nothing', async (t) => {
    const installation = installationFor(t);
    const { status, text, raw } = await runOnTerminal(installation, ['doctor', '--image', 'sandbox-test/empty'], {
      env: { SANDBOX_MCP_SANDBOX_USER: '1000:1000' },
    });
    assert.equal(status, 0, text);
    for (const name of ['settings', 'state', 'engine', 'sandbox', ...LIMITS]) {
      // Only a machine with a tenth of a core to spare can show that limit.
      assert.match(text, new RegExp(`(^|[\r\n])${name} +(ok${name === 'cpu' ? '|not checked' : ''}) +\\S`));
    }
    assert.ok(raw.includes('\x1b[32mok'));
    await assertNothingLeft(installation);
  });

  test('names each resource limit that is not enforced, and its fix', async (t) => {
    const env = await meddlingEngineFor(t, (host) => {
      for (const limit of ['NanoCpus', 'Memory', 'MemorySwap', 'PidsLimit', 'Tmpfs', 'ShmSize']) delete host[limit];
    });
    const installation = installationFor(t);
    const { failed, checks } = await examine(installation, { ...env, SANDBOX_MCP_TMPFS_SIZE_MB: '512' });
    // An engine's machine may have neither swap nor a count of it.
    assert.deepEqual(
      failed.filter((name) => name !== 'swap'),
      ['cpu', 'pids', 'tmp', 'shm', 'memory'],
    );
    assert.ok(failed.includes('swap') || /machine has none/.test(checks.swap.detail), checks.swap.detail);
    for (const name of ['cpu', 'pids', 'memory'])
      assert.match(checks[name].fix, new RegExp(`${name} cgroup.*Delegate=`));
    await assertNothingLeft(installation);
  });

  test('names each wall that is missing, and its fix', async (t) => {
    const installation = installationFor(t);
    const decoy = join(installation.root, 'decoy.sock');
    const listener = net.createServer(() => assert.fail('it was dialled')).listen(decoy);
    t.after(() => listener.close());
    await once(listener, 'listening');
    const env = await meddlingEngineFor(t, (host, config) => {
      Object.assign(host, {
        NetworkMode: 'bridge',
        SecurityOpt: ['seccomp=unconfined'],
        Binds: [`${decoy}:/run/decoy`],
      });
      host.CapAdd.push('NET_BIND_SERVICE');
      config.NetworkDisabled = false;
    });
    const { failed, checks } = await examine(installation, env);
    assert.deepEqual(failed, ['network', 'capabilities', 'no_new_privileges', 'seccomp', 'engine_socket']);
    assert.match(checks.network.detail, /eth0/);
    assert.match(checks.capabilities.detail, /root has NET_BIND_SERVICE\.$/);
    assert.match(checks.engine_socket.detail, /\/run\/decoy/);
    for (const name of failed) assert.ok(checks[name].fix, name);
  });

  test('notices a timeout that kills nothing', async (t) => {
    async function* withoutStops(chunks) {
      const stop = Buffer.of(0, 0, 0, 0, FRAME.stop);
      for await (const chunk of chunks) {
        const at = chunk.indexOf(stop);
        // The frame goes to a stream that does not exist.
        if (at >= 0 && chunk[at + 9] === 0x0a) chunk.writeUInt32LE(2 ** 31, at + stop.length);
        yield chunk;
      }
    }
    const { env } = await engineProxyFor(t, { filterStream: withoutStops });
    assert.deepEqual((await examine(installationFor(t), env)).failed, ['timeout']);
  });

  test('claims nothing that lies behind a failure', async (t) => {
    const installation = installationFor(t);
    const file = join(installation.root, 'file');
    writeFileSync(file, '');
    const nowhere = { SANDBOX_MCP_DOCKER_HOST: `unix://${installation.root}/absent.sock` };
    const noEngine = await examine(installation, nowhere);
    assertFields(noEngine, { failed: ['engine'], notChecked: ['sandbox', ...LIMITS] });
    assert.match(noEngine.checks.engine.detail, /absent\.sock.*Start Docker/);
    assertFields(await examine(installation, { SANDBOX_MCP_STATE_DIR: join(file, 'state') }), {
      failed: ['state'],
      notChecked: ['engine', 'sandbox', ...LIMITS],
    });
    assertFields(await examine(installation, { SANDBOX_MCP_DEFAULT_BASE_IMAGE: 'stranger/image' }), {
      failed: ['settings', 'sandbox'],
      notChecked: LIMITS,
    });
    await assertNothingLeft(installation);
  });

  test('leaves nothing behind at Ctrl-C', async (t) => {
    const installation = installationFor(t);
    const terminal = terminalFor(t, installation, ['doctor']);
    await terminal.until('engine_socket');
    terminal.type(CTRL_C);
    const { status, text } = await terminal.ended();
    assert.equal(status, 130);
    assert.doesNotMatch(text, /FAILED/);
    await assertNothingLeft(installation);
  });
});
