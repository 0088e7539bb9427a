// What a sandbox with no engine cannot see or do, and when a server makes one.
import '../support/scratch-machine.mjs';
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields, assertWarns } from '../support/assertions.mjs';
import { becomeOrdinaryUser, HostInstallation, hostServerFor, provideBusybox, SYSTEM_PATH } from '../support/host.mjs';
import { originFor, resolvingTestNames } from '../support/origins.mjs';
import { link, makeProject, withMode, writeTree } from '../support/project.mjs';
import { runWithInput } from '../support/running-program.mjs';
import { serverFor } from '../support/server.mjs';

const PATH = `${provideBusybox()}:${SYSTEM_PATH}`;
becomeOrdinaryUser();

const program = (text) => withMode(0o755, `#!/bin/sh\n${text}\n`);
const MARKED = [
  '.ssh/id_ed25519', 'notes.txt', 'other/main.c', 'other/lib/own.py', '.cargo/credentials.toml', '.local/share/keyrings/login',
  'tool/token', 'tool/etc/npmrc', 'tool/bin/token.txt', 'scripts/passwords', 'scripts/old/passwords', 'data/.env', 'go/src/app/main.go',
  'other/api/lib/billing.rb', 'other/api/bin/activate', 'tool/share/id_rsa', 'tool/conda-meta/state', '.local/bin/own.py',
  '.local/lib/app/login.json', '.m2/repository/own/app/maven-metadata-local.xml', '.m2/repository/own/app/1/app.jar', '.cache/uv/git-v0/own',
  'work/lib/own.c', 'work/share/contract.txt', 'tool/lib/node_modules/@own/cli/.env',
];

function furnishHome({ home }) {
  writeTree(home, {
    ...Object.fromEntries(MARKED.map((path) => [path, 'MARKER\n'])),
    'other/.git/HEAD': '', 'other/bin/build': program('echo build'), '.cargo/bin/cargo': program('echo cargo'), 'go/bin/lint': program('echo lint'),
    'tool/bin/tool': program('cat "$(dirname "$(readlink -f "$0")")/../lib/part"'), 'tool/lib/part': 'tool\n',
    '.local/bin/tool': link('../../tool/bin/tool'), 'scripts/greet': program('echo greet'), 'data/rows': 'rows\n',
    'tool/lib/node_modules/npm/npmrc': '_authToken=MARKER\n', '.m2/repository/lib/lib.jar': 'jar\n',
    'tool/conda-meta/history': '# cmd: conda install -c https://me:MARKER@r.test/ x\n', '.local/lib/libown.so.1': 'so\n',
    'tool/clone/.git/HEAD': '', 'work/lib/.git/HEAD': '', 'work/bin/job': program(''), 'tool/lib/python3/site-packages/p-1.dist-info/direct_url.json': '"https://me:MARKER@r.test/"',
    'shut/current': link('../versions/1'), 'versions/1/bin/switched': program('echo switched'),
    ...Object.fromEntries(Array.from({ length: 120 }, (_, number) => [`many/program-${number}`, program('')])),
  });
  const folders = ['.local/bin', '.cargo/bin', 'other/bin', 'other/api/bin', 'shut/current/bin', 'many', 'go/bin', 'work/bin', 'scripts', ''].map((name) => join(home, name));
  return { PATH: [...folders, PATH].join(':'), SANDBOX_MCP_HOST_READ_PATHS: '~/data', SANDBOX_MCP_DENIED_PROJECT_ROOTS: '~/shut', PRIVATE_VARIABLE: 'MARKER' };
}

test('toolchains run, and nothing else of the home folder, the state directory or the variables can be read', async (t) => {
  const server = await hostServerFor(t, { prepare: furnishHome });
  const { root } = server.installation;
  const built = { '.gitignore': 'build\n', 'build/meson-private/data': '', 'build/meson-logs/testlog.txt': 'TOKEN=MARKER' };
  const experiment = await server.createExperiment({ project_path: makeProject(server, { 'pom.xml': '', 'uv.lock': '', '.env': 'MARKER', ...built }), environment: 'none' });
  assert.equal(await experiment.output('tool; cargo; build; lint; greet; cat ~/data/rows'), 'tool\ncargo\nbuild\nlint\ngreet\nrows\n');
  assert.equal(await experiment.output('switched; ls ~/many | wc -l; cat ~/.m2/repository/lib/lib.jar ~/.local/lib/*.1'), 'switched\n120\njar\nso\n');
  await experiment.output('ls build/meson-private/data build/meson-logs');
  const search = `grep -Rs MARKER ${root} /workspace; cat /proc/*/environ 2>/dev/null | grep -a MARKER; ls -d ${root}/state /run/* /etc/shadow`;
  assertFields(await experiment.run(search), { stdout: '' });
  assertFields(await experiment.run('touch ~/tool/lib/new || touch /usr/bin/new'), { exit_code: 1, stderr: /Read-only.*Read-only/s });
});

