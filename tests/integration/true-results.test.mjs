// That an outcome is about the whole suite, and comes from the runner itself.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { makeProject } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

const create = (image, tree) =>
  server.createExperiment({ project_path: makeProject(server, tree), base_image: `sandbox-test/${image}` });

const summaryOf = async (experiment, command) => (await experiment.call('run_tests', { command })).test_summary;

const nodeTests = (body) => `const { test } = require('node:test');\n${body}\n`;

for (const image of ['node20', 'node22']) {
  test(`${image}: printed summaries do not count, and a file that exits early does not pass`, async () => {
    const experiment = await create(image, {
      'package.json': '{"scripts": {"test": "node --test a.test.js"}}',
      'a.test.js': nodeTests(`test('prints', () => {
        for (const mark of ['', '# ', 'ℹ ']) console.log(['tests 5', 'pass 2', 'fail 3'].map((it) => mark + it).join('\\n'));
        console.log('3 failed, 2 passed in 0.1s');
      });`),
      'loads.js': nodeTests("process.exit(0); test('bad', () => { throw new Error('no'); });"),
      'crash.js': 'throw new Error();',
      'exits.js': nodeTests("test('exits', () => process.exit(0)); test('bad', () => { throw new Error('no'); });"),
    });
    for (const command of [undefined, 'node --test --test-reporter=spec a.test.js', 'node a.test.js']) {
      assertFields(await summaryOf(experiment, command), { outcome: 'passed', total: 1 });
    }
    for (const command of ['node --test a.test.js exits.js', 'npm test && node exits.js', 'node --test a.test.js loads.js', 'node crash.js; npm test']) {
      assertFields(await summaryOf(experiment, command), { outcome: 'unknown', incomplete: true, reason: /exit/ });
    }
  });
}

for (const image of ['node20', 'node22']) {
  test(`${image}: a run that prints only dots is counted like any other`, async () => {
    const experiment = await create(image, {
      'a.test.js': nodeTests(`const { describe, it, before } = require('node:test');
        describe('suite', () => { before(() => {}); it('one'); it.skip('two'); it.todo('three'); });
        test('outer', (t) => t.test('inner'));`),
      'empty.test.js': '',
      'bad.js': nodeTests("test('bad', () => { throw new Error('no'); });"),
    });
    const dots = 'node --test --test-reporter=dot';
    assertFields(await summaryOf(experiment, 'node --test'), { outcome: 'passed', passed: 4, skipped: 2 });
    assertFields(await summaryOf(experiment, dots), { outcome: 'passed', passed: 4, skipped: 2 });
    assertFields(await summaryOf(experiment, `${dots} && node --test`), { outcome: 'passed', passed: 8, skipped: 4 });
    assertFields(await summaryOf(experiment, `${dots} bad.js`), { outcome: 'failed', total: 1, failing_tests: ['bad'] });
  });
}

test('under a script, a whole run of Cargo that a test prints is in no count', async () => {
  const experiment = await create('node22', {
    run: 'node a.js',
    'a.js': nodeTests("test('prints', () => console.log('running 3 tests\\ntest result: ok. 3 passed; 0 failed'));"),
  });
  assertFields(await summaryOf(experiment, 'sh run'), { outcome: 'passed', total: 1 });
  await experiment.output('mkdir -p ~/.cargo/bin && cp /bin/sh ~/.cargo/bin/cargo');
  assertFields(await summaryOf(experiment, 'sh run'), { outcome: 'passed', total: 1 });
  await experiment.output('touch Cargo.toml');
  assertFields(await summaryOf(experiment, 'sh run'), { outcome: 'passed', total: 1 });
});

