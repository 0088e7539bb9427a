// The detected commands of Ruby and C projects, run by the real tools.
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { makeProject } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

const create = (tree) =>
  server.createExperiment({ project_path: makeProject(server, tree), base_image: 'sandbox-test/toolchains' });

const summaryOf = async (experiment) => (await experiment.call('run_tests')).test_summary;

const minitest = (name, body) => `require 'minitest/autorun'\nclass ${name} < Minitest::Test\n${body}\nend\n`;

const taxTest = (total) => `#include <assert.h>\nint main(void) { assert(${total} == 120); }\n`;

test('Minitest is counted by its hook, which also sees an early exit', async () => {
  const experiment = await create({
    'test/cart_test.rb': minitest('Cart', 'def test_rounds = puts("\\n9 runs, 9 assertions, 9 failures, 0 errors, 0 skips")'),
  });
  assertFields(await summaryOf(experiment), { framework: 'minitest', outcome: 'passed', total: 1 });

  await experiment.writeFile('test/till/tax_test.rb', minitest('Tax', 'def test_adds = assert_equal(120, 110)'));
  const failed = await summaryOf(experiment);
  assertFields(failed, { outcome: 'failed', passed: 1, failing_tests: ['Tax#test_adds'] });
  assertFields(failed.failures[0], { file: 'test/till/tax_test.rb', line: 3, message: 'Expected: 120 Actual: 110' });

  await experiment.writeFile('test/till/tax_test.rb', 'exit 0\n');
  assertFields(await summaryOf(experiment), { outcome: 'error', incomplete: true });
});

for (const [framework, tree] of Object.entries({
  ctest: {
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
      project(cart C)
      option(CART_BUILD_TESTS "Build the tests" OFF)
      if(CART_BUILD_TESTS)
        enable_testing()
        add_executable(tax tax.c)
        add_test(NAME tax COMMAND tax)
      endif()`,
  },
  meson: {
    'meson_options.txt': "option('tests', type: 'boolean', value: false)\n",
    'meson.build': "project('cart', 'c')\nif get_option('tests')\n  test('tax', executable('tax', 'tax.c'))\nendif\n",
  },
})) {
  test(`${framework} gets a build whose tests are turned on, and which follows an edit`, async () => {
    const experiment = await create({ ...tree, 'tax.c': taxTest(110) });
    const failed = await summaryOf(experiment);
    assertFields(failed, { framework, outcome: 'failed', total: 1 });
    assertFields(failed.failures[0], { file: 'tax.c', line: 2, message: /110 == 120/ });

    await experiment.writeFile('tax.c', taxTest(120));
    assertFields(await summaryOf(experiment), { outcome: 'passed', total: 1 });
  });
}
