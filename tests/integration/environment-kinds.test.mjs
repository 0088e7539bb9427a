// Each way to describe an environment, and each kind of project, once through a real build.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields, assertWarns } from '../support/assertions.mjs';
import { PATIENTLY, buildingFrom } from '../support/environments.mjs';
import { eventually } from '../support/eventually.mjs';
import { Experiment } from '../support/experiment.mjs';
import { mirrorFor } from '../support/mirror.mjs';
import { PACKAGE_PROJECTS } from '../support/package-projects.mjs';
import { makeProject, makeRepository } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';

async function start(t, env) {
  const mirror = await mirrorFor(t, { secure: true, token: 'mirror-token' });
  const server = await serverFor(t, { env: { ...buildingFrom(mirror.host), ...env } });
  mirror.writeHome(server.installation.home);
  const create = async (args, options) => new Experiment(server, await server.call('create_experiment', args, { ...PATIENTLY, ...options }));
  return { mirror, server, create };
}

const outcomeOf = async (experiment, args) => (await experiment.call('run_tests', args, PATIENTLY)).test_summary.outcome;

test('a devcontainer brings its feature, user, variables and commands, and no privilege', async (t) => {
  const { mirror, server, create } = await start(t);
  const project_path = makeProject(server, {
    ...PACKAGE_PROJECTS.npm(mirror).files,
    '.devcontainer/devcontainer.json': `// As people write it.
      {"image": "sandbox-test/node22", "features": {"./tool": {"colour": "red"}}, "containerEnv": {"A": "b"},
       "remoteUser": "nobody", "privileged": true, "postCreateCommand": "npm ci",}`,
    '.devcontainer/tool/devcontainer-feature.json': JSON.stringify({ id: 'tool', options: { colour: { default: 'blue' } } }),
    '.devcontainer/tool/install.sh': 'echo $COLOUR >/tool\n',
  });
  for (const cached of [false, true]) {
    const experiment = await create({ project_path });
    assertFields(experiment.created.environment, { status: 'ready', source: 'devcontainer', cached });
    assertWarns(experiment.created, /privileged/);
    assert.equal(await experiment.output('echo $(id -un) $A $(cat /tool)'), 'nobody b red\n');
    assert.equal(await outcomeOf(experiment), 'passed');
  }
});

const STAGES = `ARG MAJOR=22
FROM sandbox-test/node\${MAJOR} AS development
ARG COLOUR=blue
COPY note /note
RUN echo $COLOUR >/colour
FROM sandbox-test/busybox AS production
RUN false
`;

const BUILD_ARGUMENTS = { MAJOR: '20', COLOUR: 'red' };

const DEVCONTAINERS = {
  build: {
    build: { dockerfile: 'Dockerfile', context: '../docker', args: BUILD_ARGUMENTS, target: 'development' },
    containerEnv: { A: 'b' },
    containerUser: 'nobody',
  },
  'compose service': { dockerComposeFile: ['../compose.yaml', 'more.yaml'], service: 'app' },
};

const COMPOSE = `services:
  database:
    image: sandbox-test/redis
  app:
    build:
      context: docker
      dockerfile: ../.devcontainer/Dockerfile
      args: ${JSON.stringify(BUILD_ARGUMENTS)}
      target: development
    environment: [A=overridden]
`;

for (const [kind, described] of Object.entries(DEVCONTAINERS)) {
  test(`a devcontainer's ${kind} gives the context, arguments, target, user and variables`, async (t) => {
    const { mirror, server, create } = await start(t);
    const project_path = makeProject(server, {
      ...PACKAGE_PROJECTS.npm(mirror).files,
      '.devcontainer/devcontainer.json': JSON.stringify(described),
      '.devcontainer/Dockerfile': STAGES,
      '.devcontainer/more.yaml': 'services:\n  app:\n    user: nobody\n    environment:\n      A: b\n',
      'compose.yaml': COMPOSE,
      'docker/note': 'copied\n',
    });
    const experiment = await create({ project_path });
    assertFields(experiment.created, { base_image: 'sandbox-test/node20', next: null });
    if (described.service) assert.deepEqual(experiment.created.services.map((it) => [it.name, it.status]), [['database', 'READY']]);
    assert.equal(await experiment.output('echo $(id -un) $A $(cat /colour /note)'), 'nobody b red copied\n');
    assert.equal(await outcomeOf(experiment), 'passed');
  });
}

