import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { makeProject } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

const create = (image, tree) =>
  server.createExperiment({ project_path: makeProject(server, tree), base_image: `sandbox-test/${image}` });

const summaryOf = async (experiment, command) => (await experiment.call('run_tests', { command })).test_summary;

const manifest = (scripts, more) => JSON.stringify({ version: '1.0.0', scripts, ...more });

const nodeTests = (body) => `const { describe, test } = require('node:test');\n${body}\n`;

const unittestCases = (body) => `import unittest\nclass Cart(unittest.TestCase):\n${body}\n`;

test('unittest is found with no settings, and passes, fails and fails to load', async () => {
  const experiment = await create('python', {
    Makefile: 'docs:\n\ttrue\n',
    'package.json': manifest({ test: 'echo "Error: no test specified" && exit 1' }),
    'test_price.py': unittestCases('  def test_rounds(self): pass'),
  });
  const job = await experiment.call('run_tests');
  assertFields(job, { framework: 'unittest' });
  assertFields(job.test_summary, { framework: 'unittest', outcome: 'passed', total: 1 });

  await experiment.writeFile('test_cart.py', unittestCases('  def test_tax(self): self.assertEqual(110, 120)'));
  const failed = await summaryOf(experiment);
  assertFields(failed, { outcome: 'failed', passed: 1, failed: 1, failing_tests: ['test_cart.Cart.test_tax'] });
  assertFields(failed.failures[0], { file: 'test_cart.py', line: 3, message: 'AssertionError: 110 != 120' });

  await experiment.writeFile('test_cart.py', 'import missing\n');
  const broken = await summaryOf(experiment);
  assertFields(broken, { outcome: 'error', passed: 1, failing_tests: [] });
  assertFields(broken.failures[0], { file: 'test_cart.py', line: 1, message: /No module named 'missing'/ });
});

test('pytest is read however quiet it is, with its messages uncut', async () => {
  const message = 'the card was declined because its issuer did not answer before the end of the working day';
  const experiment = await create('python', {
    'test_cart.py': `def test_rounds(): pass\ndef test_charges(): raise ValueError('${message}')\n`,
  });
  for (const command of [undefined, 'pytest', 'pytest -qq']) {
    const summary = await summaryOf(experiment, command);
    assertFields(summary, { framework: 'pytest', outcome: 'failed', passed: 1, failed: 1 });
    assertFields(summary.failures[0], { file: 'test_cart.py', line: 2, message: `ValueError: ${message}` });
  }
  assertFields(await summaryOf(experiment, 'pytest -q -k nothing'), { outcome: 'no_tests', total: 0 });

  for (const file of ['test_broken.py', 'conftest.py']) {
    await experiment.writeFile(file, 'import missing\n');
    const summary = await summaryOf(experiment);
    assertFields(summary, { outcome: 'error', failing_tests: [] });
    assertFields(summary.failures[0], { file, line: 1, message: /No module named 'missing'/ });
  }
});

test('node:test names a nested failure and a timeout, with either reporter', async () => {
  const tree = {
    'package.json': manifest({ test: 'node --test' }),
    'cart.test.js': nodeTests(`describe('cart', () => { test('charges', () => { throw new Error('no card'); }); });
      test('rounds', () => {});
      test('waits', { timeout: 10 }, (t) => new Promise(() => {
        const timer = setInterval(() => {}, 1000);
        t.after(() => clearInterval(timer));
      }));`),
  };
  for (const image of ['node20', 'node22']) {
    const experiment = await create(image, tree);
    for (const command of [undefined, 'npm test -- --test-reporter=spec']) {
      const summary = await summaryOf(experiment, command);
      assertFields(summary, { outcome: 'failed', passed: 1, failed: 2, failing_tests: ['charges', 'waits'] });
      assertFields(summary.failures[0], { file: 'cart.test.js', line: 2, message: /no card/ });
    }
  }
});

test('npm workspaces are found and summed, though the last is green', async () => {
  const experiment = await create('node22', {
    'package.json': manifest({}, { workspaces: ['packages/*'] }),
    'packages/cart/package.json': manifest({ test: 'node --test' }, { name: 'cart' }),
    'packages/cart/cart.test.js': nodeTests("test('charges', () => { throw new Error('no card'); });"),
    'packages/docs/package.json': manifest({}, { name: 'docs' }),
    'packages/price/package.json': manifest({ test: 'node --test' }, { name: 'price' }),
    'packages/price/price.test.js': nodeTests("test('rounds', () => {});"),
  });
  const summary = await summaryOf(experiment);
  assertFields(summary, { framework: 'node:test', outcome: 'failed', passed: 1, failed: 1 });
  assertFields(summary.failures[0], { name: 'charges', file: 'packages/cart/cart.test.js' });
});

test('a check that fails before the tests is an error with a cause and no counts', async () => {
  const experiment = await create('node22', {
    'package.json': manifest({ pretest: 'node --check cart.js', test: 'node --test' }),
    'cart.js': '\nconst total = ;\n',
    'cart.test.js': nodeTests("test('rounds', () => {});"),
  });
  const summary = await summaryOf(experiment);
  assertFields(summary, { framework: 'npm', outcome: 'error', detected: false, total: null });
  assertFields(summary.failures[0], { file: 'cart.js', line: 2, message: /^SyntaxError/ });
});

test('5,000 failures fit in 3,000 bytes, and still say what broke and where', async () => {
  const experiment = await create('python', {
    'test_cart.py': `import os, unittest
class Cart(unittest.TestCase): pass
def fail(index): raise ValueError(os.environ['MESSAGE'].format(index))
for index in range(5000): setattr(Cart, f'test_{index:04}', lambda self, index=index: fail(index))
`,
  });
  for (const [template, count] of [
    ['no card', 5000],
    ['no card {}', 1],
    [`no card {} ${'"\\'.repeat(200)}`, 1],
  ]) {
    const summary = await summaryOf(experiment, `MESSAGE='${template}' python3 -m unittest`);
    assertFields(summary, { outcome: 'failed', failed: 5000, failures_total: 5000 });
    assertFields(summary.failures[0], {
      name: 'test_cart.Cart.test_0000',
      file: 'test_cart.py',
      line: 3,
      message: /^ValueError: no card/,
      count,
    });
    assert.ok(Buffer.byteLength(JSON.stringify(summary)) <= 3000, JSON.stringify(summary));
  }
});
