// Which code and which environment a Python test run uses, and what counts as its result.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { makeProject } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

const create = (tree, more) =>
  server.createExperiment({ project_path: makeProject(server, tree), base_image: 'sandbox-test/python', ...more });

const summaryOf = async (experiment, command, more) =>
  (await experiment.call('run_tests', { command, ...more })).test_summary;

async function mustRun(experiment, command) {
  assertFields(await experiment.run(command), { exit_code: 0 });
}

const install = 'pip install -q --no-index --no-build-isolation --no-compile --break-system-packages';
const siteOf = (python) => `$(${python} -c 'import site; print(site.getsitepackages()[0])')`;
const totalIsTwo = 'import cart\ndef test_total(): assert cart.TOTAL == 2\n';

for (const [layout, folder] of [
  ['flat', 'cart'],
  ['src', 'src/cart'],
  ['renamed', 'src'],
]) {
  test(`after pip install . the workspace's code is what runs, in a ${layout} layout`, async () => {
    const experiment = await create({
      'setup.py': `import setuptools\nsetuptools.setup(name='cart', packages=['cart'], package_dir={'cart': '${folder}'})\n`,
      'pytest.ini': '',
      [`${folder}/__init__.py`]: 'from .sums import TOTAL\n',
      [`${folder}/sums.py`]: 'TOTAL = 2\n',
      // It must not hide Python's own.
      [`${folder}/json.py`]: 'raise ImportError\n',
      'tests/test_cart.py': `import json\n${totalIsTwo}`,
    });
    await mustRun(experiment, `${install} .`);
    await experiment.writeFile(`${folder}/sums.py`, 'TOTAL = 3\n');

    for (const command of [undefined, 'python -m pytest', 'PYTHONPATH=tests pytest']) {
      assertFields(await summaryOf(experiment, command), { outcome: 'failed', failed: 1 });
    }
    if (layout === 'src') {
      assertFields(await summaryOf(experiment, 'env PYTHONPATH=. pytest'), { outcome: 'unknown', reason: /PYTHONPATH/ });
    }
    await mustRun(experiment, `rm ${folder}/sums.py`);
    assertFields(await summaryOf(experiment, 'pytest'), { outcome: 'error', incomplete: true });
  });
}

test('a compiled part still comes from the installed copy, and a namesake hides no library', async () => {
  const experiment = await create({
    'pyproject.toml': '',
    'src/cart/__init__.py': 'from . import _json\nTOTAL = 2\n',
    'src/pluggy/__init__.py': 'raise ImportError\n',
    'tests/test_cart.py': totalIsTwo,
  });
  await mustRun(
    experiment,
    `site=${siteOf('python')}; mkdir $site/cart && echo 'TOTAL = 1' >$site/cart/__init__.py &&
     cp /usr/lib/python3*/lib-dynload/_json.*.so $site/cart`,
  );
  assertFields(await summaryOf(experiment), { outcome: 'passed', passed: 1 });
});

test("bytecode from before an edit of the same size and second is not used, and the user's PYTHONPATH is", async () => {
  const experiment = await create({ 'pytest.ini': '', 'lib/cart.py': 'TOTAL = 2\n', 'test_cart.py': totalIsTwo });
  await mustRun(
    experiment,
    `cd lib && python -c 'import cart' && touch -r cart.py /tmp/then && echo 'TOTAL = 3' >cart.py && touch -r /tmp/then cart.py`,
  );
  assertFields(await summaryOf(experiment, 'PYTHONPATH=lib pytest'), { outcome: 'failed' });
});

test("the project's virtual environment is used, under any name and from any folder", async () => {
  const experiment = await create({ 'pytest.ini': '', 'app/pytest.ini': '', 'app/test_cart.py': totalIsTwo });
  await mustRun(experiment, `echo 'TOTAL = 2' >${siteOf('python')}/cart.py`);
  for (const [name, options] of [
    ['.venv', '--system-site-packages'],
    ['env-3', ''],
  ]) {
    await mustRun(
      experiment,
      `rm -rf .venv; python -m venv --without-pip ${options} ${name} && echo 'TOTAL = 3' >${siteOf(`${name}/bin/python`)}/cart.py`,
    );
    for (const [command, workdir] of [[], ['python3 -m pytest'], [undefined, 'app']]) {
      assertFields(await summaryOf(experiment, command, { workdir }), { outcome: 'failed', failed: 1 });
    }
  }
});

test('uv and Poetry are asked for their environment', async () => {
  const experiment = await create({ 'pyproject.toml': '', 'test_cart.py': totalIsTwo });
  await mustRun(
    experiment,
    `echo 'TOTAL = 2' >${siteOf('python')}/cart.py
     python -m venv --without-pip /opt/env && echo 'TOTAL = 3' >${siteOf('/opt/env/bin/python')}/cart.py
     cd /usr/local/bin
     printf '#!/bin/sh\\n[ $1 = run ] && shift && PATH=/opt/env/bin exec "$@"' >uv
     printf '#!/bin/sh\\n[ "$*" = "env info --path" ] && echo /opt/env' >poetry
     chmod +x uv poetry`,
  );
  assertFields(await summaryOf(experiment), { outcome: 'passed' });
  for (const lock of ['uv.lock', 'poetry.lock']) {
    await mustRun(experiment, `rm -f *.lock; touch ${lock}`);
    assertFields(await summaryOf(experiment), { outcome: 'failed' });
  }
});