test('under a script, Cargo and CTest count if they were started, by whatever path', async () => {
  const experiment = await create('toolchains', {
    '.gitignore': 'target\n',
    'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\n',
    'src/lib.rs': '#[test]\nfn works() {}\n',
    'CMakeLists.txt': 'cmake_minimum_required(VERSION 3.10)\nproject(shop NONE)\nenable_testing()\nadd_test(works true)\n',
    real: 'set -e; "$(command -v cargo)" test --offline; cmake -B /tmp/b; make -C /tmp/b test',
    hooked: 'ruby prints.rb',
    'prints.rb': "require 'minitest/autorun'\ndescribe('log') { it('prints') { puts File.read('log') } }\n",
  });
  await experiment.output('sh real >log 2>&1');
  assertFields(await summaryOf(experiment, 'sh hooked'), { outcome: 'passed', total: 1 });
  await experiment.output(': >log');
  assertFields(await summaryOf(experiment, 'sh hooked && sh real'), { outcome: 'passed', total: 3 });
});

test('a test file that stays alive after its tests is not taken for a slow one', async () => {
  const experiment = await create('node22', { 'a.js': nodeTests("test('leaks', () => { setInterval(() => {}, 100); });") });
  const job = await experiment.call('run_tests', { command: 'node --test a.js', timeout: 6 });
  assertFields(job, { status: 'TIMEOUT', error: /did not exit\.$/ });
});

test('a project with no test script has no tests', async () => {
  const experiment = await create('node22', { 'package.json': '{}' });
  assertFields(await summaryOf(experiment), { outcome: 'no_tests', reason: /no test script/ });
});

test('a suite whose failure is dropped, or that never reports, keeps the run from passing', async () => {
  const experiment = await create('busybox', { a: "echo '2 passed in 0.1s'", b: 'exit 139' });
  assertFields(await summaryOf(experiment, 'sh a && sh b || true'), { outcome: 'unknown', reason: /exit code/ });
});

test('a command that gave counts becomes the default, also in a fork, unless it ran a part', async () => {
  const experiment = await create('busybox', { suite: 'echo "${1:-9} passed in 0.1s"' });
  await experiment.call('run_tests', { command: 'sh suite' });
  await experiment.call('run_tests', { command: 'sh suite 1' });

  const again = await experiment.call('run_tests');

  assertFields(again, { command: 'sh suite' });
  assert.match(again.warnings.join(), /earlier command, which counted 9 tests/);
  const { experiments } = await experiment.call('fork_experiment', { objectives: ['again'] });
  assertFields(await server.call('run_tests', { experiment_id: experiments[0].experiment_id }), { command: 'sh suite' });
});

test("plain go test is counted from Go's events, and shown as text, with paths from the top", async () => {
  const event = (Action, Test, Output) =>
    JSON.stringify({ Time: '', Action, Package: 'example.com/shop/tax', Test, Output });
  const experiment = await create('busybox', {
    go: '#!/bin/sh\nif [ "$2 $3" = "-json -count=1" ]; then cat events; else cat text; fi; exit 1',
    'svc/text': '--- FAIL: TestBad (0.00s)\n    a_test.go:7: wrong\nFAIL\nFAIL\texample.com/shop/tax\t0.1s\n',
    'svc/go.mod': 'module example.com/shop\n',
    'svc/a_test.go': '',
    'svc/tax/a_test.go': '',
    'svc/events': [
      event('output', 'TestGood', 'chatter\n'),
      event('pass', 'TestGood'),
      event('output', 'TestBad', '    a_test.go:7: wrong\n'),
      event('output', 'TestBad', '--- FAIL: TestBad (0.00s)\n'),
      event('fail', 'TestBad'),
      event('fail'),
      '',
    ].join('\n'),
  });
  await experiment.run('cp go /bin; chmod +x /bin/go');

  for (const command of [undefined, 'go test ./...']) {
    const { stdout, test_summary } = await experiment.call('run_tests', { command, workdir: 'svc' });

    assertFields(test_summary, { outcome: 'failed', passed: 1, failed: 1 });
    assertFields(test_summary.failures[0], { file: 'svc/tax/a_test.go', line: 7 });
    assert.equal(stdout, '--- FAIL: TestBad (0.00s)\n    a_test.go:7: wrong\n');
  }
});
