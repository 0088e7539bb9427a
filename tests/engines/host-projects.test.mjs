// Projects whose dependencies the machine has already, in sandboxes with no engine.
import { provide, scratch } from '../support/scratch-machine.mjs';
import assert from 'node:assert/strict';
import { execFileSync, execSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { assertFields, assertWarns } from '../support/assertions.mjs';
import { jsonOf } from '../support/command-line.mjs';
import { eventually } from '../support/eventually.mjs';
import { becomeOrdinaryUser, hostServerFor, SYSTEM_PATH } from '../support/host.mjs';
import { git, makeRepository, withMode, writeTree } from '../support/project.mjs';
import { readySpares } from '../support/spares.mjs';
import { treeHash } from '../support/tree-hash.mjs';

// Laid out as nvm does.
const nodeFolder = provide(process.execPath, 'nvm/v0/bin', 'node');
const npm = realpathSync(execSync('command -v npm', { encoding: 'utf8' }).trim());
cpSync(dirname(dirname(npm)), join(scratch, 'nvm/v0/lib/node_modules/npm'), { recursive: true, dereference: true });
symlinkSync('../lib/node_modules/npm/bin/npm-cli.js', join(nodeFolder, 'npm'));
const PATH = `${nodeFolder}:${SYSTEM_PATH}`;
becomeOrdinaryUser();

function nodeProject(server) {
  const root = makeRepository(server, {
    '.gitignore': 'node_modules\n',
    'package.json': '{"scripts": {"test": "node --test"}, "dependencies": {"one": "^1.0.0"}}',
    'add.js': "module.exports = (n) => n + require('one');\n",
    'add.test.js': "require('node:test')('adds', () => require('node:assert').equal(require('./add')(1), 2));\n",
  });
  return writeTree(root, {
    'node_modules/one/package.json': '{"version": "1.2.0"}',
    'node_modules/one/index.js': 'module.exports = 1;\n',
    'node_modules/one/docs/readme': 'text\n',
    'node_modules/one/.env': 'SECRET',
    'node_modules/one/.npmrc': '//r.example/:_authToken=SECRET\n',
  });
}

const packagesOf = (root) => `.venv/lib/${readdirSync(join(root, '.venv/lib'))[0]}/site-packages`;

function pythonProject(server) {
  const root = makeRepository(server, {
    '.gitignore': '.venv\n_version.py\n',
    'pyproject.toml': '[project]\nname = "cart"\nversion = "1"\ndependencies = ["one"]\n',
    'src/cart/__init__.py': 'from one import ONE\nfrom . import _version\ndef add(n): return n + ONE\n',
    'tests/test_cart.py': 'import unittest, cart\nclass T(unittest.TestCase):\n  def test_adds(self): self.assertEqual(cart.add(1), 2)\n',
  });
  execFileSync('python3', ['-m', 'venv', '--without-pip', join(root, '.venv')]);
  const packages = packagesOf(root);
  return writeTree(root, {
    'src/cart/_version.py': '',
    [`${packages}/one.py`]: 'ONE = 1\n',
    [`${packages}/one-1.dist-info/METADATA`]: '',
    [`${packages}/cart-1.dist-info/METADATA`]: '',
    [`${packages}/__editable__.cart-1.pth`]: `${root}/src\n`,
  });
}

function cmakeProject(server) {
  const root = makeRepository(server, {
    '.gitignore': 'build\n',
    'CMakeLists.txt': 'cmake_minimum_required(VERSION 3.16)\nproject(cart C)\nenable_testing()\nadd_executable(add add.c)\nadd_test(add add)\n',
    'add.c': 'int main(void) { int n = 1; return n + 1 != 2; }\n',
  });
  execSync('cmake -B build && cmake --build build', { cwd: root });
  return root;
}

const planOf = (server, project) => jsonOf(server.installation, ['env', project], { PATH });

const outcomeOf = async (experiment) => {
  const { test_summary, stdout, stderr } = await experiment.call('run_tests');
  return test_summary.outcome === 'error' ? stdout + stderr : test_summary.outcome;
};

for (const [name, makeIt, source] of [['Node', nodeProject, 'add.js'], ['Python', pythonProject, 'src/cart/__init__.py'], ['CMake', cmakeProject, 'add.c']]) {
  test(`a ${name} project passes with two calls and no step, an edit is tested, and the machine's files stay`, async (t) => {
    const server = await hostServerFor(t, { env: { PATH } });
    const project_path = makeIt(server);
    const before = treeHash(project_path);
    const experiment = await server.createExperiment({ project_path });
    assertFields(experiment.created.environment, { status: 'ready', steps: [] });
    assert.equal(await outcomeOf(experiment), 'passed');
    await experiment.output(`sed -i 's/n + /n + 1 + /' ${source}`);
    const [fork] = await experiment.fork('copy');
    assert.deepEqual([await outcomeOf(experiment), await outcomeOf(fork)], ['failed', 'failed']);
    assert.deepEqual(await experiment.changedPaths(), { created: [], modified: [source], deleted: [] });
    await experiment.call('destroy_experiment');
    assert.equal(treeHash(project_path), before);
  });
}

const bubblewrapThat = (script) => ({ home }) => {
  writeTree(home, { 'old/bin/bwrap': withMode(0o755, `#!/bin/sh\n${script}\nexec /usr/bin/bwrap "$@"\n`) });
  return { PATH: `${home}/old/bin:${PATH}` };
};
const LACKS_OPTIONS = `case " $* " in *" --help "*) exit ;; *" --overlay "* | *" --size "*) exit 9 ;; esac`;
const CANNOT_MOUNT = `case " $* " in *" overlay "* | *" --overlay "*) echo "bwrap: Can't make overlay mount" >&2; exit 1 ;; esac`;

for (const [name, script] of [['the usual bubblewrap', ''], ['an old bubblewrap', LACKS_OPTIONS], ['no overlays', CANNOT_MOUNT]]) {
  test(`with ${name}, dependencies are writable inside alone, hide their secrets, and last over a stop and a fork`, async (t) => {
    const server = await hostServerFor(t, { prepare: bubblewrapThat(script) });
    const project_path = nodeProject(server);
    const before = treeHash(project_path);
    const experiment = await server.createExperiment({ project_path });
    assert.equal(experiment.created.warnings.some((it) => /were copied/.test(it)), script === CANNOT_MOUNT);
    await experiment.output('cd node_modules/one; rm -r docs package.json; mkdir docs; echo 2 >index.js; touch shut; chmod 0 shut');
    await server.installation.stop(experiment.id);
    const look = `cd ${project_path}/node_modules/one; ls -A . docs; cat index.js`;
    assertWarns(await experiment.run(look), /started again/);
    for (const one of [experiment, ...(await experiment.fork('copy'))]) {
      assert.equal(await one.output(look), '.:\ndocs\nindex.js\nshut\n\ndocs:\n2\n');
    }
    await experiment.output(`head -c1 /dev/urandom >/dev/shm/new && ! touch /dev/new && python3 -c 'import os; os.openpty()'`);
    assert.match(await experiment.output(`grep ' / ' /proc/mounts`), /nosuid,nodev/);
    assertFields(await experiment.run('rm -rf node_modules'), { hint: /can be emptied/ });
    assert.equal(treeHash(project_path), before);
  });
}

test('/sys is a read-only file system of its own, which tells of the processors', async (t) => {
  const experiment = await (await hostServerFor(t)).createExperiment();
  await experiment.output('test "$(stat -c %d /sys)" != "$(stat -c %d /tmp)" && cat /sys/devices/system/cpu/online && ! touch /sys/new');
});

test('a spare is not used once the dependencies have gained a secret', async (t) => {
  const server = await hostServerFor(t, { env: { PATH, SANDBOX_MCP_WARM_SANDBOXES: '1' } });
  const project_path = nodeProject(server);
  await server.createExperiment({ project_path });
  await eventually('a spare is ready', () => readySpares(server)[0]);
  writeTree(project_path, { 'node_modules/one/docs/id_rsa': 'SECRET' });
  assert.equal(await (await server.createExperiment({ project_path })).output('ls node_modules/one/docs'), 'readme\n');
});

test('only what is missing calls for an install', async (t) => {
  const server = await hostServerFor(t, { env: { PATH, SANDBOX_MCP_ALLOWED_NETWORK_MODES: 'none' } });
  const project_path = writeTree(nodeProject(server), { 'node_modules/one/package.json': '{"version": "0.9.0"}' });
  const { created } = await server.createExperiment({ project_path });
  assertFields(created, { next: /'npm install' exited/ });
  assert.ok(existsSync(join(project_path, 'node_modules/one/index.js')));
});

test('a server sees that an installed package has another version than at its last creation', async (t) => {
  const server = await hostServerFor(t, { env: { PATH, SANDBOX_MCP_ALLOWED_NETWORK_MODES: 'none' } });
  const project_path = nodeProject(server);
  const lastStep = async () => (await server.createExperiment({ project_path })).created.environment.steps.at(-1)?.command;
  assert.deepEqual([await lastStep(), await lastStep()], [undefined, undefined]);
  writeTree(project_path, { 'node_modules/one/package.json': '{"version": "0.9.0"}' });
  assert.equal(await lastStep(), 'npm install');
});

const npmLock = (version, name = 'one') => ({
  'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages: { [`node_modules/${name}`]: { version } } }),
});
const npmLocksAt = (commit) => {
  const at = (id) => JSON.stringify({ lockfileVersion: 3, packages: { 'node_modules/one': { version: '1.2.0', resolved: `git+ssh://g.test/one#${id}` } } });
  return { 'package-lock.json': at(commit), 'node_modules/.package-lock.json': at('aaa') };
};
const wanting = (one) => ({ 'package.json': JSON.stringify({ scripts: { test: 'node --test' }, dependencies: { one } }) });
const pnpmLocks = (locked) => ({
  'pnpm-lock.yaml': `lockfileVersion: '9.0'\npackages:\n  one@1.2.0:\n    resolution: {integrity: ${locked}}\n`,
  'node_modules/.pnpm/lock.yaml': 'resolution: {integrity: sha512-a}\n',
});
const yarnLocks = (locked) => ({
  'yarn.lock': `# yarn lockfile v1\none@^1.0.0:\n  resolved "https://r.test/${locked}"\n`,
  'node_modules/.yarn-integrity': '{"lockfileEntries": {"one@^1.0.0": "https://r.test/a"}}',
});
const berryLocks = (locked) => ({
  'yarn.lock': `__metadata:\n  version: 8\n"one@npm:^1.0.0":\n  resolution: "one@npm:${locked}"\n`,
  'node_modules/.yarn-state.yml': '"one@npm:1.2.0":\n',
});
const bunLock = (version) => ({ 'bun.lock': `{"packages": {"one": ["one@${version}"],},}` });
const uvLock = (version) => ({ 'uv.lock': `version = 1\n[[package]]\nname = "one"\nversion = "${version}"\n` });

test('installed dependencies count only if they are what the manifests and the lockfile ask for', async (t) => {
  const server = await hostServerFor(t, { env: { PATH } });
  for (const [makeIt, current, stale] of [
    [nodeProject, npmLock('1.2.0'), npmLock('1.9.0')],
    [nodeProject, npmLocksAt('aaa'), npmLocksAt('bbb')],
    [nodeProject, {}, npmLock('1.0.0', 'indirect')],
    [nodeProject, wanting('1.2.0'), wanting('1.2.0-rc.1')],
    [nodeProject, wanting('^1.0.0-rc.1'), wanting('^2.0.0-rc.1')],
    [nodeProject, wanting('latest'), { ...wanting('file:./one'), 'one/package.json': '{}' }],
    [nodeProject, pnpmLocks('sha512-a'), pnpmLocks('sha512-b')],
    [nodeProject, yarnLocks('a'), yarnLocks('b')],
    [nodeProject, berryLocks('1.2.0'), berryLocks('1.9.0')],
    [nodeProject, bunLock('1.2.0'), bunLock('1.9.0')],
    [pythonProject, { 'requirements.txt': 'One[x] >= 0.5, <2  # why\r\n' }, { 'requirements.txt': 'one==2.0\n' }],
    [pythonProject, { 'requirements.txt': 'one==0.5 ; os_name == "nt"\none==1 ; os_name != "nt"\ntwo ; os_name == "nt"\n' },
      { 'requirements.txt': 'one==2.0 ; python_version >= "3"\n' }],
    [pythonProject, { 'requirements.txt': '-r pins/all.txt\n', 'pins/all.txt': '-r base.txt\n-r all.txt\n', 'pins/base.txt': 'one==1\n' },
      { 'pins/base.txt': 'one==2.0  # see https://r.test/\n' }],
    [pythonProject, uvLock('1'), uvLock('2')],
  ]) {
    const project = makeIt(server);
    const installs = (files) => planOf(server, writeTree(project, files)).steps.length > 0;
    assert.deepEqual([installs(current), installs(stale)], [false, true], JSON.stringify(stale));
  }
  const byPip = writeTree(pythonProject(server), uvLock('2'));
  writeTree(byPip, { [`${packagesOf(byPip)}/one-1.dist-info/INSTALLER`]: 'pip\n' });
  assert.deepEqual(planOf(server, byPip).steps, []);
});

test('a Python project that its environment lacks is imported from src', async (t) => {
  const server = await hostServerFor(t);
  const project_path = pythonProject(server);
  for (const name of ['cart-1.dist-info', '__editable__.cart-1.pth']) rmSync(join(project_path, packagesOf(project_path), name), { recursive: true });
  assert.equal(await outcomeOf(await server.createExperiment({ project_path })), 'passed');
});

test('any command imports the edited project, though its environment has an installed copy', async (t) => {
  const server = await hostServerFor(t);
  const project_path = pythonProject(server);
  const packages = join(project_path, packagesOf(project_path));
  rmSync(join(packages, '__editable__.cart-1.pth'));
  writeTree(packages, { 'cart/__init__.py': 'def add(n): return "old"\n', 'cart-1.dist-info/RECORD': 'cart/__init__.py,,\n' });
  const experiment = await server.createExperiment({ project_path });
  assert.equal(await experiment.output('python -c "import cart; print(cart.add(1), cart.__file__)"'), '2 /workspace/src/cart/__init__.py\n');
});

test('a package that is linked from outside the project counts as missing', async (t) => {
  const server = await hostServerFor(t, { env: { PATH } });
  const project = nodeProject(server);
  execSync('mv node_modules/one .. && ln -s ../../one node_modules/one', { cwd: project });
  assert.ok(planOf(server, project).steps.some(({ command }) => command === 'npm install'));
});

test('crates are fetched only if the machine lacks one that the build needs, and only its own git sources show', async (t) => {
  const server = await hostServerFor(t);
  const locked = (name, version, source = 'registry+https://r.test/') => `[[package]]\nname = "${name}"\nversion = "${version}"\nsource = "${source}"\n`;
  const lock = ({ direct = '1.0.0', indirect = '1.0.0', commit = 'a'.repeat(40) }) => ({
    'Cargo.lock': locked('direct', direct) + locked('indirect', indirect) + locked('for-windows', '1.0.0') + locked('cloned', '1.0.0', `git+https://g.test/cloned#${commit}`),
  });
  const project_path = makeRepository(server, {
    '.gitignore': 'target\n', 'src/lib.rs': '', ...lock({}),
    'Cargo.toml': '[package]\nname = "own"\n[dependencies]\ncloned.git = "https://g.test/cloned"\n[dev-dependencies]\ndirect = "1"\n[target.windows.dependencies]\nfor-windows = "1"\n',
  });
  writeTree(project_path, { 'target/.rustc_info.json': '', 'target/debug/.fingerprint/indirect-01/lib': '' });
  writeTree(join(server.installation.home, '.cargo'), {
    'registry/cache/r-01/direct-1.0.0.crate': '', 'registry/cache/r-01/indirect-1.0.0.crate': '',
    'git/db/cloned-01/HEAD': '', 'git/checkouts/cloned-01/aaaaaaa/lib.rs': '', 'git/db/other-01/HEAD': '', 'git/checkouts/other-01/bbbbbbb/lib.rs': '',
  });
  assert.equal(await (await server.createExperiment({ project_path, environment: 'none' })).output('ls ~/.cargo/git/*'), 'cloned-01\n');
  const fetches = (changed) => planOf(server, writeTree(project_path, lock(changed))).steps.some(({ command }) => command === 'cargo fetch');
  assert.deepEqual([{}, { direct: '1.1.0' }, { indirect: '1.1.0' }, { commit: 'c'.repeat(40) }].map(fetches), [false, true, true, true]);
});

test('an extension that is older than its source is not tested, though another is newer', async (t) => {
  const server = await hostServerFor(t, { env: { SANDBOX_MCP_ALLOWED_NETWORK_MODES: 'none' } });
  const project_path = writeTree(pythonProject(server), {
    '.gitignore': '.venv\n_version.py\n*.so\n',
    'setup.py': 'from setuptools import setup, Extension\nsetup(ext_modules=[Extension("cart.a", ["src/cart/a.c"])])\n',
  });
  const dated = (script) => execSync(script, { cwd: join(project_path, 'src/cart') });
  dated('touch -d 2020-01-01 a.c; touch -d 2020-01-02 a.so; touch -d 2020-01-04 b.so');
  assert.equal(await outcomeOf(await server.createExperiment({ project_path })), 'passed');
  dated('touch -d 2020-01-03 a.c');
  assert.match(await outcomeOf(await server.createExperiment({ project_path })), /pip|setuptools/);
});

test("the user's later build is not the one that is tested, and one that was moved is not used", async (t) => {
  const server = await hostServerFor(t);
  const project_path = cmakeProject(server);
  const experiment = await server.createExperiment({ project_path });
  await experiment.writeFile('add.c', 'int main(void) { return 1; }\n');
  execSync('cmake --build build --clean-first', { cwd: project_path });
  assert.equal(await outcomeOf((await experiment.fork('copy'))[0]), 'failed');
  await experiment.output('rm -r build');

  execSync('cp -a . ../moved', { cwd: project_path });
  assert.equal(await outcomeOf(await server.createExperiment({ project_path: join(project_path, '../moved') })), 'passed');
});

test('what CMake has fetched on the machine is not fetched again', async (t) => {
  const server = await hostServerFor(t, { env: { SANDBOX_MCP_ALLOWED_NETWORK_MODES: 'none' } });
  const origin = makeRepository(server, { 'CMakeLists.txt': '\n' });
  git(origin, ['tag', 'v1']);
  const project_path = cmakeProject(server);
  const fetching = `set(TAG v1)\ninclude(FetchContent)\nFetchContent_Declare(part GIT_REPOSITORY ${origin} GIT_TAG \${TAG})\nFetchContent_MakeAvailable(part)\n`;
  execSync('cat >>CMakeLists.txt && cmake -B build 2>&1', { cwd: project_path, input: fetching });
  assert.equal(await outcomeOf(await server.createExperiment({ project_path })), 'passed');
  execSync('sed -i s/v1/v2/ CMakeLists.txt', { cwd: project_path });
  assert.match(await outcomeOf(await server.createExperiment({ project_path })), /clone|download/);
});

test("a snapshot keeps its dependencies when the machine's are gone, and so do its copies", async (t) => {
  const server = await hostServerFor(t, { env: { PATH } });
  const project_path = nodeProject(server);
  const experiment = await server.createExperiment({ project_path });
  await experiment.output('rm -r node_modules/one/docs');
  const { snapshot_id } = await experiment.call('snapshot_experiment');
  rmSync(join(project_path, 'node_modules'), { recursive: true });
  const restored = await server.createExperiment({ from_snapshot: snapshot_id });
  const look = 'cd node_modules/one; ls -A; cat index.js; echo 2 >index.js';
  for (const one of [...(await restored.fork('copy')), restored]) assert.equal(await one.output(look), 'index.js\npackage.json\nmodule.exports = 1;\n');
});

test('the copy has the modes, dates and links of the project, in a new sandbox and in a spare', async (t) => {
  const server = await hostServerFor(t, { env: { PATH, SANDBOX_MCP_WARM_SANDBOXES: '1' } });
  const project_path = writeTree(nodeProject(server), { 'bin/run': withMode(0o751, 'run'), 'shut/node_modules/two/index.js': '', 'shut/a': withMode(0o400, '') });
  execSync('ln -s bin/run link; mkdir empty; touch -h -d 2001-02-03T04:05:06.5Z link empty bin bin/run; chmod 555 shut', { cwd: project_path });
  const describe = "stat -c '%N %a %.9Y' link empty bin bin/run shut shut/a; cat link; ls shut/node_modules";
  for (const spares of [1, 2]) {
    const experiment = await server.createExperiment({ project_path });
    assert.equal(await experiment.output(describe), execSync(describe, { cwd: project_path, encoding: 'utf8' }));
    assert.deepEqual(await experiment.changedPaths(), { created: [], modified: [], deleted: [] });
    await eventually('a spare is ready', () => readySpares(server).length === spares);
  }
  execSync('chmod 755 shut', { cwd: project_path });
});
