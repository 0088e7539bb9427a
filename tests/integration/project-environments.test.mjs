// How an environment is built and cached, whatever it installs. package-managers.test.mjs has the toolchains.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertCode, assertFields, assertWarns } from '../support/assertions.mjs';
import { jsonOf, outputOf, runProgram } from '../support/command-line.mjs';
import { engineRequest, execInContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { Experiment, gate } from '../support/experiment.mjs';
import { makeProject, makeRepository, writeTree } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';
import { readySpares, spareOf } from '../support/spares.mjs';

const NO_CHANGES = { created: [], modified: [], deleted: [] };
/** Differs with each build. */
const BUILD_ID = 'cat /proc/sys/kernel/random/uuid >/build-id';

const start = (t, env) => serverFor(t, { env: { SANDBOX_MCP_DEFAULT_ENVIRONMENT: undefined, ...env } });
const config = (settings) => ({ '.sandbox-mcp.json': JSON.stringify(settings) });
const building = (...setup_commands) => config({ setup_commands: [BUILD_ID, ...setup_commands] });
const cached = (server) => jsonOf(server.installation, ['ls', '--environments']);

test('what a build makes is no change, and the second creation has it with the edited source', async (t) => {
  const server = await start(t);
  const project_path = makeRepository(server, {
    ...config({
      setup_commands: [BUILD_ID, 'echo made >made.lock; echo rewritten >kept.lock; rm src/gone'],
      variables: { COLOUR: 'red' },
      test_command: 'echo "ok 1 - $COLOUR"; echo 1..1',
    }),
    'kept.lock': 'as committed\n',
    'src/edited': 'old\n',
    'src/gone': 'here\n',
    'src/deleted': 'here\n',
    'src/ignored-later': 'here\n',
  });
  writeTree(project_path, { notes: 'private\n' });
  const first = await server.createExperiment({ project_path });
  assertFields(first.created.environment, { status: 'ready', source: '.sandbox-mcp.json', cached: false });
  assert.deepEqual(
    first.created.environment.steps.map(({ exit_code }) => exit_code),
    [0, 0],
  );
  assertFields(first.created, { network_mode: 'none', next: null, warnings: [] });
  assert.equal(await first.output('cat made.lock kept.lock src/gone'), 'made\nas committed\nhere\n');
  assert.deepEqual(await first.changedPaths(), NO_CHANGES);
  assert.equal((await first.call('run_tests')).stdout, 'ok 1 - red\n1..1\n');
  const buildId = await first.output('cat /build-id; touch /afterwards afterwards');

  rmSync(join(project_path, 'src/deleted'));
  writeTree(project_path, { 'src/edited': 'new\n', 'src/added': 'new\n', '.gitignore': 'notes\n' });
  const second = await server.createExperiment({ project_path });
  assert.deepEqual(second.created.environment, { ...first.created.environment, cached: true });
  assert.equal(await second.output('test ! -e /afterwards && cat /build-id'), buildId);
  assert.equal(await second.output('cat src/edited; echo $COLOUR'), 'new\nred\n');
  const sources = ['src/added', 'src/edited', 'src/gone', 'src/ignored-later'];
  assert.deepEqual(await second.files(), ['.gitignore', '.sandbox-mcp.json', 'kept.lock', 'made.lock', ...sources]);
  assert.deepEqual(await second.changedPaths(), NO_CHANGES);
  assertFields(await second.call('get_experiment'), { parent_id: undefined, commands_run: 3 });
  assert.deepEqual((await server.read('sandbox://snapshots')).snapshots, []);
});

test('a build that read the source is made anew when that changes, and only then', async (t) => {
  const server = await start(t);
  const tree = { ...building('cp -r src /installed'), 'src/a': 'a\n', 'src/b': 'b\n', 'other/c': 'c\n' };
  const project_path = makeProject(server, tree);
  const look = async () => {
    const experiment = await server.createExperiment({ project_path });
    const installed = await experiment.output('cat /installed/*');
    await experiment.call('destroy_experiment');
    return [experiment.created.environment.cached, installed];
  };
  assert.deepEqual(await look(), [false, 'a\nb\n']);
  writeTree(project_path, { 'other/c': 'edited\n', 'other/new': 'new\n' });
  assert.deepEqual(await look(), [true, 'a\nb\n']);
  writeTree(project_path, { 'src/a': 'edited\n' });
  assert.deepEqual(await look(), [false, 'edited\nb\n']);
  rmSync(join(project_path, 'src/a'));
  assert.deepEqual(await look(), [false, 'b\n']);
  writeTree(project_path, { 'src/c': 'c\n' });
  assert.deepEqual(await look(), [false, 'b\nc\n']);
  assert.equal(cached(server).length, 1);
});

test('a file that a step made a folder of comes back, and a deleted folder goes with what was built in it', async (t) => {
  const server = await start(t);
  const step = 'rm a; mkdir -p a/b old/__pycache__; touch a/b/x old/__pycache__/x.pyc';
  const project_path = makeProject(server, { ...building(step), a: 'a\n', 'old/x.py': '' });
  assert.equal(await (await server.createExperiment({ project_path })).output('cat a; ls old'), 'a\n__pycache__\nx.py\n');
  rmSync(join(project_path, 'old'), { recursive: true });
  const second = await server.createExperiment({ project_path });
  assert.deepEqual([second.created.environment.cached, await second.output('ls')], [true, 'a\n']);
});

test('the files that go in are those of the moment when they are copied', async (t) => {
  const server = await start(t, { SANDBOX_MCP_MAX_WAIT_SECONDS: '1' });
  const Dockerfile = `FROM sandbox-test/busybox\nRUN ${gate()}\n`;
  const project_path = makeRepository(server, { Dockerfile });
  writeTree(project_path, { notes: 'private\n' });
  const experiment = new Experiment(server, await server.call('create_experiment', { project_path, environment: 'Dockerfile' }));
  await eventually('it is at the step', async () => /until/.test((await experiment.call('get_experiment')).next));
  writeTree(project_path, { '.gitignore': 'notes\n', added: '' });
  await execInContainer((await server.installation.containers())[0].Id, ['touch', '/tmp/gate']);
  await eventually('it is ready', async () => (await experiment.status()) === 'READY');
  // Saving the environment may outlast this server's one second of waiting.
  const patient = await server.startAnother({ env: { ...server.launch.env, SANDBOX_MCP_MAX_WAIT_SECONDS: undefined } });
  assert.deepEqual(await experiment.via(patient).files(), ['.gitignore', 'Dockerfile', 'added']);
});

test('forks and replays have the environment, and a replay repeats none of its steps', async (t) => {
  const server = await start(t);
  const project_path = makeProject(server, { ...building('echo made >made'), a: 'first\n' });
  const original = await server.createExperiment({ project_path });
  const expected = await original.output('cat /build-id made a');
  writeTree(project_path, { a: 'later\n' });
  const [fork] = await original.fork('copy');
  const replay = await original.replay();
  assertFields(replay.created, { status: 'READY', steps_total: 1, first_difference: null });
  for (const copy of [fork, replay]) {
    assertFields((await copy.call('get_experiment')).environment, { status: 'ready', source: '.sandbox-mcp.json' });
    assert.equal(await copy.output('cat /build-id made a'), expected);
    assert.deepEqual(await copy.changedPaths(), NO_CHANGES);
  }
  const elsewhere = await original.replay({ base_image: 'sandbox-test/debian' });
  assertFields((await elsewhere.call('get_experiment')).environment, { status: 'ready', cached: false });
  assert.equal(await elsewhere.output('cat made a'), 'made\nfirst\n');
});

test('a cached environment has neither the temporary files nor the guest that its build left', async (t) => {
  const server = await start(t);
  const guest = '/.sandbox-mcp/guest';
  const project_path = makeProject(server, building(`touch /tmp/left; rm ${guest}; echo broken >${guest}`));
  await server.createExperiment({ project_path });
  const second = await server.createExperiment({ project_path });
  assert.deepEqual([second.created.environment.cached, await second.output('ls /tmp; stat -c %a /tmp')], [true, '1777\n']);
  await second.output(`touch /tmp/left; rm ${guest}`);
  const [fork] = await second.fork('copy');
  assert.equal(await fork.output('ls /tmp'), '');
});

test('ten calls at once from two servers build it once', async (t) => {
  const one = await start(t, { SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS: '10' });
  const other = await one.startAnother();
  const project_path = makeProject(one, building());
  const all = await Promise.all(Array.from({ length: 10 }, (_, at) => (at % 2 ? one : other).createExperiment({ project_path })));
  assert.equal(all.filter(({ created }) => !created.environment.cached).length, 1);
  assert.equal(new Set(await Promise.all(all.map((it) => it.output('cat /build-id')))).size, 1);
});

test('the next creation takes a spare that has the environment', async (t) => {
  const server = await start(t, { SANDBOX_MCP_WARM_SANDBOXES: '1' });
  const project_path = makeProject(server, building());
  const buildId = await (await server.createExperiment({ project_path })).output('cat /build-id');
  await spareOf(server);
  const second = await server.createExperiment({ project_path });
  assert.equal(second.id, readySpares(server)[0]);
  assert.equal(await second.output('cat /build-id'), buildId);
  await spareOf(server, 2);
  for (const { experiment_id } of (await server.call('list_experiments')).result) {
    await server.call('destroy_experiment', { experiment_id });
  }
  outputOf(server.installation, ['prune', '--older-than', '0', '--yes']);
  assert.deepEqual(await server.installation.images(), []);
});

test('a failed step leaves a usable sandbox, names its cause, and is not cached', async (t) => {
  const server = await start(t);
  const project_path = makeProject(server, building('echo "error: no such package" >&2; exit 3', 'touch /later'));
  const experiment = await server.createExperiment({ project_path });
  const { environment, next } = experiment.created;
  assert.equal(environment.status, 'failed');
  assert.match(next, new RegExp(`exited with 3, saying "error: no such package".*${environment.steps[1].job_id}`));
  assertWarns(await experiment.call('run_tests', { command: 'test ! -e /later' }), /incomplete.*no such package/);
  assert.deepEqual(cached(server), []);
});

test('a file that does not parse is named with its line, and there is a sandbox all the same', async (t) => {
  const server = await start(t);
  const project_path = makeProject(server, { 'package.json': '{\n  "name": "shop",\n  "scripts" {}\n}\n' });
  const experiment = await server.createExperiment({ project_path });
  assert.equal(experiment.created.environment.status, 'failed');
  assert.match(experiment.created.next, /package\.json, line 3/);
  assert.deepEqual(await experiment.files(), ['package.json']);
  const { status, stderr } = runProgram(server.installation, ['env', project_path]);
  assert.equal(status, 1);
  assert.match(stderr, /package\.json, line 3/);
});

test('a build sees no passed variable, and what it leaves running is gone afterwards', async (t) => {
  const server = await start(t);
  const search = 'env >/seen; cat /.sandbox-mcp-private/* /proc/*/environ >>/seen 2>/dev/null || :';
  const project_path = makeProject(server, building(search, 'setsid sleep 4321 >/dev/null 2>&1 &'));
  const experiment = await server.createExperiment({ project_path, environment_allowlist: ['COLOUR=heliotrope'] });
  assert.doesNotMatch(await experiment.output('cat /seen'), /heliotrope/);
  assert.equal(await experiment.output('echo $COLOUR'), 'heliotrope\n');
  assert.equal(await experiment.countProcesses('sleep 4321'), 0);
});

test('a long build gives a handle, and neither a destroy nor a killed server leaves anything of it', async (t) => {
  const server = await start(t, { SANDBOX_MCP_MAX_WAIT_SECONDS: '1' });
  const project_path = makeProject(server, building('sleep 4321'));
  const begin = async () => {
    const experiment = new Experiment(server, await server.call('create_experiment', { project_path }));
    assert.equal(experiment.created.status, 'CREATING');
    const isBuilding = async () => /step 2 of 2: sleep 4321/.test((await experiment.call('get_experiment')).next);
    await eventually('it is at the long step', isBuilding);
    return experiment;
  };
  await (await begin()).callUntilServed('destroy_experiment');
  assert.deepEqual(await server.installation.containers(), []);

  const orphan = await begin();
  await server.kill();
  const next = await server.startAnother();
  await eventually('it has failed', async () => (await orphan.via(next).status()) === 'FAILED');
  assert.deepEqual(await server.installation.containers(), []);
  assert.deepEqual(cached(server), []);
});

test('the cache drops the least recently used, survives a removed image, and goes with prune', async (t) => {
  const server = await start(t, { SANDBOX_MCP_MAX_ENVIRONMENT_CACHE_BYTES: '50MB' });
  const tree = building('head -c 20000000 /dev/zero >/installed');
  const [a, b, c] = ['a', 'b', 'c'].map((name) => makeProject(server, tree, name));
  const wasCached = async (project_path) => {
    const experiment = await server.createExperiment({ project_path });
    await experiment.output('test -s /installed');
    await experiment.call('destroy_experiment');
    return experiment.created.environment.cached;
  };
  const outcomes = [];
  for (const project of [a, b, a, c]) outcomes.push(await wasCached(project));
  assert.deepEqual(outcomes, [false, false, true, false]);
  assert.deepEqual(
    cached(server).map(({ project_path }) => project_path),
    [c, a],
  );
  assert.match(outputOf(server.installation, ['ls']), /Cached environments\n.*\nsnap_\w+ +c /);

  for (const { RepoTags } of await server.installation.images()) await engineRequest('DELETE', `/images/${RepoTags[0]}`);
  assert.deepEqual([await wasCached(a), await wasCached(a)], [false, true]);
  outputOf(server.installation, ['prune', '--older-than', '0', '--yes']);
  assert.deepEqual([cached(server), await server.installation.images()], [[], []]);
});

test('only a bare creation gets an environment unasked, and a Dockerfile only when it is named', async (t) => {
  const server = await start(t);
  const Dockerfile = 'FROM sandbox-test/nonroot\nUSER root\nENV COLOUR=blue\nRUN echo docker >/build-id\n';
  const project_path = makeProject(server, { ...building(), Dockerfile });
  const sourceWith = async (args) => (await server.createExperiment({ project_path, ...args })).created.environment.source;
  assert.equal(await sourceWith({ base_image: 'sandbox-test/busybox' }), 'none');
  assert.equal(await sourceWith({ setup_commands: ['true'] }), 'none');
  assert.equal(await sourceWith({ environment: 'None' }), 'none');
  assert.equal(await sourceWith({ environment: 'auto', base_image: 'sandbox-test/debian' }), '.sandbox-mcp.json');

  const named = await server.createExperiment({ project_path, environment: 'Dockerfile' });
  assert.equal(named.created.base_image, 'sandbox-test/nonroot');
  assert.equal(await named.output('echo $COLOUR; cat /build-id'), 'blue\ndocker\n');
  for (const environment of ['missing/Dockerfile', '../Dockerfile']) {
    assertCode(await server.refusal('create_experiment', { project_path, environment }), 'INVALID_ARGUMENT');
  }
  writeTree(project_path, { Dockerfile: 'FROM example.com/forbidden\n' });
  assertCode(await server.refusal('create_experiment', { project_path, environment: 'Dockerfile' }), 'INVALID_IMAGE');
});

test('`env` shows the plan without a container, and `run` follows it', async (t) => {
  const { installation } = await start(t);
  const project = makeProject({ installation }, config({ setup_commands: ['echo built >/made'] }));
  const plan = jsonOf(installation, ['env', project]);
  assertFields(plan, { source: '.sandbox-mcp.json', image: 'sandbox-test/busybox', inputs: ['.sandbox-mcp.json'] });
  assert.match(outputOf(installation, ['env', project]), /source +echo built >\/made/);
  assert.deepEqual(await installation.containers(), []);
  const usual = { SANDBOX_MCP_DEFAULT_ENVIRONMENT: undefined };
  for (const round of [1, 2]) {
    assert.equal(outputOf(installation, ['run', project, '--', 'cat', '/made'], usual), 'built\n', `round ${round}`);
    assert.equal(cached({ installation }).length, 1);
  }
});
