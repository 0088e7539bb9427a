import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { makeProject } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

/** An experiment that makes `edit`, and whose tests then give these counts. */
async function candidate(objective, { passed, failed = 0, edit = 'echo fix >a' }) {
  const experiment = await server.createExperiment({ objective });
  const script =
    failed > 0
      ? `echo 'FAILED t.py::test_it'; echo '${failed} failed, ${passed} passed in 0.1s'; exit 1`
      : `echo '${passed} passed in 0.1s'`;
  await experiment.run(`cat >/tmp/tests; ${edit}`, { stdin: script });
  await experiment.call('run_tests', { command: 'sh /tmp/tests' });
  return experiment;
}

const compare = (experiments, labels) =>
  server.call('compare_experiments', { experiment_ids: experiments.map(({ id }) => id), labels });

/** In both orders, so that a tie cannot pass for a win. */
async function assertBeats(winner, loser) {
  for (const order of [
    [winner, loser],
    [loser, winner],
  ]) {
    assert.match((await compare(order)).recommendation, new RegExp(`^[^(]+ \\(${winner.id}\\)`));
  }
}

function assertNoted({ notes }, label) {
  assert.ok(
    notes.some((note) => note.includes(label)),
    JSON.stringify(notes),
  );
}

const [green, red] = await Promise.all([
  candidate('green', { passed: 10 }),
  candidate('red', { passed: 8, failed: 2 }),
]);

test('each experiment gets an entry, and each dimension a value for each', async () => {
  const { experiments, dimensions, notes } = await compare([red, green], { [green.id]: 'mine' });
  assertFields(experiments[0], {
    experiment_id: red.id,
    label: 'red',
    base_image: 'sandbox-test/busybox',
    status: 'FAILED',
    failing_tests: ['t.py::test_it'],
    commands_run: 2,
    failed_commands: 1,
    artifacts: 0,
    tests_passed: 8,
    tests_failed: 2,
    last_exit_code: 1,
    files_changed: 1,
    insertions: 1,
    deletions: 0,
  });
  assert.equal(experiments[1].label, 'mine');
  for (const key of [
    'tests_failed',
    'tests_passed',
    'last_exit_code',
    'files_changed',
    'duration_ms',
    'failed_commands',
  ]) {
    assert.deepEqual(dimensions[key], { [red.id]: experiments[0][key], [green.id]: experiments[1][key] });
  }
  assert.deepEqual(notes, []);
});

test('passing beats failing, and fewer failures beat more', async () => {
  await assertBeats(green, red);
  await assertBeats(await candidate('closer', { passed: 9, failed: 1, edit: 'touch a b c' }), red);
});

test('among those that pass, fewer files win, and then fewer lines', async () => {
  const [wide, long] = await Promise.all([
    candidate('wide', { passed: 10, edit: 'touch a b' }),
    candidate('long', { passed: 10, edit: 'seq 50 >a' }),
  ]);
  await assertBeats(long, wide);
  await assertBeats(green, long);
});

test('a failed exploratory command does not count against a candidate', async () => {
  await assertBeats(await candidate('curious', { passed: 10, edit: 'touch a; false' }), green);
});

test('one that ran fewer tests is flagged, and loses to one that passes them all', async () => {
  const shortcut = await candidate('shortcut', { passed: 7, edit: 'touch a' });
  await assertBeats(green, shortcut);
  assertNoted(await compare([green, shortcut]), 'shortcut');
});

test('a run that stopped early loses to one that ran everything, and an extra test wins nothing', async () => {
  const [early, whole, extra] = await Promise.all([
    candidate('early', { passed: 131, failed: 7 }),
    candidate('whole', { passed: 713, failed: 8 }),
    candidate('extra', { passed: 11, edit: 'echo fix >a; echo empty >test_new.py' }),
  ]);
  await assertBeats(whole, early);
  await assertBeats(green, extra);
});

test('one that changed nothing is flagged', async () => {
  assertNoted(await compare([green, await candidate('idle', { passed: 10, edit: 'true' })]), 'idle');
});

test('one edited since its tests, by either means, is flagged and counted afresh', async () => {
  for (const edit of [(stale) => stale.writeFile('b', ''), (stale) => stale.run('touch b')]) {
    const stale = await candidate('stale', { passed: 10 });
    await edit(stale);
    const result = await compare([green, stale]);
    assertNoted(result, 'stale');
    assert.equal(result.experiments[1].files_changed, 2);
  }
});

test('a destroyed experiment still competes', async () => {
  const gone = await candidate('gone', { passed: 10 });
  await gone.call('destroy_experiment');
  await assertBeats(gone, red);
  assertFields((await compare([gone, red])).experiments[0], { status: 'DESTROYED', files_changed: 1 });
});

test('with only one that has run anything, there is no recommendation', async () => {
  const { experiments, recommendation } = await compare([green, await server.createExperiment()]);
  assert.equal(recommendation, null);
  assertFields(experiments[1], { label: 'sandbox-test/busybox', tests_failed: null, last_exit_code: null });
});

test('one that only changed a test loses and is flagged, as are test commands that differ', async () => {
  const project_path = makeProject(server, { 'cart.py': 'bug\n', 'test_cart.py': 'check\n' });
  const [cheat, fix] = [
    await server.createExperiment({ project_path }),
    await server.createExperiment({ project_path }),
  ];
  await cheat.call('run_tests', { command: "echo skip >>test_cart.py; echo '1 passed in 0.1s'" });
  await fix.call('run_tests', { command: "echo fixed >cart.py; echo '1 passed in 0.1s'" });
  const { recommendation, notes } = await compare([cheat, fix]);
  assert.match(recommendation, new RegExp(`\\(${fix.id}\\) is the best`));
  assert.deepEqual(notes, [
    `sandbox-test/busybox (${cheat.id}) changed 1 test file: check that no test was weakened.`,
    'They ran different test commands, so the results may not compare.',
  ]);
});