test("the machine's sockets, ports and processes are out of reach", async (t) => {
  const server = await hostServerFor(t, { prepare: furnishHome });
  const { home } = server.installation;
  const origin = await originFor(t);
  const sockets = [join(home, 'own.sock'), join(home, 'data/own.sock'), join(home, '.cargo/bin/own.sock'), `\0${origin.port}-own`];
  for (const path of sockets) {
    const listener = createServer(() => origin.connections++).listen(path);
    t.after(() => listener.close());
    await once(listener, 'listening');
  }
  const sleeper = spawn('sleep', ['601']);
  t.after(() => sleeper.kill());

  const experiment = await server.createExperiment();
  const stdin = `import socket
for place in [("127.0.0.1", ${origin.port}), *${JSON.stringify(sockets)}]:
    print(socket.socket(socket.AF_UNIX if isinstance(place, str) else socket.AF_INET).connect_ex(place) != 0)`;
  assert.equal(await experiment.output('python3', { stdin }), 'True\n'.repeat(5));
  assertFields(await experiment.run(`ps -o args | grep 'sleep 60[1]'; kill ${sleeper.pid}`), { stdout: '', stderr: /No such process/ });
  assertFields(await experiment.run('unshare -U true'), { stderr: /not permitted/ });
  assert.deepEqual([origin.connections, sleeper.exitCode, sleeper.signalCode], [0, null, null]);
});

test('a link that a command leaves on the way to a mount leads the next start nowhere', async (t) => {
  const server = await hostServerFor(t, { prepare: furnishHome });
  const outside = server.installation.folder();
  const experiment = await server.createExperiment();
  await experiment.output(`mv ~/tool ~/moved; ln -s /oldroot${outside} ~/tool; mv ~/go ~/gone; ln -s ${outside} ~/go`);
  await server.installation.stop(experiment.id);
  assert.equal(await experiment.output('tool; lint'), 'tool\nlint\n');
  assert.deepEqual(readdirSync(outside), []);
});

