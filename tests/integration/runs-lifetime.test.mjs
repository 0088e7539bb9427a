import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode, assertFields, assertWarns, UTC_TIME } from '../support/assertions.mjs';
import { execInContainer, inspectContainer, removeContainer, stopContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { NamedSandbox } from '../support/runs.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { query } from '../support/state-directory.mjs';

const QUICK_REAPER = { SANDBOX_MCP_REAPER_INTERVAL_MS: '50' };
const AWAIT = { await_completion: true };

const server = await sharedServer(QUICK_REAPER);

const untilGone = (id) => eventually('the container is gone', async () => !(await inspectContainer(id)));

test('twenty first calls at once make one sandbox, also through two servers', async (t) => {
  const first = await serverFor(t);
  const boxes = [first, await first.startAnother()].map((one) => new NamedSandbox(one, `crowd-${process.pid}`));
  const runs = await Promise.all(Array.from({ length: 20 }, (_, n) => boxes[n % 2].run(`touch ${n}`)));
  assert.deepEqual(
    runs.map(({ state }) => state),
    Array(20).fill('completed'),
  );
  assert.deepEqual(
    (await first.installation.containers()).map(({ Id }) => Id),
    [runs[0].sandbox_container_id],
  );
  assert.equal(await boxes[0].output('ls | wc -l'), '20\n');
});

test('the lock holds across servers, and a live one settles the run of one that dies', async (t) => {
  const first = await serverFor(t, { env: QUICK_REAPER });
  const [one, other] = [first, await first.startAnother()].map((it) => new NamedSandbox(it, `shared-${process.pid}`));
  const options = { lock_sandbox: true, continue_on_error: true };
  const held = await one.submit(['exit 3', 'echo $$ > /tmp/pid; echo held; exec sleep 1000'], options);
  const { sandbox_container_id: id } = await other.until(held, 'is held', ({ commands }) => commands[1].stdout);
  const waiting = await other.submit('true', options);
  const last = await other.submit('true', options);
  for (const run of [waiting, last]) assertFields(await other.status(run), { state: 'queued' });

  await first.kill();
  assertFields(await other.untilEnded(held), { error: /exit 3\. The server stopped/, artifacts_error: /cut short/ });
  assert.equal((await execInContainer(id, ['sh', '-c', 'test -e /proc/$(cat /tmp/pid); echo $?'])).stdout, '1\n');
  for (const run of [waiting, last]) assertFields(await other.untilEnded(run), { state: 'completed' });
});

test('a run that comes while another server reaps its sandbox gets a new one', async (t) => {
  const reaping = await serverFor(t, { env: { SANDBOX_MCP_REAPER_INTERVAL_MS: '10' } });
  const box = new NamedSandbox(await reaping.startAnother({ env: {} }));
  const { sandbox } = await box.restart({ ttl_seconds: 1 });
  const isTearingDown = async () =>
    (await reaping.read('sandbox://actors')).actors.some(({ kind }) => kind === 'teardown');
  await eventually(
    'it is being reaped',
    async () => (await isTearingDown()) || !(await inspectContainer(sandbox.container_id)),
  );
  const run = await box.run('true');
  assert.equal(run.state, 'completed', run.error);
  assert.notEqual(run.sandbox_container_id, sandbox.container_id);
});

test('deleting ends running and waiting runs, and an absent sandbox is no error', async () => {
  const box = new NamedSandbox(server);
  const held = await box.hold('never', { lock_sandbox: true });
  const waiting = await box.submit('true', { lock_sandbox: true });
  const deleted = { tool: 'delete_sandbox', deleted: true, identifier: box.identifier };
  assert.deepEqual(await box.delete(), deleted);
  const run = await box.untilEnded(held);
  assertFields(run, { state: 'failed', error: /deleted/ });
  assertFields(run.commands[0], { status: 'failed', stdout: 'held\n' });
  assertFields(await box.untilEnded(waiting), { state: 'failed', error: /deleted while this run waited/ });
  assert.equal(await inspectContainer(run.sandbox_container_id), null);
  assert.deepEqual(await box.delete(), deleted);
});

test('restarting gives a fresh sandbox, even where there was none, with its time to live capped', async () => {
  const box = new NamedSandbox(server);
  const { sandbox } = await box.restart({ ttl_seconds: 1e9 });
  assertFields(sandbox, {
    identifier: box.identifier,
    name: /^mcp-sbx-box-/,
    created_at: UTC_TIME,
    image: 'sandbox-test/busybox',
  });
  assert.equal(Math.floor((Date.parse(sandbox.expires_at) - Date.parse(sandbox.created_at)) / 3_600_000), 7 * 24);
  assert.equal((await box.run('touch old')).sandbox_container_id, sandbox.container_id);

  assertFields((await box.restart()).sandbox, { name: sandbox.name });
  assert.equal(await inspectContainer(sandbox.container_id), null);
  assert.equal(await box.output('ls -A'), '');
});

test('the reaper takes an expired sandbox, but never during a run, and each run sets the expiry anew', async () => {
  const [busy, renewed, witness] = [1, 2, 3].map(() => new NamedSandbox(server));
  const held = await busy.hold('reaper', { ttl_seconds: 1 });
  // Its second command comes after the longer time was set, and must not bring the short one back.
  const brief = await renewed.submit(['until [ -e /tmp/go ]; do sleep 0.02; done', 'touch /tmp/kept'], {
    ttl_seconds: 1,
  });
  await renewed.release('go', { ttl_seconds: 3600 });
  await renewed.untilEnded(brief);
  // It expires after both would have, so the reaper has passed them over by the time it goes.
  await untilGone((await witness.run('true', { ttl_seconds: 4 })).sandbox_container_id);
  assert.equal(await renewed.output('ls /tmp'), 'go\nkept\n');

  assertFields(await busy.status(held), { state: 'running' });
  await busy.release('reaper', { ttl_seconds: 1 });
  const run = await busy.untilEnded(held);
  assert.equal(run.state, 'completed');
  await untilGone(run.sandbox_container_id);
});

test('sandboxes, their expiry and their runs outlive the server, and a run cut short fails', async (t) => {
  const first = await serverFor(t);
  const [lasting, brief] = [1, 2].map(() => new NamedSandbox(first));
  const ended = await lasting.run('echo before > note; cat note');
  const held = await lasting.hold('crash');
  const { sandbox_container_id: briefId } = await brief.run('true', { ttl_seconds: 1 });
  await first.kill();
  await eventually('it has stopped unaided', async () => !(await inspectContainer(briefId))?.State.Running);

  const again = new NamedSandbox(await first.startAnother(), lasting.identifier);
  assert.deepEqual(await again.status(ended), ended);
  const cutShort = await again.status(held);
  assertFields(cutShort, { state: 'failed', error: /server stopped/ });
  assertFields(cutShort.commands[0], { status: 'failed', stdout: 'held\n' });
  assert.equal(await again.output('cat note'), 'before\n');
  assert.ok(!(await again.isAlive('crash')));
  await untilGone(briefId);
});

test('a stopped sandbox is started, and a removed one replaced, each with a warning', async () => {
  const box = new NamedSandbox(server);
  const { sandbox_container_id: id } = await box.run('touch kept');
  await stopContainer(id);
  const started = await box.submit('ls', AWAIT);
  assert.equal(started.final.commands[0].stdout, 'kept\n');
  assertWarns(started, /started again.*its files are intact/);

  await removeContainer(id);
  const replaced = await box.submit('ls', AWAIT);
  assertFields(replaced.final.commands[0], { status: 'completed', stdout: undefined });
  assertWarns(replaced, /new, empty sandbox.*removed from outside/);
});

test('a sandbox made under another policy is replaced', async (t) => {
  const loose = await serverFor(t, { env: { SANDBOX_MCP_DEFAULT_NETWORK_MODE: 'enabled' } });
  const box = new NamedSandbox(loose);
  const { sandbox_container_id: id, experiment_id } = await box.run('true');
  const forbidding = await loose.startAnother({
    env: { SANDBOX_MCP_SANDBOX_NETWORK_MODE: 'other', SANDBOX_MCP_ALLOWED_NETWORK_MODES: 'none' },
  });
  await assert.rejects(new NamedSandbox(forbidding, box.identifier).run('true'), { code: 'POLICY_VIOLATION' });
  assert.ok(await inspectContainer(id), 'it is kept, since no other could take its place');

  const strict = await loose.startAnother({ env: {} });
  assertCode(await strict.refusal('execute_experiment', { experiment_id, command: 'true' }), 'POLICY_VIOLATION');
  const result = await new NamedSandbox(strict, box.identifier).submit('ls /sys/class/net', AWAIT);
  assert.equal(result.final.commands[0].stdout, 'lo\n');
  assertWarns(result, /another network/);
  assert.equal(await inspectContainer(id), null);

  const otherUser = await loose.startAnother({ env: { SANDBOX_MCP_SANDBOX_USER: '1234' } });
  assert.equal(await new NamedSandbox(otherUser, box.identifier).output('id -u'), '1234\n');
});

test('a mistyped network, runtime or user costs no files', async (t) => {
  const sound = await serverFor(t);
  const box = new NamedSandbox(sound);
  await box.output('echo kept >note');
  for (const name of ['SANDBOX_NETWORK_MODE', 'RUNTIME', 'SANDBOX_USER']) {
    const broken = await sound.startAnother({ env: { [`SANDBOX_MCP_${name}`]: 'mistyped' } });
    const same = new NamedSandbox(broken, box.identifier);
    await assert.rejects(same.run('true'), /mistyped.*kept with its files/s);
    await assert.rejects(same.restart(), /kept with its files/);
  }
  assert.equal(await box.output('cat note'), 'kept\n');
  assert.equal((await sound.installation.containers()).length, 1);
});

test('another state directory has its own sandbox under the same identifier', async (t) => {
  const box = new NamedSandbox(server);
  const twin = new NamedSandbox(await serverFor(t), box.identifier);
  await box.output('touch mine');
  assert.equal(await twin.output('ls'), '');
  await twin.delete();
  assert.equal(await box.output('ls'), 'mine\n');
});

test('sandboxes take slots, and one that cannot be made is the error of every call that waits for it', async (t) => {
  const small = await serverFor(t, { env: { SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS: '1' } });
  const [first, second] = [1, 2].map(() => new NamedSandbox(small));
  await first.output('true');
  const refusal = { code: 'CAPACITY_EXCEEDED', text: /delete_sandbox/ };
  await Promise.all([1, 2, 3].map(() => assert.rejects(second.submit('true'), refusal)));
  await first.delete();
  assert.equal(await second.output('echo room'), 'room\n');
});

test('old runs go with their jobs, and the last with the record of its deleted sandbox', async (t) => {
  const small = await serverFor(t, { env: { ...QUICK_REAPER, SANDBOX_MCP_MAX_RUNS: '2' } });
  const [gone, box] = [1, 2].map(() => new NamedSandbox(small));
  const oldest = await gone.run('true');
  await gone.delete();
  const [aged, kept] = [await box.run('true'), await box.run('true')];
  const left = (table) =>
    query(small.installation, `SELECT id FROM ${table}`)
      .map(({ id }) => id)
      .sort();
  await eventually('the oldest has gone', () => left('runs').length === 2);
  await assert.rejects(box.status(oldest), /RUN_NOT_FOUND/);
  assert.deepEqual(left('experiments'), [kept.experiment_id]);

  query(small.installation, `UPDATE runs SET ended_at = ended_at - 8 * 86400000 WHERE id = '${aged.run_id}'`);
  await eventually('the aged one has gone', () => left('runs').length === 1);
  assert.deepEqual([left('runs'), left('jobs')], [[kept.run_id], [kept.commands[0].job_id]]);
});

test("a lasting sandbox's history is cut as its runs go, but for its creation", async (t) => {
  const small = await serverFor(t, { env: { ...QUICK_REAPER, SANDBOX_MCP_MAX_RUNS: '1' } });
  const box = new NamedSandbox(small);
  const { experiment_id } = await box.run(Array(600).fill('true'));
  await box.run('true');
  const history = async () => (await small.read(`sandbox://experiments/${experiment_id}`)).state_history;
  await eventually('it has been cut', async () => (await history()).length <= 1004);
  assert.ok((await history()).length >= 1002);
  assert.deepEqual(
    (await history()).slice(0, 2).map(({ to }) => to),
    ['CREATING', 'READY'],
  );
});
