import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Pair, pathsOf } from '../support/applying.mjs';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { outputOf } from '../support/command-line.mjs';
import { engineRequest } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { gate } from '../support/experiment.mjs';
import { makeProject, named } from '../support/project.mjs';
import { answer, engineProxyFor } from '../support/proxy.mjs';
import { serverFor } from '../support/server.mjs';
import { imageFor } from '../support/service-image.mjs';
import { stateFilesHolding } from '../support/state-directory.mjs';

/** No fork can be given so much, so it starts from a commit. */
const TOO_MANY_FILES = 'mkdir /many; cd /many; seq 4200 | xargs touch';

test('forks have what was installed and changed, are independent, outlive their parent and diff against its baseline', async (t) => {
  const server = await serverFor(t);
  const args = {
    workdir: 'src',
    test_command: 'echo tested',
    memory_limit: '300MB',
    setup_commands: ['echo once >>/installed'],
  };
  const pair = await Pair.of(server, named(['src/a', 'src/b', 'src/gone', 'src/same-size']), args);
  const parent = pair.experiment;
  await parent.output(
    'echo parent >>a; rm gone; touch -r same-size /tmp/time; echo SRC/SAME-SIZE >same-size; touch -r /tmp/time same-size',
  );

  const [one, two] = await parent.fork('one', 'two');
  await one.output('echo one >>b; echo one >>/installed');
  assert.equal(await parent.output('cat /installed b'), 'once\nsrc/b\n');
  await parent.call('destroy_experiment');

  assertFields(two.created, { resource_limits: parent.created.resource_limits, setup_jobs: [], warnings: [] });
  assert.equal(await two.output('cat /installed a; ls /tmp'), 'once\nsrc/a\nparent\n');
  assertFields(await two.call('run_tests'), { stdout: 'tested\n' });
  assert.deepEqual(await one.changedPaths(), {
    created: [],
    modified: ['src/a', 'src/b', 'src/same-size'],
    deleted: ['src/gone'],
  });
  assertFields(await two.call('get_experiment'), { parent_id: parent.id, commands_run: 2 });
  assert.deepEqual((await two.container()).HostConfig.CapDrop, ['ALL']);
  assert.deepEqual(pathsOf(Object.assign(pair, { experiment: two }).apply().files), [
    'src/a',
    'src/gone',
    'src/same-size',
  ]);
});

test('no image outlasts the last fork, in whichever order a family goes', async (t) => {
  const server = await serverFor(t);
  const parent = await server.createExperiment({ setup_commands: [TOO_MANY_FILES] });
  const [child] = await parent.fork('child');
  await child.output('echo child >file');
  const [first, second] = await child.fork('first', 'second');
  assert.deepEqual((await server.read('sandbox://snapshots')).snapshots, []);

  for (const experiment of [child, parent, first]) await experiment.call('destroy_experiment');
  assert.equal(await second.output('cat file'), 'child\n');
  assert.match(outputOf(server.installation, ['prune', '--yes', '--older-than', '0']), /Forgot 1 experiment/);
  assert.deepEqual((await (await second.replay()).changedPaths()).created, ['file'], 'its history is kept');
  await second.call('destroy_experiment');

  assert.deepEqual(await server.installation.images(), []);
});

test('variables pass to forks, and reach no image or file of the server', async (t) => {
  const server = await serverFor(t);
  const parent = await server.createExperiment({ environment_allowlist: ['COLOUR=ultra=marine'], setup_commands: [TOO_MANY_FILES] });
  const [fork] = await (await parent.fork('child'))[0].fork('grandchild');
  assert.equal(await fork.output('[ ${#COLOUR} = 12 ] && echo there'), 'there\n');
  assert.deepEqual(stateFilesHolding(server.installation, 'ultra=marine'), []);
  const saved = await engineRequest('GET', `/images/${(await fork.container()).Image}/get`);
  assert.equal(saved.includes('ultra=marine'), false);
});

test("a fork keeps the image's user and service", async (t) => {
  const server = await serverFor(t);
  const base_image = await imageFor(t, {
    User: '1000',
    Entrypoint: ['sh', '-c', 'echo serving; sleep 900'],
  });
  const parent = await server.createExperiment({ base_image, run_entrypoint: true });
  const [fork] = await (await parent.fork('child'))[0].fork('grandchild');
  assert.equal(await fork.output('id -u; touch file'), '1000\n');
  assertFields(await server.call('get_job_result', { job_id: fork.created.entrypoint_job_id, wait_for: 'serving' }), {
    matched: true,
  });
});

test('a copy with a read-only workspace has the project, without its secrets', async (t) => {
  const server = await serverFor(t);
  const project_path = makeProject(server, named(['file', '.env']));
  const [fork] = await (
    await server.createExperiment({ project_path, mount_strategy: 'READ_ONLY_BIND_MOUNT' })
  ).fork('one');
  assert.equal(await fork.output('cat file; ls -A'), 'file\nfile\n');

  const bare = await server.createExperiment({ mount_strategy: 'READ_ONLY_BIND_MOUNT' });
  const from_snapshot = (await bare.call('snapshot_experiment')).snapshot_id;
  assert.equal(
    await (await server.createExperiment({ from_snapshot, project_path })).output('cat file; ls -A'),
    'file\nfile\n',
  );
});