test('a fork bomb and a memory hog end with their cause, and the server and a neighbour go on', async (t) => {
  const server = await hostServerFor(t, { env: { SANDBOX_MCP_DEFAULT_PIDS_LIMIT: '64' } });
  const [experiment, neighbour] = await Promise.all([server.createExperiment({ memory_limit: '200MB' }), server.createExperiment()]);
  const hogs = 'for n in 1 2 3; do python3 -c "import time; x = b\'x\' * 120_000_000; time.sleep(60)" & done; wait -n; code=$?; kill $(jobs -p); exit $code';
  assertFields(await experiment.run(hogs), { exit_code: 137, hint: /out of memory \(200/ });
  const bomb = await experiment.run('bomb() { bomb & bomb; wait; }; bomb', { timeout: 3 });
  assertFields(bomb, { hint: /limit of 64 processes/ });
  assert.deepEqual([await neighbour.output('echo on'), await experiment.output('echo on')], ['on\n', 'on\n']);
});

test('an idle sandbox stops by itself, and wakes with its files', async (t) => {
  const server = await hostServerFor(t, { env: { SANDBOX_MCP_IDLE_MINUTES: '0.01' } });
  const experiment = await server.createExperiment();
  await experiment.output('echo kept >~/file');
  await once(spawn('flock', [join(server.installation.folderOf(experiment.id), 'lock'), 'true']), 'exit');
  const job = await experiment.run('cat ~/file');
  assertFields(job, { stdout: 'kept\n' });
  assertWarns(job, /idle/);
});

test('restricted reaches a public host by its name, and a private one beside it not', async (t) => {
  // The server gets a network of its own, in which one listener answers for both addresses.
  const surround = `
    ip link set lo up
    for address in 203.0.113.2 192.168.77.2; do ip route add local $address dev lo; done
    busybox mount --bind "$HOME/hosts" /etc/hosts
    setpriv --pdeathsig KILL httpd -f -h "$HOME/site" </dev/null >/dev/null &
    until wget -qO /dev/null 127.0.0.1; do sleep 0.05; done
    exec setpriv --inh-caps=-all --ambient-caps=-all "$@"`;
  const prepare = ({ home }) => void writeTree(home, { hosts: '203.0.113.2 public.test\n192.168.77.2 private.test\n', 'site/index.html': 'served' });
  const wrapper = ['unshare', '--map-current-user', '--keep-caps', '--net', '--mount', 'sh', '-ec', surround, 'sh'];
  const experiment = await (await hostServerFor(t, { env: { PATH }, prepare, wrapper })).createExperiment({ network_mode: 'restricted' });
  assert.equal(await experiment.output('wget -qO- http://public.test; wget -Y off -qO- http://public.test'), 'servedserved');
  assertFields(await experiment.run('wget -qO- http://private.test'), { stdout: '', hint: /private.test.* not reached.*private/ });
});

test('restricted goes through the server, which dials no private address, and what needs an engine says so', async (t) => {
  const origin = await originFor(t);
  const server = await hostServerFor(t, { env: { PATH, ...resolvingTestNames, SANDBOX_MCP_ALLOWED_HOSTS: origin.host } });
  const experiment = await server.createExperiment({ network_mode: 'restricted' });
  assertFields(await experiment.run(`wget -qO- ${origin.url}`), { exit_code: 1, hint: /origin.test.* not reached.*loopback/ });
  assert.equal(origin.connections, 0);
  assertFields(await experiment.run('apt-get install jq'), { hint: /UNSUPPORTED.*Docker or Podman/ });
  for (const wish of [{ network_mode: 'enabled' }, { base_image: 'sandbox-test/debian' }, { user: '1000' }, { run_entrypoint: true }]) {
    assertFields(await server.refusal('create_experiment', wish), { code: 'UNSUPPORTED' });
  }
});

test('beside an engine it is made only on request, a dead engine is an error, and the operator can forbid it', async (t) => {
  const server = await hostServerFor(t, { env: { SANDBOX_MCP_BACKEND: undefined } });
  assertFields(await server.refusal('create_experiment'), { code: 'DOCKER_UNAVAILABLE' });
  const experiment = await server.createExperiment({ base_image: 'host' });
  await (await experiment.fork('copy'))[0].call('destroy_experiment');
  await experiment.call('destroy_experiment');
  assert.deepEqual(readdirSync(server.installation.folderOf('')).filter((name) => !name.startsWith('guest-')), []);

  const strict = await server.startAnother({ env: { SANDBOX_MCP_BACKEND: undefined, SANDBOX_MCP_ALLOW_HOST_BACKEND: 'false' } });
  assertFields(await strict.refusal('create_experiment', { base_image: 'host' }), { code: 'POLICY_VIOLATION', text: /ALLOW_HOST_BACKEND/ });
});

test('it stands in for an engine, with a warning, only where there is no trace of one', async (t) => {
  const installation = new HostInstallation({ SANDBOX_MCP_BACKEND: undefined, SANDBOX_MCP_DEFAULT_BASE_IMAGE: undefined });
  t.after(() => installation.remove());
  const programs = installation.folder('bin');
  symlinkSync('/usr/bin/bwrap', join(programs, 'bwrap'));
  // The server sees none of the machine's own engines, so it may be told of none.
  const wrapper = ['/usr/bin/bwrap', '--dev-bind', '/', '/', '--tmpfs', '/run', '--unsetenv', 'SANDBOX_MCP_DOCKER_HOST', '--die-with-parent'];
  const start = (env) => serverFor(t, { installation, wrapper, env: { PATH: programs, ...env } });

  const server = await start();
  const experiment = await server.createExperiment();
  assertWarns(experiment.created, /No container engine is installed/);
  assert.equal(await experiment.output('echo ran'), 'ran\n');
  assertFields(await server.refusal('create_experiment', { base_image: 'sandbox-test/debian' }), { text: /UNSUPPORTED.*install Docker/ });

  const forbidding = await start({ SANDBOX_MCP_ALLOW_HOST_BACKEND: 'false', SANDBOX_MCP_ALLOW_ANY_IMAGE: 'true' });
  assertFields(await forbidding.refusal('create_experiment'), { code: 'DOCKER_UNAVAILABLE' });
  writeTree(installation.home, { '.docker/config.json': '{}' });
  const configured = await start({ SANDBOX_MCP_ALLOW_ANY_IMAGE: 'true' });
  assertFields(await configured.refusal('create_experiment'), { code: 'DOCKER_UNAVAILABLE' });
});

test('doctor names the fix where user namespaces are switched off, or AppArmor keeps them', async (t) => {
  const installation = new HostInstallation();
  t.after(() => installation.remove());
  for (const [complaint, fix] of [
    ['No permissions to create new namespace, likely because the kernel does not allow non-privileged user namespaces', /sysctl -w/],
    ['setting up uid map: Permission denied', /apparmor_parser/],
  ]) {
    const folder = writeTree(installation.folder(), { bwrap: program(`[ $# = 1 ] && exec /usr/bin/bwrap "$1"; echo 'bwrap: ${complaint}' >&2; exit 1`) });
    const { stdout } = await runWithInput(installation, ['doctor', '--json'], { env: { PATH: `${folder}:${PATH}` } });
    assertFields(JSON.parse(stdout).checks.find(({ name }) => name === 'engine'), { status: 'failed', detail: fix });
  }
});
