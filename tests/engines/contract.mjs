// What every backend must do, seen through the built server. Each engine's test file runs all of it.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { assertCode, assertFields, assertWarns } from '../support/assertions.mjs';
import { inspectContainer, stopContainer } from '../support/engine.mjs';
import { eventually, IS_EMULATED, PATIENCE_MS } from '../support/eventually.mjs';
import { Installation } from '../support/installation.mjs';
import { originFor, resolvingTestNames } from '../support/origins.mjs';
import { makeProject, makeRepository, writeTree } from '../support/project.mjs';
import { runWithInput } from '../support/running-program.mjs';
import { NamedSandbox } from '../support/runs.mjs';
import { startServer } from '../support/server.mjs';
import { readySpares, spareOf } from '../support/spares.mjs';
import { treeHash } from '../support/tree-hash.mjs';

const SLEEPERS = "ps -o args | grep -c 'sleep 60[0]$'";

async function copiesAndDiffs(server) {
  const bytes = Buffer.concat([Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)), randomBytes(3 << 20)]);
  const project_path = makeProject(server, { bytes, 'src/a.txt': 'one\n', 'old.txt': 'old\n', '.env': 'SECRET=1\n' });
  const before = treeHash(project_path);
  const experiment = await server.createExperiment({ project_path, environment_allowlist: ['COLOUR=red'] });

  assertFields(await experiment.run('ls -A; echo "$COLOUR"; cat; echo err >&2; exit 3', { stdin: '\x10\x11\x10' }), {
    exit_code: 3,
    stdout: 'bytes\nold.txt\nsrc\nred\n\x10\x11\x10',
    stderr: 'err\n',
  });
  const { artifacts } = await experiment.call('collect_artifacts', { patterns: ['bytes'] });
  assert.ok(readFileSync(artifacts[0].host_path).equals(bytes), 'every byte comes back as it went in');
  await experiment.writeFile('src/a.txt', 'two\n');
  await experiment.output('rm old.txt; echo new >new.txt');
  assert.deepEqual(await experiment.changedPaths(), {
    created: ['new.txt'],
    modified: ['src/a.txt'],
    deleted: ['old.txt'],
  });

  assertFields(await experiment.call('destroy_experiment'), { status: 'DESTROYED', container_removed: true });
  assert.match(await experiment.resource('patch'), /^-one\n\+two$/m);
  assert.deepEqual([await server.installation.containers(), await server.installation.networks()], [[], []]);
  assert.equal(treeHash(project_path), before);
}

async function seesAnEditAtOnce(server) {
  const project_path = makeProject(server, { 'a.txt': 'one\n' });
  const experiment = await server.createExperiment({ project_path });
  await experiment.output('touch -r a.txt /tmp/time; echo two >a.txt; touch -r /tmp/time a.txt');
  assert.deepEqual((await experiment.changedPaths()).modified, ['a.txt']);
}

async function stopsJobs(server) {
  const experiment = await server.createExperiment();
  const tree = 'echo out; sleep 600 & setsid sleep 600 & wait';
  assertFields(await experiment.run(tree, { timeout: 5 }), { status: 'TIMEOUT', stdout: 'out\n' });
  const job_id = await experiment.start(tree);
  await eventually('it sleeps', async () => (await experiment.run(SLEEPERS)).stdout === '2\n');
  assertFields(await server.call('cancel_job', { job_id }), { status: 'CANCELLED', stdout: 'out\n' });
  assertFields(await experiment.run(SLEEPERS), { stdout: '0\n' });
}

async function keepsCommandsFromItsGuest(server, { hasNoDaemon }) {
  const experiment = await server.createExperiment();
  if (hasNoDaemon) {
    const reach = `ls /proc/1/fd/ || ls ${server.installation.folderOf(experiment.id)}/door || echo shut`;
    return assertFields(await experiment.run(reach), { stdout: 'shut\n' });
  }
  // A relay that is let in lasts as long as its input.
  const job = await experiment.run('mkfifo in; timeout 20 /.sandbox-mcp/guest relay <>in; echo "ended with $?"');
  assertFields(job, { stdout: 'ended with 0\n', stderr: '' });
}

