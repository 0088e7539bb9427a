import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { gate } from '../support/experiment.mjs';
import { link, makeProject } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { spareOf } from '../support/spares.mjs';
import { sha256 } from '../support/tree-hash.mjs';

const server = await sharedServer();
const nonroot = await server.createExperiment({ base_image: 'sandbox-test/nonroot' });

test('stdin arrives whole, also through /dev/stdin, and need not be read', async () => {
  const stdin = 'é\0line\r\n'.repeat(58_000);
  assert.equal(await nonroot.output('sha256sum', { stdin }), `${sha256(stdin)}  -\n`);
  assert.equal(await nonroot.output('cat /dev/stdin', { stdin: 'text' }), 'text');
  assert.equal(await nonroot.output('echo unread', { stdin }), 'unread\n');
  assert.equal(await nonroot.output('cat'), '');
});

test('the largest stdin fits beside the largest command', async () => {
  const command = `wc -c #${'x'.repeat(120 * 1024 - 7)}`;
  assert.equal(await nonroot.output(command, { stdin: 'x'.repeat(512 * 1024) }), '524288\n');
});

test('user holds for one command, with its own home', async () => {
  const who = (user) => nonroot.output('echo $(id -u):$(id -g) $HOME >/dev/stdout', { user });
  assert.equal(await who('root'), '0:0 /root\n');
  assert.equal(await who('1234:5678'), '1234:5678 /home/sandbox-1234\n');
  assert.equal(await who(undefined), '1000:1000 /home/app\n');
  assert.equal(await who(''), '1000:1000 /home/app\n');
});

test('a user that the image lacks is refused, and is no failed job', async () => {
  const { commands_run } = await nonroot.call('get_experiment');
  for (const user of ['nobody-here', 'app:no-group']) {
    assertCode(await nonroot.refusal('execute_experiment', { command: 'id', user }), 'INVALID_ARGUMENT', {
      argument: 'user',
    });
  }
  assertFields(await nonroot.call('get_experiment'), { commands_run });
});

const MONOREPO = {
  'packages/a/Makefile': 'test:\n\ttrue\n',
  'packages/b/tests/test_b.py': 'def test_b():\n    assert True\n',
  current: link('packages/b'),
};

test("the experiment's workdir and test_command are defaults, which outlive the server", async () => {
  const made = await server.createExperiment({
    project_path: makeProject(server, MONOREPO),
    workdir: './packages/a/',
    test_command: 'echo default in $PWD',
    setup_commands: ['pwd'],
  });
  assert.equal(made.created.setup_jobs[0].stdout, '/workspace/packages/a\n');
  const experiment = made.via(await server.startAnother());

  assert.equal(await experiment.output('pwd'), '/workspace/packages/a\n');
  assert.equal(await experiment.output('pwd', { workdir: '.' }), '/workspace\n');
  assertFields(await experiment.call('run_tests'), { stdout: 'default in /workspace/packages/a\n' });
  assertFields(await experiment.call('run_tests', { command: 'pwd', workdir: 'packages' }), {
    stdout: '/workspace/packages\n',
  });
});

test('run_tests finds the runner in its workdir, and can go on in the background', async () => {
  const experiment = await server.createExperiment({
    project_path: makeProject(server, MONOREPO),
    base_image: 'sandbox-test/python',
  });
  assertCode(await experiment.refusal('run_tests'), 'NO_TEST_RUNNER');
  assertCode(await experiment.refusal('run_tests', { workdir: 'missing' }), 'INVALID_ARGUMENT');
  assertFields((await experiment.call('run_tests', { workdir: 'current' })).test_summary, {
    outcome: 'passed',
    passed: 1,
  });

  const { job_id, status } = await experiment.call('run_tests', {
    command: `${gate()}; pytest -q packages`,
    background: true,
  });
  assert.equal(status, 'PENDING');
  await experiment.open();
  assertFields((await server.call('get_job_result', { job_id })).test_summary, { outcome: 'passed', passed: 1 });
});

test("an experiment's user owns its files and has a home, in its forks, snapshots and replays too", async (t) => {
  const own = await serverFor(t, { env: { SANDBOX_MCP_WARM_SANDBOXES: '1' } });
  const wish = { project_path: makeProject(own, { 'src/a': '' }), base_image: 'sandbox-test/debian' };
  const probe = async (experiment_id) => {
    const command = 'touch src/a src/b "$HOME/cache" && id -un && stat -c %U src/a';
    return (await own.call('execute_experiment', { experiment_id, command })).stdout;
  };
  assert.equal(await probe((await own.createExperiment(wish)).id), 'root\nroot\n');
  await spareOf(own);

  const experiment = await own.createExperiment({ ...wish, user: 'nobody' });
  const { experiments } = await experiment.call('fork_experiment', { objectives: ['a'] });
  const { snapshot_id: from_snapshot } = await experiment.call('snapshot_experiment');
  const copies = [
    experiments[0],
    await own.call('create_experiment', { from_snapshot }),
    await experiment.call('replay_experiment'),
  ];
  for (const { experiment_id } of [experiment.created, ...copies])
    assert.equal(await probe(experiment_id), 'nobody\nnobody\n');

  assert.match((await own.refusal('create_experiment', { user: 'ghost' })).text, /the image has no user 'ghost'/);
});
