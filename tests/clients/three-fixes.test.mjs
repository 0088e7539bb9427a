import assert from 'node:assert/strict';
import { test } from 'node:test';
import { example } from '../support/paths.mjs';
import { serverFor } from '../support/server.mjs';
import { treeHash } from '../support/tree-hash.mjs';

const { project, readFix } = example('failing-project');

const createFor = (server, objective, args) =>
  server.createExperiment({ project_path: project, base_image: 'sandbox-test/python', objective, ...args });

const names = (failingTests) => failingTests.map((id) => id.replace('test_money.py::', '')).sort();

test('float arithmetic fails 3 of the 14 tests', async (t) => {
  const experiment = await createFor(await serverFor(t), 'as it is');

  const { exit_code, framework, test_summary } = await experiment.call('run_tests');

  assert.equal(exit_code, 1);
  assert.equal(framework, 'pytest');
  assert.equal(test_summary.total, 14);
  assert.equal(test_summary.failed, 3);
  assert.deepEqual(names(test_summary.failing_tests), [
    'test_line_total_of_several_items_is_exact',
    'test_tax_rounds_half_a_cent_up',
    'test_total_of_small_coins_is_exact',
  ]);
});

test('of three fixes tried in forks of one set-up, Decimal is recommended', async (t) => {
  const server = await serverFor(t);
  const hashBefore = treeHash(project);

  const base = await createFor(server, 'set up once', {
    setup_commands: ['python -m compileall -q . && echo done >>/set-up'],
  });
  // Decimal is in the middle, so that neither order of a tie could make it win.
  const forks = await base.fork('round', 'decimal', 'truncate');
  await base.call('destroy_experiment');
  const ids = await Promise.all(
    forks.map(async (experiment) => {
      const fix = experiment.created.objective;
      assert.equal(await experiment.output('cat /set-up'), 'done\n');
      await experiment.call('write_sandbox_file', { path: 'money.py', content: readFix(`with_${fix}.py`) });
      await experiment.call('run_tests');
      return experiment.id;
    }),
  );
  const { experiments, recommendation } = await server.call('compare_experiments', { experiment_ids: ids });

  const outcomes = experiments.map(({ label, tests_passed, failing_tests, files_changed }) => [
    label,
    { passed: tests_passed, failing: names(failing_tests), files_changed },
  ]);
  assert.deepEqual(Object.fromEntries(outcomes), {
    round: { passed: 13, failing: ['test_tax_rounds_half_a_cent_up'], files_changed: 1 },
    decimal: { passed: 14, failing: [], files_changed: 1 },
    truncate: {
      passed: 12,
      failing: ['test_line_total_of_one_item_is_its_price', 'test_tax_rounds_half_a_cent_up'],
      files_changed: 1,
    },
  });
  assert.ok(recommendation.startsWith(`decimal (${ids[1]})`), recommendation);
  assert.equal((await server.installation.containers()).length, 3);
  assert.equal(treeHash(project), hashBefore);
});