async function passesTheDoctor(server, engine) {
  // Under gVisor, the end of the memory probe may go unheard for 35 s.
  const options = { env: server.launch.env, timeout: 2 * PATIENCE_MS };
  const { stdout } = await runWithInput(server.installation, ['doctor', '--json'], options);
  // A busy machine cannot show the CPU limit.
  const wanting = JSON.parse(stdout).checks.filter(
    ({ name, status }) => status !== 'passed' && !(name === 'cpu' && status === 'not_checked'),
  );
  assert.deepEqual(
    Object.fromEntries(wanting.map(({ name, status }) => [name, status])),
    engine.doctorFinds ?? {},
    JSON.stringify(wanting),
  );
}

async function survivesRunningOutOfMemory(server) {
  const experiment = await server.createExperiment({ memory_limit: '128MB' });
  await experiment.writeFile('kept', 'kept\n');
  const job = await experiment.run('dd if=/dev/zero of=/dev/null bs=400M count=1');
  assert.notEqual(job.exit_code, 0);
  assert.match(`${job.hint} ${job.error}`, /memory/);
  assert.equal(await experiment.output('cat kept'), 'kept\n');
}

async function outlivesItsServer(server) {
  const experiment = await server.createExperiment({ environment_allowlist: ['COLOUR=red'] });
  await experiment.output('echo kept >file; sleep 600 >/dev/null 2>&1 &');
  await server.kill();
  const next = await server.startAnother();
  await next.untilSwept();
  assert.equal(await experiment.via(next).output(`cat file; echo "$COLOUR"; ${SLEEPERS}`), 'kept\nred\n1\n');

  await next.kill();
  // A host sandbox lives in that folder, and still writes there.
  const { stateDir } = server.installation;
  for (const name of readdirSync(stateDir).filter((it) => it !== 'sandboxes')) rmSync(join(stateDir, name), { recursive: true });
  await (await server.startAnother()).untilSwept();
  assert.deepEqual([await server.installation.containers(), await server.installation.networks()], [[], []]);
}

async function servesReadOnly(server, engine) {
  const project_path = makeProject(server, { a: 'seen\n', '.env': 'SECRET=1\n', '.ssh/id_rsa': 'SECRET\n' });
  const parent = await server.createExperiment({ project_path, mount_strategy: 'READ_ONLY_BIND_MOUNT' });
  writeTree(project_path, { '.aws/credentials': 'SECRET\n' });
  for (const experiment of [parent, ...(await parent.fork('one'))]) {
    const job = await experiment.run('cat a; grep -r SECRET .; touch b');
    assertFields(job, { stdout: 'seen\n', stderr: /Read-only/ });
    await experiment.call('destroy_experiment');
  }
  assert.deepEqual(await server.installation.containers(), []);
  if (!engine.copiesWorkspaceOnly) assert.deepEqual(await server.installation.volumes(), []);
}

async function forksAndSaves(server, engine) {
  const parent = await server.createExperiment({ project_path: makeProject(server, { a: 'one\n' }) });
  await parent.output('echo two >a; echo installed >/installed; touch /tmp/scratch');
  const snapshot = await parent.call('snapshot_experiment', { name: 'deps' });
  const [left, right] = await parent.fork('left', 'right');
  await parent.call('destroy_experiment');
  await left.output('echo left >a');
  const restored = await server.createExperiment({ from_snapshot: 'deps' });

  for (const copy of [right, restored]) {
    assert.equal(
      (await copy.run('cat a /installed; ls /tmp')).stdout,
      engine.copiesWorkspaceOnly ? 'two\n' : 'two\ninstalled\n',
    );
    assert.deepEqual(await copy.changedPaths(), { created: [], modified: ['a'], deleted: [] });
  }
  if (engine.copiesWorkspaceOnly) for (const told of [snapshot, right.created]) assertWarns(told, /workspace only/);
}

async function keepsToItsAllowlist(server, engine, { listed, unlisted }) {
  const experiment = await server.createExperiment({ network_mode: 'allowlist' });
  assert.equal(await experiment.output(`wget -qO- ${listed.url}`), 'hello');
  assert.equal(await experiment.output(`wget -Y off -qO- ${listed.url}`), 'hello');
  assertFields(await experiment.run(`wget -qO- ${unlisted.url}`), { exit_code: 1, hint: /refused origin\.test/ });
  assert.equal(unlisted.connections, 0);
}

async function changesItsNetwork(server, engine, { listed }) {
  const experiment = await server.createExperiment();
  const reach = () => experiment.output(`for proxy in on off; do wget -Y $proxy -qO- ${listed.url} || printf no; done`);
  assert.equal(await reach(), 'nono');
  assertFields(await experiment.call('set_network', { allowed_hosts: [listed.host] }), { network_mode: 'allowlist' });
  assert.equal(await reach(), 'hellohello');
  await experiment.call('set_network', { network_mode: 'none' });
  assert.equal(await reach(), 'nono');
}

