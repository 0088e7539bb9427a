// Tests that ran on an old build do not pass.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { makeProject, makeRepository, writeTree } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();
const BUILD = 'mkdir -p dist && cat lib.sh >dist/lib.sh';
const ORIGINAL = 'answer=42\n';

/** A project whose one test loads only what the build made. */
async function builtProject() {
  const project_path = makeProject(server, {
    'lib.sh': ORIGINAL,
    'README.md': '',
    suite: '. ./dist/lib.sh; [ $answer = 42 ] && echo "1 passed in 0.1s" || { echo "1 failed in 0.1s"; exit 1; }',
  });
  const experiment = await server.createExperiment({ project_path, setup_commands: [`${BUILD} && sleep 0.02`] });
  return { project_path, experiment };
}

const summaryOf = async (experiment) => (await experiment.call('run_tests', { command: 'sh suite' })).test_summary;
const write = (experiment, path, content) => experiment.call('write_sandbox_file', { path, content });

for (const [means, edit] of Object.entries({
  'a tool': ({ experiment }) => write(experiment, 'lib.sh', 'answer=0\n'),
  'a command': ({ experiment }) => experiment.output('sed -i s/42/0/ lib.sh'),
  'a sync': ({ experiment, project_path }) => {
    writeTree(project_path, { 'lib.sh': 'answer=0\n' });
    return experiment.call('sync_project');
  },
})) {
  test(`an edit by ${means} keeps tests from passing until it is built, also in a fork`, async () => {
    const project = await builtProject();
    const { experiment } = project;
    assertFields(await summaryOf(experiment), { outcome: 'passed' });
    await edit(project);
    await experiment.call('inspect_changes');
    await experiment.call('read_sandbox_file', { path: 'lib.sh' });

    for (const sandbox of [experiment, ...(await experiment.fork('same'))]) {
      const summary = await summaryOf(sandbox);
      assertFields(summary, { outcome: 'unknown', passed: 1, reason: /lib\.sh.*Rebuild/ });
      assert.deepEqual(summary.unread_changes, ['lib.sh']);
      await sandbox.output(BUILD);
      assertFields(await summaryOf(sandbox), { outcome: 'failed' });
      await sandbox.call('destroy_experiment');
    }
  });
}

test('an edit that was built passes in a fork, and taking it back needs another build', async () => {
  const { experiment } = await builtProject();
  await write(experiment, 'lib.sh', `# The answer.\n${ORIGINAL}`);
  await experiment.output(BUILD);
  const [fork] = await experiment.fork('built');
  assertFields(await summaryOf(fork), { outcome: 'passed' });

  await write(fork, 'lib.sh', ORIGINAL);
  assertFields(await summaryOf(fork), { outcome: 'unknown' });
});

test('an unread file that is no source is listed, and the tests still pass', async () => {
  const { experiment } = await builtProject();
  await write(experiment, 'README.md', 'More.\n');
  const summary = await summaryOf(experiment);
  assertFields(summary, { outcome: 'passed' });
  assert.deepEqual(summary.unread_changes, ['README.md']);
});

test('a deleted source keeps tests from passing on what was built from it', async () => {
  const { experiment } = await builtProject();
  await experiment.output('rm lib.sh');
  assertFields(await summaryOf(experiment), { outcome: 'unknown', reason: /used dist\/lib\.sh/ });
  await experiment.output('rm -r dist');
  const { test_summary } = await experiment.call('run_tests', { command: 'echo "1 passed in 0.1s"' });
  assertFields(test_summary, { outcome: 'passed' });
});

test('what is built from a moved source is no leftover', async () => {
  const { experiment } = await builtProject();
  await experiment.output('mkdir new dist/new; mv lib.sh new; sleep 0.1; cat new/lib.sh >dist/new/lib.sh; rm dist/lib.sh');
  const command = '. ./dist/new/lib.sh && echo "1 passed in 0.1s"';
  assertFields((await experiment.call('run_tests', { command })).test_summary, { outcome: 'passed' });
});

