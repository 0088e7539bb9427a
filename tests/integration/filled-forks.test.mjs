// Forks that stand on their parent's image, and were given the parent's own files.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { jsonOf, outputOf } from '../support/command-line.mjs';
import { engineRequest, inspectContainer, stopContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { makeProject, named } from '../support/project.mjs';
import { answer, engineProxyFor } from '../support/proxy.mjs';
import { Random, WITH_SEED } from '../support/random.mjs';
import { serverFor } from '../support/server.mjs';
import { imageFor } from '../support/service-image.mjs';
import { readySpares, spareOf } from '../support/spares.mjs';

const PATHS = '/bin /etc/passwd /own /image /workspace';
const DESCRIBE = `find ${PATHS} -exec stat -c '%N %A %u:%g %Y' {} + | sort
  find ${PATHS} -type f ! -path '/bin/*' -exec md5sum {} + | sort`;

const imageOf = async (experiment) => (await experiment.container()).Image;
const reasonsIn = ({ log }) => [...log.matchAll(/"forks_need_commit".*"reason":"(.*)"/g)].map(([, reason]) => reason);

async function filledFork(server, parent) {
  const [fork] = await parent.fork('copy');
  assert.deepEqual(reasonsIn(server), []);
  assert.equal(await imageOf(fork), await imageOf(parent));
  return fork;
}

/** Resolves to the id of a snapshot whose image has what `command` makes. */
async function snapshotAfter(server, command, args) {
  const maker = await server.createExperiment({ setup_commands: [command], ...args });
  const { snapshot_id } = await maker.call('snapshot_experiment');
  await maker.call('destroy_experiment');
  return snapshot_id;
}

function randomStep(random) {
  const path = () => `${random.pick(['/image', '/own', '/workspace'])}/${random.several(1, 3, () => random.pick(['a', 'b', 'c'])).join('/')}`;
  return random.pick([
    () => `mkdir -p ${path()}`,
    () => `rm -rf ${path()}`,
    () => `echo ${random.between(0, 999)} >>${path()}`,
    () => `head -c ${random.pick([0, 65_535, 65_536, 200_001])} /dev/urandom >${path()}`,
    () => `mv ${path()} ${path()}`,
    () => `ln ${path()} ${path()}`,
    () => `ln -sfn nowhere-${random.between(0, 9)} ${path()}`,
    () => `chown -h ${random.between(0, 2)}:${random.between(0, 2)} ${path()}`,
    () => `chmod ${random.pick(['0', '4755', '2750', '1777', '555'])} ${path()}`,
    () => `touch -c -d '${random.between(1960, 2030)}-02-03 04:05:06' ${path()}`,
    () => `p=${path()}; rm -rf $p; mkdir -p $p/c`,
  ])();
}

describe('a fork that is filled', { concurrency: 2 }, () => {
  test(`has exactly its parent's files, over generations ${WITH_SEED}`, async (t) => {
    const server = await serverFor(t);
    const tree = 'for p in a/a a/b b/a c; do mkdir -p /image/$p; echo $p | tee /image/$p/a >/image/$p/b; done';
    let parent = await server.createExperiment({ from_snapshot: await snapshotAfter(server, tree) });
    const random = new Random('forks');
    for (let generation = 0; generation < 6; generation++) {
      await parent.run(['mkdir -p /own', ...random.several(40, 40, () => randomStep(random))].join('\n'));
      const fork = await filledFork(server, parent);
      assert.equal(await fork.output(DESCRIBE), await parent.output(DESCRIBE));
      await parent.call('destroy_experiment');
      parent = fork;
    }
  });

  test('has hard links, pipes, odd names, deletions and new users, but an empty /tmp and its own host name', async (t) => {
    const server = await serverFor(t);
    const parent = await server.createExperiment({ project_path: makeProject(server, named(['file'])) });
    await parent.output(`mkdir /image /own; cd /own; echo one >first; ln first second; mkfifo pipe; touch "$(printf 'a\\nb \\377')"
      rm /bin/yes; echo 'late:x:7:7::/own:/bin/sh' >>/etc/passwd; touch /tmp/scratch; chmod 700 /tmp`);

    const fork = await filledFork(server, parent);

    assert.equal(await fork.output('[ $(stat -c %X /own/first) = $(stat -c %Y /own/first) ] && echo recent'), 'recent\n');
    const original = await parent.output(DESCRIBE);
    assert.match(original, /own\/pipe prw/);
    assert.equal(await fork.output(DESCRIBE), original);
    assert.equal(await fork.output('echo two >>/own/first; cat /own/second'), 'one\ntwo\n');
    assert.equal(await fork.output('ls -A /tmp; stat -c %a /tmp; grep -c "$(hostname)" /etc/hosts'), '1777\n1\n');
    assert.deepEqual(await fork.changedPaths(), { created: [], modified: [], deleted: [] });
    await stopContainer(await fork.containerId());
    assert.equal(await fork.output('cat /own/second'), 'one\ntwo\n');
  });

  test('takes one of the three spares, which are replaced', async (t) => {
    const server = await serverFor(t, { env: { SANDBOX_MCP_WARM_SANDBOXES: undefined } });
    const parent = await server.createExperiment({ environment_allowlist: ['COLOUR=red'], setup_commands: ['echo kept >file'] });
    await spareOf(server, 3);

    const forks = await parent.fork('a', 'b', 'c', 'one more than there are spares');

    assert.deepEqual(forks.slice(0, 3).map(({ id }) => id).sort(), readySpares(server).slice(0, 3).sort());
    for (const fork of forks) assert.equal(await fork.output('cat file; echo $COLOUR; echo changed >file'), 'kept\nred\n');
    await spareOf(server, 6);
    assert.equal((await server.installation.containers()).length, 8);
    assert.deepEqual(await server.installation.images(), []);
  });

  test("never takes a spare from before its image's user was changed", async (t) => {
    const server = await serverFor(t, { env: { SANDBOX_MCP_WARM_SANDBOXES: undefined } });
    const [old, rebuilt] = [await imageFor(t, {}), await imageFor(t, { User: '1000' })];
    const base_image = `${old}:moving`;
    const moveTagTo = (image) => engineRequest('POST', `/images/${image}/tag?repo=${old}&tag=moving`);
    await moveTagTo(old);
    t.after(() => engineRequest('DELETE', `/images/${base_image}?force=1`));
    await server.createExperiment({ base_image });
    await spareOf(server, 3);
    await moveTagTo(rebuilt);

    const elsewhere = await (await server.startAnother({ env: { SANDBOX_MCP_WARM_SANDBOXES: '0' } })).createExperiment({ base_image });
    assert.equal(await (await elsewhere.via(server).fork('a'))[0].output('id -u'), '1000\n');
    assert.match(reasonsIn(server).join(), /A spare stands on another image/);
    await spareOf(server, 4);
    const parent = await server.createExperiment({ base_image });
    for (const fork of await parent.fork('a', 'b', 'c')) assert.equal(await fork.output('id -u'), '1000\n');
    assert.equal(reasonsIn(server).length, 1, 'the creation has removed the old spares');
  });

  test("can be saved as a snapshot, which keeps the image's user", async (t) => {
    const server = await serverFor(t);
    const parent = await server.createExperiment({ base_image: await imageFor(t, { User: '1000' }), setup_commands: ['echo kept >file'] });
    const { snapshot_id } = await (await filledFork(server, parent)).call('snapshot_experiment');
    assert.equal(await (await server.createExperiment({ from_snapshot: snapshot_id })).output('id -u; cat file'), '1000\nkept\n');
  });

  test('keeps a cached environment from being removed under it, and no longer', async (t) => {
    const server = await serverFor(t, { env: { SANDBOX_MCP_DEFAULT_ENVIRONMENT: undefined } });
    const { installation } = server;
    const project_path = makeProject(server, { '.sandbox-mcp.json': JSON.stringify({ setup_commands: ['echo built >/built'] }) });
    await (await server.createExperiment({ project_path })).call('destroy_experiment');
    const parent = await server.createExperiment({ project_path });
    assertFields(parent.created.environment, { cached: true });
    const child = await filledFork(server, parent);
    await child.output('echo work >file');
    const grandchild = await filledFork(server, child);
    for (const experiment of [parent, child]) await experiment.call('destroy_experiment');

    outputOf(installation, ['prune', '--older-than', '0', '--yes']);

    assert.deepEqual(jsonOf(installation, ['ls', '--environments']), []);
    assert.equal(await (await filledFork(server, grandchild)).output('cat /built file'), 'built\nwork\n');
    for (const { experiment_id } of (await server.call('list_experiments')).result) await server.call('destroy_experiment', { experiment_id });
    assert.deepEqual(await installation.images(), []);
  });

  test('counts its disk use from zero', async (t) => {
    const server = await serverFor(t, { env: { SANDBOX_MCP_MAX_DISK_BYTES: '30MB' } });
    const write = (megabytes, path) => `for n in $(seq ${megabytes}); do head -c 1000000 /dev/zero >>${path}; sleep 0.2; done`;
    const fork = await filledFork(server, await server.createExperiment({ setup_commands: ['head -c 27000000 /dev/zero >/old'] }));
    assertFields(await fork.run(write(15, '/new')), { status: 'COMPLETED', exit_code: 0 });
  });
});

describe('a fork starts from a commit', { concurrency: 2 }, () => {
  async function assertCommitted(server, parent, reason) {
    const [fork] = await parent.fork('copy');
    assert.match(reasonsIn(server).join(), reason);
    assert.notEqual(await imageOf(fork), await imageOf(parent));
    assert.equal(await fork.output('cat file'), 'kept\n');
    await eventually('no spare is left over', async () => (await server.installation.containers()).length === 2);
  }

  const CAUSES = {
    'a program is running': ['sleep 900 >/dev/null 2>&1 &', /a program is running/],
    'a file is too large': ['truncate -s 130M /large', /too many/],
    'a file has extended attributes': [`python3 -c "import os; os.setxattr('file', 'user.note', b'x')"`, /extended attributes/],
  };
  for (const [cause, [command, reason]] of Object.entries(CAUSES)) {
    test(`if ${cause}`, async (t) => {
      const server = await serverFor(t);
      const parent = await server.createExperiment({ base_image: 'sandbox-test/python' });
      await parent.output(`echo kept >file; ${command}`);
      await assertCommitted(server, parent, reason);
    });
  }

  test("if the image's tag has moved", async (t) => {
    const server = await serverFor(t);
    const base_image = await imageFor(t, {});
    const parent = await server.createExperiment({ base_image, setup_commands: ['echo kept >file'] });
    await engineRequest('POST', `/images/sandbox-test/base/tag?repo=${base_image}`);
    await assertCommitted(server, parent, /another image/);
  });

  test("if a clock that was set back makes a new file look like the image's", async (t) => {
    let isAhead = false;
    async function inspect(request, response, pass) {
      if (!isAhead) return pass();
      const container = await inspectContainer(/[0-9a-f]{64}/.exec(request.url)[0]);
      answer(response, 200, { ...container, Created: new Date(Date.now() + 60_000).toISOString() });
    }
    const proxy = await engineProxyFor(t, { routes: { 'GET /containers/ID/json': inspect } });
    const server = await serverFor(t, { env: proxy.env });
    const parent = await server.createExperiment({ setup_commands: ['echo kept >file'] });
    isAhead = true;
    await assertCommitted(server, parent, /the image lacks/);
  });
});
