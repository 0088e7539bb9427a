// An old build is still known for one after a fork or a sync, and wherever it lies.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Pair } from '../support/applying.mjs';
import { makeRepository } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

const answering = (answer) => ({
  '.gitignore': 'build\ndist\nsuite\n*.bak\n',
  'src/util.c': `#include "rate.h"\nint answer(void) { return RATE + ${answer}; }\n`,
  'src/rate.h': '#include "base.inc"\n#define RATE BASE\n',
  'src/base.inc': '#define BASE 0\n',
  'tests/t.c': `#include <stdio.h>
    int answer(void);
    int main() { printf("TAP version 13\\n1..1\\n%sok 1\\n", answer() == 42 ? "" : "not "); }\n`,
  'tests/other.c': '#include <stdio.h>\nint main() { puts("TAP version 13\\n1..1\\nok 1"); }\n',
  Makefile: 'test: suite\n\t./suite\nsuite: src/util.c tests/t.c\n\tcc $^ -o $@\n',
});

async function create(t, tree) {
  const root = makeRepository(server, tree);
  const experiment = await server.createExperiment({ base_image: 'sandbox-test/toolchains', project_path: root });
  t.after(() => experiment.call('destroy_experiment'));
  return Object.assign(experiment, { root });
}

async function assertOutcome(experiment, outcome, command) {
  const { test_summary } = await experiment.call('run_tests', { command });
  assert.equal(test_summary.outcome, outcome, test_summary.reason);
}

async function assertInFork(experiment, outcome, command) {
  const [fork] = await experiment.fork('the same');
  await assertOutcome(fork, outcome, command);
  await fork.call('destroy_experiment');
}

test('a fork knows that an edit was taken back with its old date', async (t) => {
  const experiment = await create(t, answering(41));
  await experiment.output('sed -i.bak s/41/42/ src/util.c && make && sleep 0.05 && mv src/util.c.bak src/util.c');
  await assertInFork(experiment, 'unknown');
});

test('a fork knows which came first within a second, and what its parent has tested', async (t) => {
  const experiment = await create(t, answering(42));
  await experiment.output('sed -i s/42/41/ src/util.c && make && sleep 0.05 && sed -i s/41/42/ src/util.c && make');
  await assertInFork(experiment, 'passed');
  await assertOutcome(experiment, 'passed');
  await experiment.output('sed -i s/nothing/else/ src/util.c');
  await assertInFork(experiment, 'passed', './suite');
});

test('an apply and a sync do not make an old build new', async (t) => {
  const experiment = await create(t, answering(42));
  await experiment.output('make && sed -i s/42/41/ src/util.c && cat src/util.c');
  const pair = Object.assign(new Pair(), { installation: server.installation, root: experiment.root, experiment });
  assert.deepEqual([pair.apply().status, (await pair.sync()).status], ['APPLIED', 'SYNCED']);
  await assertOutcome(experiment, 'unknown', './suite');
});

test('a header goes into each program whose source includes it, and into no other', async (t) => {
  const experiment = await create(t, answering(42));
  const build = (name) => `cc src/util.c tests/t.c -o build/${name}`;
  await experiment.output(`mkdir build && ${build('old')} && cc tests/other.c -o build/other && sleep 0.05`);
  await experiment.output(`sed -i 's/0/(0)/' src/base.inc && ${build('new')}`);
  await assertOutcome(experiment, 'unknown', 'build/old');
  await assertOutcome(experiment, 'passed', 'build/new && build/other');
});

test('an edit that was built and taken back shows outside the workspace, and outside src', async (t) => {
  const tests = "require('node:test')('a', () => require('assert').equal(require('./dist'), 42));";
  const experiment = await create(t, { ...answering(41), 'index.js': 'module.exports = 41;\n', 'a.test.js': tests });
  const build = 'cc src/util.c tests/t.c -o /tmp/suite && mkdir -p dist && cp index.js dist';
  await experiment.output(`sed -i s/41/42/ src/util.c index.js && ${build} && sleep 0.05 && sed -i s/42/41/ src/util.c index.js`);
  await assertOutcome(experiment, 'unknown', '/tmp/suite');
  await assertOutcome(experiment, 'unknown', 'node --test');
});

test("neither a backup nor another library's source of the same name is taken for a build", async (t) => {
  const experiment = await create(t, { ...answering(41), 'release.sh': 'set -e\necho 1\necho 2\n' });
  await experiment.output('cp -r . /tmp/before && sleep 0.05 && echo "echo 3" >>release.sh && sed -i s/41/42/ src/util.c');
  await assertOutcome(experiment, 'passed', 'make && rm suite');
});