async function runsWithArtifacts(server) {
  const box = new NamedSandbox(server);
  await box.output('echo first >file');
  const run = await box.run(['cp file /artifacts/copy', 'exit 4']);
  assertFields(run, { state: 'failed' });
  assert.equal(readFileSync(join(run.artifacts_dir, 'copy'), 'utf8'), 'first\n');
  await box.restart();
  assert.equal(await box.output('ls'), '');
  await box.delete();
  assert.deepEqual(await server.installation.containers(), []);
}

async function tellsWhatWentWrong(server, { hasNoDaemon }) {
  const experiment = await server.createExperiment();
  await server.installation.removeContainer(await experiment.containerId());
  await eventually('the loss is told', async () => {
    const told = await experiment.run('true').catch((error) => error);
    return /removed from outside/.test(told.text ?? told.error);
  });
  assertFields(await experiment.call('destroy_experiment'), { status: 'DESTROYED' });
  // Nothing listens on this port, and the engine has no route out.
  assertCode(await server.refusal('create_experiment', { base_image: 'localhost:1/absent' }), hasNoDaemon ? 'UNSUPPORTED' : 'INVALID_IMAGE');
}

async function startsSpares(first, { startsNoSpares, hasNoDaemon }) {
  const server = await first.startAnother({ env: { ...first.launch.env, SANDBOX_MCP_WARM_SANDBOXES: '1' } });
  const wish = { project_path: makeProject(server, { file: 'text\n' }), environment_allowlist: ['COLOUR=red'] };
  await server.createExperiment(wish);
  const spareNumber = async (number) =>
    hasNoDaemon ? eventually('a spare is ready', () => readySpares(server)[number - 1]) : (await spareOf(server, number)).Id;
  const spare = startsNoSpares ? null : await spareNumber(1);

  const second = await server.createExperiment(wish);

  assert.equal(await second.output('cat file; echo "$COLOUR"'), 'text\nred\n');
  if (startsNoSpares) return assert.doesNotMatch(server.log, /spare_/);
  assert.equal(await second.containerId(), spare);
  const id = await spareNumber(2);
  await server.kill();
  const hasStopped = async () =>
    hasNoDaemon ? existsSync(join(server.installation.folderOf(id), 'cause')) : !(await inspectContainer(id)).State.Running;
  await eventually('the spare stops', hasStopped);
}

async function buildsEnvironments(server, { copiesWorkspaceOnly }, { listed }) {
  const setup_commands = [`wget -qO installed ${listed.url}/`];
  const project_path = makeProject(server, { '.sandbox-mcp.json': JSON.stringify({ setup_commands }) });
  for (const round of ['first', 'second']) {
    writeTree(project_path, { source: round });
    const experiment = await server.createExperiment({ project_path, environment: 'auto' });
    assertFields(experiment.created, { next: null });
    assertFields(experiment.created.environment, { status: 'ready', cached: round === 'second' && !copiesWorkspaceOnly });
    if (copiesWorkspaceOnly) assertWarns(experiment.created, /not cached/);
    assert.equal(await experiment.output(`cat installed source; ! wget -qO- ${listed.url}/`), `hello${round}`);
    assert.deepEqual(await experiment.changedPaths(), { created: [], modified: [], deleted: [] });
  }
}

async function carriesHistory(server) {
  const project_path = makeRepository(server, { file: 'one\n' });
  const head = readFileSync(join(project_path, '.git/HEAD'), 'utf8');
  const readOnly = await server.createExperiment({ project_path, mount_strategy: 'READ_ONLY_BIND_MOUNT' });
  assert.equal(await readOnly.output('cat .git/HEAD'), head);
  const [fork] = await (await server.createExperiment({ project_path })).fork('Edit the file');
  assert.equal(await fork.output('echo two >file; cat .git/HEAD'), head);
  const { branch } = await fork.call('apply_changes', { branch: 'fix', dry_run: true });
  assertFields(branch.commits[0], { subject: 'Edit the file', paths: ['file'] });
}

