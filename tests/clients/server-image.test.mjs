// Builds docker/Dockerfile around the program under test, and starts it with docker/compose.yaml, and with the
// `docker run` of each client in examples/clients.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chmodSync, chownSync, cpSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { assertFields } from '../support/assertions.mjs';
import { checkSettings, settingsFiles } from '../support/client-settings.mjs';
import { engineRequest, execInContainer, inspectContainer, listContainers } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { Installation } from '../support/installation.mjs';
import { binary, repository } from '../support/paths.mjs';
import { writeTree } from '../support/project.mjs';
import { freePort } from '../support/sandboxd.mjs';

const run = promisify(execFile);

/** A copy of the repository in which the program has been built. */
function checkout(installation) {
  const folder = installation.folder('checkout');
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const files = execFileSync('git', listing, { cwd: repository, encoding: 'utf8' }).split('\0').filter(Boolean);
  for (const file of files.filter((name) => !name.startsWith('tests/'))) {
    cpSync(join(repository, file), join(folder, file));
  }
  cpSync(binary, join(folder, 'build/sandbox-mcp'));
  return folder;
}

/** What a container may do and see, and its variables but for those of HTTP. */
function setupOf({ Config, HostConfig, Mounts }) {
  const { Init, ReadonlyRootfs, Tmpfs, CapDrop, SecurityOpt, GroupAdd } = HostConfig;
  return {
    limits: { User: Config.User, GroupAdd, Init, ReadonlyRootfs, Tmpfs, CapDrop, SecurityOpt },
    mounts: Mounts.map(({ Source, Destination, RW }) => `${Source}:${Destination}:${RW ? 'rw' : 'ro'}`).sort(),
    variables: Config.Env.filter((variable) => !/^SANDBOX_MCP_(AUTH_TOKEN|PORT)=/.test(variable)).sort(),
  };
}