test("a Dockerfile installs from the manifests that it copies, and its folder follows the workspace", async (t) => {
  const { mirror, server, create } = await start(t);
  const Dockerfile = 'FROM sandbox-test/node22\nWORKDIR /app\nCOPY package*.json ./\nRUN ls >/before && npm ci\nCOPY . .\n';
  const project_path = makeProject(server, { ...PACKAGE_PROJECTS.npm(mirror).files, Dockerfile });
  const experiment = await create({ project_path, environment: 'Dockerfile' });
  assert.equal(await outcomeOf(experiment), 'passed');
  await experiment.writeFile('new', 'new\n');
  assert.equal(await experiment.output('cat /before /app/new'), 'package-lock.json\npackage.json\nnew\n');
});

test("a project's pin picks the image, base_image overrides it, and each step is reported", async (t) => {
  const { mirror, server, create } = await start(t, { SANDBOX_MCP_TOOLCHAIN_IMAGES: '{"node": "sandbox-test/node{version}"}' });
  const project_path = makeProject(server, { ...PACKAGE_PROJECTS.npm(mirror).files, '.nvmrc': 'v20\r\n' });
  for (const [major, args] of [['20', {}], ['22', { environment: 'auto', base_image: 'sandbox-test/node22' }]]) {
    const messages = [];
    const experiment = await create({ project_path, ...args }, { onprogress: ({ message }) => messages.push(message) });
    assert.match(messages.join('\n'), /step \d of \d: npm install/);
    assert.match(await experiment.output('node --version'), new RegExp(`^v${major}`));
    assert.equal(await outcomeOf(experiment), 'passed');
  }
  for (const pin of [{ '.tool-versions': 'ruby 3.3.0\nnodejs 20 # LTS\n' }, { 'mise.toml': '[tools]\nnode = "20"\n' }]) {
    const pinned = makeProject(server, { 'package.json': '{"scripts": {"test": "node --test"}}', ...pin });
    assert.match(await (await create({ project_path: pinned })).output('node --version'), /^v20/);
  }
});

test('a lockfile that lacks a dependency fails its step, and is not rewritten', async (t) => {
  const { mirror, server, create } = await start(t);
  const { files } = PACKAGE_PROJECTS.npm(mirror);
  mirror.npm.publish('extra');
  const manifest = files['package.json'].replace('"greeting"', '"extra": "1.0.0", $&');
  const experiment = await create({ project_path: makeProject(server, { ...files, 'package.json': manifest }) });
  assertFields(experiment.created, { next: /npm install.*(?:extra|in sync)/s });
  assert.equal(await experiment.output('cat package-lock.json'), files['package-lock.json']);
});

test('a Python extension is built again after an edit, and a Node front end is installed beside it', async (t) => {
  const { mirror, server, create } = await start(t);
  const extension = (answer) => `#include <Python.h>
    static PyObject* answer(PyObject* module, PyObject* none) { return PyLong_FromLong(${answer}); }
    static PyMethodDef methods[] = {{"answer", answer, METH_NOARGS}, {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast", 0, -1, methods};
    PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&module); }\n`;
  const frontEnd = Object.entries(PACKAGE_PROJECTS.npm(mirror).files).map(([path, text]) => [`web/${path}`, text]);
  const project_path = makeRepository(server, {
    ...Object.fromEntries(frontEnd),
    'setup.py': 'from setuptools import *\nsetup(name="p", version="1", packages=[], ext_modules=[Extension("fast", ["fast.c"])])\n',
    'fast.c': extension(42),
    'tests/test_a.py': 'import fast\ndef test_a():\n    assert fast.answer() == 42\n',
  });
  const experiment = await create({ project_path });
  assert.deepEqual(experiment.created.environment.toolchains.map(({ name }) => name).sort(), ['node', 'python']);
  assert.equal(await outcomeOf(experiment), 'passed');
  assert.equal(await outcomeOf(experiment, { workdir: 'web' }), 'passed');
  await experiment.writeFile('fast.c', extension(0));
  assert.equal(await outcomeOf(experiment), 'failed');
});

