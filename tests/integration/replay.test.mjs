import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import { numbered, Pair } from '../support/applying.mjs';
import { assertCode, assertFields, assertWarns } from '../support/assertions.mjs';
import { outputOf } from '../support/command-line.mjs';
import { gate } from '../support/experiment.mjs';
import { emptyFolder, link, named, withMode } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

const outline = ({ steps }) =>
  steps.map(({ kind, original_exit_code, exit_code, same }) => `${kind} ${original_exit_code} ${exit_code} ${same}`);

test('every kind of step is repeated on the stored baseline, after a destroy and with the project gone', async () => {
  const tree = {
    file: numbered(),
    'run.sh': withMode(0o755, 'echo ran'),
    link: link('file'),
    empty: emptyFolder,
    ...named(['sub/old']),
  };
  const pair = await Pair.of(server, tree, { setup_commands: ['echo setup >log'] });
  const original = pair.experiment;
  await original.call('execute_experiment', { argv: ['tee', 'from-stdin'], stdin: 'a\0b', workdir: 'sub' });
  await original.writeFile('written', 'one\n');
  await original.call('edit_sandbox_file', { path: 'file', old_text: '2\n', new_text: 'two\n' });
  pair.apply('file');
  await original.output("sed -i 's/two/TWO/' file");
  pair.write('file', numbered({ 2: 'two', 9: 'nine' }));
  rmSync(pair.path('sub/old'));
  assertFields(await pair.sync(), { status: 'SYNCED' });
  await original.run('(./run.sh; cat link written; ls sub empty) >>log; exit 3');
  await original.call('run_tests', { command: 'true' });
  const log = await original.readFile('log');
  await original.call('destroy_experiment');
  rmSync(pair.root, { recursive: true });

  const replay = await original.replay();

  assertFields(replay.created, {
    status: 'READY',
    replay_of: original.id,
    first_difference: null,
    warnings: [],
    next: null,
  });
  assert.deepEqual(outline(replay.created), [
    'setup 0 0 true',
    'command 0 0 true',
    'write null null true',
    'edit null null true',
    'command 0 0 true',
    'sync null null true',
    'command 3 3 true',
    'test 0 0 true',
  ]);
  assert.equal(await replay.readFile('log'), log);
  assert.equal(await replay.resource('patch'), await original.resource('patch'));
  assert.deepEqual(outline((await replay.replay()).created), outline(replay.created));
});

test('on another image it names the first step that differs, and goes on', async () => {
  const original = await server.createExperiment({ environment_allowlist: ['COLOUR=red'] });
  await original.output('true');
  await original.output('busybox echo text >file');
  await original.call('edit_sandbox_file', { path: 'file', old_text: 'text', new_text: 'word' });
  await original.output('[ "$COLOUR" = red ]');

  const replay = await original.replay({ base_image: 'sandbox-test/debian', environment_allowlist: ['COLOUR=red'] });

  const { first_difference, steps } = replay.created;
  assert.deepEqual(outline(replay.created), [
    'command 0 0 true',
    'command 0 127 false',
    'edit null null false',
    'command 0 0 true',
  ]);
  assertFields(steps[first_difference], { summary: 'busybox echo text >file' });
  assertFields(steps[2], { note: /old_text/ });
  assertFields(await server.call('get_job_result', { job_id: steps[1].job_id }), { stderr: /busybox.*not found/ });
  assert.match(outputOf(server.installation, ['show', replay.id]), /differs from step 2 of 4/);
  const bare = (await original.replay()).created;
  assertFields(bare, { first_difference: 3 });
  assertWarns(bare, /lacks: COLOUR/);
  assertCode(await original.refusal('replay_experiment', { base_image: 'stranger/image' }), 'INVALID_IMAGE');
});

test('jobs that overlapped do so again, and what timed out or was cancelled does not hang it', async () => {
  const original = await server.createExperiment();
  const waiting = await original.start(`${gate()}; echo opened >result`);
  const endless = await original.start('sleep 900');
  await original.output('touch /tmp/gate');
  await server.untilJob(waiting, 'COMPLETED');
  await original.output('cat result');
  await server.call('cancel_job', { job_id: endless });
  await original.run('sleep 900', { timeout: 1 });
  await original.start('sleep 901');
  await original.untilProcesses('sleep 901', 1);

  const replay = await original.replay();

  assert.deepEqual(outline(replay.created), [
    'command 0 0 true',
    'command null null true',
    'command 0 0 true',
    'command 0 0 true',
    'command null null true',
    'command null null true',
  ]);
  assert.equal(await replay.countProcesses('sleep 901'), 0);
});

test('a server in the background lasts for as long as the steps that used it', async () => {
  const original = await server.createExperiment();
  await original.start('sleep 900');
  await original.untilProcesses('sleep 900', 1);
  await original.output("sleep 1; ps -o args | grep 'sleep 90[0]'");
  assertFields((await original.replay()).created, { first_difference: null });
});

test('a process that was left running with & gets the head start that it had', async () => {
  const original = await server.createExperiment();
  await original.output('(sleep 1; touch up) >/dev/null 2>&1 &');
  await original.execDirectly('sh', '-c', 'until [ -e /workspace/up ]; do sleep 0.1; done; sleep 2');
  await original.output('test -e up');
  assertFields((await original.replay()).created, { first_difference: null });
});

test("a fork's replay has its parent's steps up to the fork, and no later ones", async () => {
  const parent = await server.createExperiment();
  await parent.output('echo before >>log');
  const [fork] = await parent.fork('one');
  await parent.output('echo after >>log');
  await parent.writeFile('log', 'overwritten\n');
  await fork.output('echo fork >>log');
  assert.equal(await (await fork.replay()).readFile('log'), 'before\nfork\n');
});

test('a long replay returns CREATING, get_experiment waits for its steps, and a destroy ends it', async () => {
  const original = await server.createExperiment();
  await original.open();
  await original.output(gate());
  await original.output('true');
  const hasty = original.via(
    await server.startAnother({ env: { ...server.launch.env, SANDBOX_MCP_MAX_WAIT_SECONDS: '1' } }),
  );

  const [replay, unwanted] = await Promise.all([hasty.replay(), hasty.replay()]);

  assertFields(replay.created, { status: 'CREATING', steps_total: 2, next: /get_experiment/ });
  assert.deepEqual(outline(replay.created), ['command 0 null null', 'command 0 null null']);
  await replay.open();
  const report = await replay.via(server).call('get_experiment');
  assertFields(report, { status: 'READY' });
  assert.deepEqual(outline(report.replay), ['command 0 0 true', 'command 0 0 true']);
  await unwanted.call('destroy_experiment').catch((error) => assertCode(error, 'EXPERIMENT_BUSY'));
  assertFields(await unwanted.via(server).call('destroy_experiment'), { status: 'DESTROYED' });
});