test("the compose file serves experiments and runs from the server's image", async (t) => {
  const installation = new Installation();
  const { stateDir, home, dockerHost } = installation;
  const socket = dockerHost.slice('unix://'.length);
  const project_path = installation.folder();
  writeTree(project_path, { 'a.txt': 'from the host\n' });
  mkdirSync(stateDir);
  // Never root, as the documentation has it.
  const [uid, gid] = process.getuid() === 0 ? [4321, 4321] : [process.getuid(), process.getgid()];
  chownSync(stateDir, uid, gid);
  chmodSync(dirname(project_path), 0o755);
  chownSync(project_path, uid, gid);

  const token = randomUUID();
  const port = await freePort();
  const variables = {
    SANDBOX_MCP_AUTH_TOKEN: token,
    PROJECTS_DIR: dirname(project_path),
    STATE_DIR: stateDir,
    SERVER_USER: `${uid}:${gid}`,
    SERVER_PORT: port,
    DOCKER_SOCKET: socket,
    DOCKER_GID: statSync(socket).gid,
    BASE_IMAGE: 'sandbox-test/base',
    PROGRAM: 'build/sandbox-mcp',
  };
  const cwd = checkout(installation);
  const settings = {
    SANDBOX_MCP_ALLOWED_IMAGE_PREFIXES: 'sandbox-test',
    SANDBOX_MCP_DEFAULT_BASE_IMAGE: 'sandbox-test/busybox',
    SANDBOX_MCP_INSTANCE_ID: installation.instanceId,
  };
  writeTree(cwd, {
    'docker/.env': Object.entries(variables).map(([name, value]) => `${name}=${value}\n`).join(''),
    'more.json': JSON.stringify({ services: { 'sandbox-mcp': { environment: settings } } }),
  });
  const env = { PATH: process.env.PATH, HOME: home, DOCKER_HOST: dockerHost };
  const files = ['-p', installation.instanceId, '-f', 'docker/compose.yaml', '-f', 'more.json'];
  const compose = async (...args) => (await run('docker-compose', [...files, ...args], { cwd, env })).stdout.trim();
  t.after(() => compose('down', '--volumes', '--rmi', 'local').finally(() => installation.remove()));

  await compose('up', '--build', '--detach');
  const server = await inspectContainer(await compose('ps', '-q'));
  assert.deepEqual(server.HostConfig.PortBindings, { [`${port}/tcp`]: [{ HostIp: '127.0.0.1', HostPort: `${port}` }] });
  // SELinux would keep it from its mounts.
  assert.ok(server.HostConfig.SecurityOpt.includes('label=disable'), `${server.HostConfig.SecurityOpt}`);

  // The port is published on the engine's loopback, which only a container in its network can reach.
  const { Id: client } = await engineRequest('POST', '/containers/create', {
    Image: 'sandbox-test/node22',
    Entrypoint: ['sleep', 'infinity'],
    Labels: { owner: installation.instanceId },
    HostConfig: { NetworkMode: 'host' },
  });
  await engineRequest('POST', `/containers/${client}/start`);
  const request = async (path, init = {}) => {
    const program = `fetch(process.argv[1], JSON.parse(process.argv[2])).then(
      async (response) => console.log(JSON.stringify({ status: response.status, text: await response.text() })),
      () => console.log('{}'))`;
    const argv = ['node', '-e', program, `http://127.0.0.1:${port}${path}`, JSON.stringify(init)];
    return JSON.parse((await execInContainer(client, argv)).stdout);
  };
  const headers = { 'Authorization': `Bearer ${token}`, 'Content-Type': 'application/json' };
  const call = async (name, args) => {
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } });
    const { text } = await request('/mcp', { method: 'POST', headers, body });
    return JSON.parse(text).result?.structuredContent ?? assert.fail(text);
  };
  await eventually('the server answers', async () => {
    const { RestartCount } = await inspectContainer(server.Id);
    if (RestartCount > 0) assert.fail(await compose('logs'));
    return (await request('/healthz')).status === 200;
  });
  assert.equal((await request('/metrics')).status, 401);

  const { experiment_id } = await call('create_experiment', { project_path });
  await call('execute_experiment', { experiment_id, command: 'tr a-z A-Z <a.txt >b.txt' });
  const { artifacts } = await call('collect_artifacts', { experiment_id, patterns: ['b.txt'] });
  assert.equal(readFileSync(artifacts[0].host_path, 'utf8'), 'FROM THE HOST\n');

  await execInContainer(server.Id, ['sandbox-mcp', 'apply', '--yes', experiment_id]);
  assert.equal(readFileSync(join(project_path, 'b.txt'), 'utf8'), 'FROM THE HOST\n');

  const identifier = randomUUID();
  const commands = [{ shell: 'id -u >/artifacts/uid' }];
  const { final } = await call('run_sandbox', { identifier, commands, options: { await_completion: true } });
  assertFields(await request(`/artifacts/${identifier}/latest/uid`, { headers }), { status: 200, text: '1000\n' });
  assert.equal(readFileSync(join(stateDir, 'runs', identifier, final.run_id, 'uid'), 'utf8'), '1000\n');

  for (const file of settingsFiles('docker')) {
    await t.test(`${file} starts the image as the compose file does`, async () => {
      const name = `client-${randomUUID()}`;
      const additions = [`--name=${name}`, ...Object.entries(settings).map((pair) => `--env=${pair.join('=')}`)];
      const replacements = {
        '"sandbox-mcp"': [...additions, server.Image].map((word) => `"${word}"`).join(', '),
        'source=/var/run/docker.sock': `source=${socket}`,
        '/home/you/code': variables.PROJECTS_DIR,
        '/home/you/.sandbox-mcp': stateDir,
        '/home/you': home,
        'SERVER_USER': variables.SERVER_USER,
        'DOCKER_GID': variables.DOCKER_GID,
      };
      await checkSettings(file, { replacements, env }, async (callTool) => {
        assert.deepEqual(setupOf(await inspectContainer(name)), setupOf(server));
        const { result } = await callTool('read_sandbox_file', { experiment_id, path: 'b.txt' });
        assert.equal(result, 'FROM THE HOST\n');
      });
      const isGone = async () => (await listContainers()).every(({ Names }) => !Names.includes(`/${name}`));
      await eventually('its container goes with the client', isGone);
    });
  }

  await t.test('with no STATE_DIR, as on macOS, the state is in a volume', async () => {
    const withoutFolder = { cwd, env: { ...env, STATE_DIR: '' } };
    await run('docker-compose', [...files, 'up', '--detach'], withoutFolder);
    const { Mounts } = await inspectContainer(await compose('ps', '-q'));
    assertFields(Mounts.find(({ Destination }) => Destination === '/state'), { Type: 'volume' });
    await eventually('the server answers', async () => (await request('/healthz')).status === 200);
    assertFields(await call('create_experiment', { project_path }), { status: 'READY' });
  });
});