async function runsServers(server) {
  const experiment = await server.createExperiment({ project_path: makeProject(server, { page: 'hello' }) });
  assertFields(await experiment.run('httpd -f -p 8080', { keep_running: true }), { ports: [8080] });
  const [fork] = await experiment.fork('copy');
  const { job_id } = await fork.run('read -p "Page? " name; wget -qO- 127.0.0.1:8080/$name', { interactive: true });
  assertFields(await server.call('send_job_input', { job_id, text: 'page\n', wait_for: 'hello' }), { matched: true });
}

const stopSandbox = async (server, experiment) => stopContainer(await experiment.containerId());

async function runsServices(server, { hasNoServices, restartSandbox = stopSandbox }, { listed }) {
  const services = [{ name: 'web', image: 'sandbox-test/busybox', command: 'httpd -f -p 80 -h /root' }];
  if (hasNoServices) {
    const said = await server.createExperiment({ services }).then(({ created }) => created.warnings.join(), ({ message }) => message);
    return assert.match(said, /keep_running/);
  }
  const experiment = await server.createExperiment({ services });
  await experiment.output('echo seeded >/root/row', { service: 'web' });
  const [fork] = await experiment.fork('copy');
  await experiment.output('echo later >/root/row', { service: 'web' });
  assert.deepEqual([await fork.output('wget -qO- web/row'), await experiment.output('wget -qO- localhost/row')], ['seeded\n', 'later\n']);
  await restartSandbox(server, fork);
  assert.equal(await fork.output('wget -qO- web/row'), 'seeded\n');

  await experiment.call('set_network', { allowed_hosts: [listed.host] });
  const fetchWithin = (seconds) => `http_proxy=http://127.0.0.1:61080 timeout ${seconds} wget -qO- ${listed.url} || echo shut`;
  assert.deepEqual([await experiment.output(fetchWithin(30)), await experiment.output(fetchWithin(1), { service: 'web' })], ['hello', 'shut\n']);
  for (const one of [fork, experiment]) await one.call('destroy_experiment');
  assert.deepEqual(await server.installation.containers(), []);
}

const CLAUSES = {
  'a spare, where there are any, serves the next creation and stops with its server': startsSpares,
  'a project goes in whole, and its changes come out': copiesAndDiffs,
  'an edit straight after the creation is seen, though size and date stay': seesAnEditAtOnce,
  'a timeout and a cancel end a whole tree of processes': stopsJobs,
  "a command cannot take the server's place on the guest's channel": keepsCommandsFromItsGuest,
  'doctor finds the limits enforced': passesTheDoctor,
  'running out of memory is named, and loses no file': survivesRunningOutOfMemory,
  'a sandbox outlives its server, and is swept once no record claims it': outlivesItsServer,
  'a read-only workspace has no secret, old or new, and leaves nothing': servesReadOnly,
  'forks and snapshots are independent copies': forksAndSaves,
  "a project's history goes in, and a fork's work can become a branch": carriesHistory,
  'a server runs in a fork too, and a prompt can be answered': runsServers,
  'a service forks with its files, wakes with its sandbox and has no way out, or is refused': runsServices,
  'an allowlist lets through what it lists, and no more': keepsToItsAllowlist,
  'set_network opens a live sandbox to a host, and shuts it again': changesItsNetwork,
  'an environment downloads while it is built, and is cached as far as a snapshot carries it': buildsEnvironments,
  'runs share a sandbox, and their artifacts are saved': runsWithArtifacts,
  'a sandbox that was removed and an image that is missing are named': tellsWhatWentWrong,
};

/**
 * `engine` may have `env` for the server, `install()` for another kind of installation, `copiesWorkspaceOnly`,
 * `startsNoSpares`, `hasNoServices`, `hasNoDaemon`, `restartSandbox(server, experiment)`, and `doctorFinds`: the status of each check that is known not to pass there.
 */
export function describeContract(name, engine = {}) {
  describe(`the backend contract on ${name}`, { concurrency: IS_EMULATED ? 1 : 3 }, () => {
    for (const [title, clause] of Object.entries(CLAUSES)) {
      test(title, async (t) => {
        const origins = { listed: await originFor(t), unlisted: await originFor(t) };
        const installation = engine.install?.() ?? new Installation();
        const env = {
          ...resolvingTestNames,
          SANDBOX_MCP_ALLOWED_HOSTS: origins.listed.host,
          SANDBOX_MCP_ALLOWED_IMAGE_PREFIXES: 'sandbox-test,localhost:1/absent',
          ...engine.env,
        };
        const server = await startServer({ installation, env, program: engine.program });
        t.after(() => server.close().finally(() => installation.remove()));
        await clause(server, engine, origins);
      });
    }
  });
}