test('too few slots, a running job or a stricter policy make no fork at all', async (t) => {
  const server = await serverFor(t, { env: { SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS: '3' } });
  const parent = await server.createExperiment();
  const refusal = (objectives, via = server) => parent.via(via).refusal('fork_experiment', { objectives });

  assertFields(await refusal(['a', 'b', 'c']), { code: 'CAPACITY_EXCEEDED', text: /room for 2 and not 3/ });
  assertCode(await refusal([]), 'INVALID_ARGUMENT');
  assertCode(
    await refusal(['a'], await server.startAnother({ env: { SANDBOX_MCP_ALLOWED_IMAGE_PREFIXES: 'other' } })),
    'INVALID_IMAGE',
  );
  const job_id = await parent.start(gate());
  assertCode(await refusal(['a']), 'EXPERIMENT_BUSY');

  assert.equal((await server.call('list_experiments')).result.length, 1);
  assert.deepEqual(await server.installation.images(), []);
  await server.call('cancel_job', { job_id });
  await parent.fork('a', 'b');
});

/** A server whose engine leaves each commit to `onCommit(pass, response)`. */
async function serverWithCommits(t, onCommit, env) {
  const routes = { 'POST /commit': (request, response, pass) => onCommit(pass, response) };
  const proxy = await engineProxyFor(t, { routes });
  return serverFor(t, { env: { ...proxy.env, ...env } });
}

test('a slow copy returns CREATING, and calls on a fork or from the snapshot wait for it', async (t) => {
  const held = [];
  const server = await serverWithCommits(t, (pass) => held.push(pass), { SANDBOX_MCP_MAX_WAIT_SECONDS: '1' });
  const patient = await server.startAnother({ env: { ...server.launch.env, SANDBOX_MCP_MAX_WAIT_SECONDS: '0' } });
  const parent = await patient.createExperiment({ setup_commands: ['echo kept >file', TOO_MANY_FILES] });
  const experiment_id = parent.id;
  const release = async () => (await eventually('a commit is held', () => held.pop()))();
  // Connecting would take from the one second that the fork has to begin in.
  await parent.via(server).callUntilServed('read_sandbox_file', { path: 'file' });

  const [fork] = (await server.call('fork_experiment', { experiment_id, objectives: ['slow'] })).experiments;
  assertFields(fork, { status: 'CREATING', next: /get_experiment/ });
  const reading = patient.call('read_sandbox_file', { experiment_id: fork.experiment_id, path: 'file' });
  await release();
  assertFields(await reading, { result: 'kept\n' });

  const snapshot = await server.call('snapshot_experiment', { experiment_id: fork.experiment_id, name: 'slow' });
  assertFields(snapshot, { status: 'CREATING', size_bytes: null, next: /from_snapshot/ });
  const creating = patient.createExperiment({ from_snapshot: 'slow' });
  await release();
  assert.equal(await (await creating).readFile('file'), 'kept\n');
});

test('a copy that fails names the cause, frees the slots and leaves the parent whole', async (t) => {
  const refuse = (pass, response) => answer(response, 500, { message: 'no space left on device' });
  const server = await serverWithCommits(t, refuse, { SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS: '3' });
  const parent = await server.createExperiment({ setup_commands: [TOO_MANY_FILES] });
  assert.match((await parent.refusal('fork_experiment', { objectives: ['a', 'b'] })).text, /no space left/);
  assert.match((await parent.refusal('snapshot_experiment', { name: 'deps' })).text, /no space left/);
  assert.deepEqual((await server.read('sandbox://snapshots')).snapshots, []);
  assert.equal(await parent.output('echo whole'), 'whole\n');
  await Promise.all([server.createExperiment(), server.createExperiment()]);
});

test('the image of a server that died in the middle is swept by the next', async (t) => {
  let passCommit;
  const server = await serverWithCommits(t, (pass) => (passCommit = pass));
  const { installation } = server;
  const parent = await server.createExperiment({ setup_commands: [TOO_MANY_FILES] });
  const forking = assert.rejects(parent.call('fork_experiment', { objectives: ['a'] }));
  await eventually('the commit is asked for', () => passCommit);
  process.kill(server.pid, 'SIGSTOP');
  passCommit();
  await eventually('there is an image', async () => (await installation.images()).length > 0);
  await server.kill();
  await forking;

  const next = await server.startAnother({ env: { SANDBOX_MCP_EXPIRE_DAYS: '0.0001' } });
  await eventually('it is gone', async () => (await installation.images()).length === 0);
  assertFields((await next.call('list_experiments')).result[0], { objective: 'a', status: 'FAILED' });
});