test('a download that the build does without is no failure', async (t) => {
  const { server, create } = await start(t);
  const build = `cmake_minimum_required(VERSION 3.18)
    project(p NONE)
    enable_testing()
    add_test(NAME a COMMAND true)
    if(P_DOCS)
      FetchContent_Declare(theme GIT_REPOSITORY https://refused.test/theme.git GIT_TAG v1)
    endif()\n`;
  const experiment = await create({ project_path: makeProject(server, { 'CMakeLists.txt': build }) });
  assertFields(experiment.created.environment, { status: 'ready' });
  assert.equal(experiment.created.environment.steps.filter(({ exit_code }) => exit_code !== 0).length, 1);
});

test("tests may write into what they unpack, and a failure names the program that's missing", async (t) => {
  const { server, create } = await start(t);
  const unpack = 'mkdir -p /tmp/in/d && tar -C /tmp/in --owner=1000 -cf - d | tar -C /tmp -xf - && touch /tmp/d/new';
  const tests = `const test = require('node:test');
    test('unpacks', () => require('child_process').execSync('${unpack}'));
    for (const name of ['pages with less', 'is less than git', 'reads a.zip']) test(name, () => require('assert').fail());`;
  const files = { 'package.json': '{"scripts": {"test": "node --test"}}', 'a.test.js': tests };
  const run = await (await create({ project_path: makeProject(server, files) })).call('run_tests');
  assertFields(run.test_summary, { passed: 1, failed: 3 });
  assertWarns(run, /name less, which the sandbox lacks/);
});

test("a devcontainer's start commands run in each sandbox, and one that fails gets a warning", async (t) => {
  const { server, create } = await start(t);
  const described = { image: 'sandbox-test/node22', postStartCommand: { once: 'echo start >note', server: 'node -e "require(\'http\').createServer((_, it) => it.end()).listen(81)" &' }, postAttachCommand: { a: 'code .' } };
  const project_path = makeProject(server, { '.devcontainer.json': JSON.stringify({ ...described, postCreateCommand: 'true' }) });
  for (const cached of [false, true]) {
    const experiment = await create({ project_path });
    assertFields(experiment.created.environment, { status: 'ready', cached });
    assertWarns(experiment.created, /start command 'code .' failed/);
    assert.equal(await experiment.output('cat note; echo edited >note'), 'start\n');
    if (!cached) continue;
    const [fork] = await experiment.fork('copy');
    // The start command ends before the server that it leaves behind listens.
    await eventually('the fork serves', async () => (await fork.run('node -e "fetch(\'http://localhost:81\')"')).exit_code === 0);
    assert.equal(await fork.output('cat note'), 'edited\n');
  }
});

test("a second toolchain comes from its own image, at the project's version", async (t) => {
  const images = { python: 'sandbox-test/toolchains', node: 'sandbox-test/node{version}' };
  const { server, create } = await start(t, { SANDBOX_MCP_TOOLCHAIN_IMAGES: JSON.stringify(images) });
  const web = { 'web/.nvmrc': '20\n', 'web/package.json': '{"scripts": {"test": "node --test"}}', 'web/a.test.js': "require('node:test')('a', () => {});" };
  const experiment = await create({ project_path: makeProject(server, { 'requirements.txt': 'pytest\n', 'test_a.py': 'def test_a(): pass\n', ...web }) });
  assertFields(experiment.created.environment, { status: 'ready' });
  assert.match(await experiment.output('node --version && npm --version'), /^v20\./);
  assert.match(await experiment.output('bash -lc "node --version"'), /^v20\./);
  assert.deepEqual([await outcomeOf(experiment), await outcomeOf(experiment, { workdir: 'web' })], ['passed', 'passed']);
  assert.deepEqual((await experiment.changedPaths()).created, []);
});