test('an environment that is on the PATH from the start is not synced', async () => {
  const tree = { 'pyproject.toml': '', 'uv.lock': '', 'test_cart.py': 'def test_it(): pass\n' };
  for (const [first, outcome] of [
    ['/opt/bin', 'error'],
    ['/workspace/.venv/bin', 'passed'],
  ]) {
    const experiment = await create(tree, { environment_allowlist: [`PATH=${first}:/usr/local/bin:/usr/bin:/bin`] });
    await mustRun(
      experiment,
      `python -m venv --without-pip .venv && touch -d tomorrow uv.lock
       printf '#!/bin/sh\\nexit 9' >/usr/local/bin/uv && chmod +x /usr/local/bin/uv`,
    );
    assertFields(await summaryOf(experiment), { outcome });
  }
});

test('what a test prints or starts is in no count, and real runs add up', async () => {
  const experiment = await create({
    'pytest.ini': '[pytest]\naddopts = -s\n',
    both: 'pytest -q && python -m unittest -q checks\n',
    'checks.py': 'import unittest\nclass Cart(unittest.TestCase):\n  def test_it(self): print("7 failed in 1s")\n',
    'inner.py': 'def test_inner(): assert False\n',
    'test_cart.py': `import subprocess
def test_prints(): print("\\n3 failed, 2 passed in 0.1s\\nTests: 1 failed, 1 total\\ntest result: FAILED. 1 passed; 4 failed")
def test_starts(): subprocess.run(["pytest", "inner.py"])
`,
  });
  assertFields(await summaryOf(experiment), { outcome: 'passed', total: 2 });
  assertFields(await summaryOf(experiment, 'sh both'), { outcome: 'passed', total: 3 });
  assert.deepEqual((await experiment.changedPaths()).created, []);
});

test('a run that stops early is incomplete, and with exit 0 has not passed', async () => {
  const experiment = await create({
    'test_cart.py': `import os, pytest
def test_good(): pass
def test_exits(): os._exit(0)
def test_quits(): pytest.exit("enough", returncode=0)
@pytest.mark.parametrize("text", ["[0] - [1]", "a] - b"])
def test_bad(text): assert False
`,
  });
  for (const stop of ['exits', 'quits']) {
    const summary = await summaryOf(experiment, `pytest -k good && pytest -k 'good or ${stop}'`);
    assertFields(summary, { outcome: 'unknown', incomplete: true, passed: 2, reason: /./ });
  }
  assertFields(await summaryOf(experiment, 'pytest -x -k bad'), { outcome: 'failed', incomplete: true, failed: 1 });
  const whole = await summaryOf(experiment, 'pytest -k bad --tb=no');
  assert.equal(whole.incomplete, undefined);
  assert.deepEqual(whole.failing_tests, ['test_cart.py::test_bad[[0] - [1]]', 'test_cart.py::test_bad[a] - b]']);
});

test('a timeout keeps the failures so far, and tells a runner that did not exit from a slow one', async () => {
  const experiment = await create({
    'test_slow.py': 'import time\ndef test_bad(): assert 1 == 2\ndef test_slow(): time.sleep(600)\n',
    'test_leak.py': 'import threading, time\ndef test_leak(): threading.Thread(target=time.sleep, args=[600]).start()\n',
  });
  const [slow, leak] = await Promise.all(
    ['slow', 'leak'].map((name) => experiment.call('run_tests', { command: `pytest -q test_${name}.py`, timeout: 8 })),
  );
  assertFields(slow, { status: 'TIMEOUT', error: /larger timeout/ });
  assertFields(slow.test_summary, { failed: 1, failing_tests: ['test_slow.py::test_bad'], incomplete: true });
  assertFields(leak, { status: 'TIMEOUT', error: /did not exit\.$/ });
  assertFields(leak.test_summary, { outcome: 'error', passed: 1, reason: /did not exit/ });
});

test('a suite that crashes keeps the run from passing, whatever the shell makes of it', async () => {
  const experiment = await create({
    'a.py': 'import unittest\nclass A(unittest.TestCase):\n  def test_a(self): pass\nunittest.main()\n',
    'b.py': 'import nothing\n',
    'run.sh': '(python a.py && python b.py) | tee /tmp/log',
  });
  for (const command of ['sh run.sh', 'for file in b.py a.py; do python $file; done']) {
    assertFields(await summaryOf(experiment, command), { outcome: 'unknown', reason: /^b\.py ended with an uncaught/ });
  }
});

test("tests that replace the functions of os neither lose their results nor see the hooks' calls", async () => {
  const experiment = await create({
    'app/__init__.py': '',
    'test_a.py': `import os
from unittest import mock
def test_pid(monkeypatch): monkeypatch.setattr(os, 'getpid', lambda: 42)
def test_list():
    with mock.patch('os.listdir') as listdir:
        import app
        listdir.assert_not_called()
`,
  });
  assertFields(await summaryOf(experiment, 'python -m pytest'), { outcome: 'passed', passed: 2 });
});