test('a bundle that is older than a deletion does not pass, and an old file that no test opens does no harm', async () => {
  const build = 'mkdir -p dist && cat src/*.sh >dist/all.sh';
  const project_path = makeProject(server, {
    'src/main.sh': ORIGINAL,
    'src/old.sh': 'unused=1\n',
    suite: '. ./dist/all.sh && echo "1 passed in 0.1s"',
  });
  const experiment = await server.createExperiment({ project_path, setup_commands: [build] });
  await experiment.output('cp src/old.sh dist; cat dist/old.sh; sleep 0.1; rm src/old.sh');
  assertFields(await summaryOf(experiment), { outcome: 'unknown', reason: /used dist\/all\.sh, built before/ });
  await experiment.output(build);
  assertFields(await summaryOf(experiment), { outcome: 'passed' });
});

test('a source that was made, built and deleted in the sandbox leaves its build in doubt', async () => {
  const { experiment } = await builtProject();
  await write(experiment, 'more.sh', 'more=1\n');
  await experiment.output('cp more.sh dist; rm more.sh');
  const command = '. ./dist/more.sh && sh suite';
  const { test_summary } = await experiment.call('run_tests', { command });
  assertFields(test_summary, { outcome: 'unknown', reason: /dist\/more\.sh/ });
});

test('an edit that only grep has read is not taken for built', async () => {
  const { experiment } = await builtProject();
  await write(experiment, 'lib.sh', 'answer=0\n');
  await experiment.output('grep answer lib.sh');
  assertFields(await summaryOf(experiment), { outcome: 'unknown', reason: /used dist\/lib\.sh, built before/ });
});

test('neither a linter in the command nor a report in the build folder excuses an old build', async () => {
  const { experiment } = await builtProject();
  await write(experiment, 'lib.sh', 'answer=0\n');
  for (const command of ['sh -n lib.sh && sh suite', 'sh suite && cat lib.sh >dist/report.xml']) {
    const { test_summary } = await experiment.call('run_tests', { command });
    assertFields(test_summary, { outcome: 'unknown', reason: /used dist\/lib\.sh, built before/ });
  }
});

test('tests that load an edited source may use the old build of another package or language', async () => {
  const project_path = makeProject(server, { 'a/lib.sh': ORIGINAL, 'b/lib.sh': ORIGINAL });
  const setup_commands = ['mkdir a/dist b/dist && cp b/lib.sh b/dist && echo >a/dist/fast.so'];
  const experiment = await server.createExperiment({ project_path, setup_commands });
  await write(experiment, 'a/lib.sh', 'answer=0\n');
  const command = 'cat a/lib.sh a/dist/fast.so b/dist/lib.sh && echo "1 passed in 0.1s"';
  assertFields((await experiment.call('run_tests', { command })).test_summary, { outcome: 'passed' });
});

test('a deletion is forgiven once it is built, by the tests too, and a source folder called build is no build', async () => {
  const build = 'mkdir -p out && cat main.sh >out/all.sh';
  const project_path = makeRepository(server, {
    '.gitignore': 'out\n',
    'main.sh': ORIGINAL,
    'old.sh': 'unused=1\n',
    'tools/build/help.sh': '',
    suite: '. ./out/all.sh && . ./out/fixed.sh && . ./tools/build/help.sh && echo "1 passed in 0.1s"',
  });
  const experiment = await server.createExperiment({ project_path, setup_commands: [`${build} && echo >out/fixed.sh`] });
  await experiment.output('sleep 0.1; rm old.sh');
  const outcomeOf = async (command) => (await experiment.call('run_tests', { command })).test_summary.outcome;

  assert.equal(await outcomeOf('. ./tools/build/help.sh && echo "1 passed in 0.1s"'), 'passed');
  assert.equal(await outcomeOf('sh suite'), 'unknown');
  assert.equal(await outcomeOf(`${build} && sh suite`), 'passed');
  await write(experiment, 'NOTES', 'Later.\n');
  assert.equal(await outcomeOf('sh suite'), 'passed');
});
