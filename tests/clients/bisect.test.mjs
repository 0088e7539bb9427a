import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { CAN_ASK, YES } from '../support/approval.mjs';
import { assertFields } from '../support/assertions.mjs';
import { git } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';

const TEST = `import unittest
from total import total

class Total(unittest.TestCase):
    def test_rounds_once(self):
        self.assertEqual(total([0.004, 0.004]), 0.01)
`;

test('an agent bisects a regression, and a person gets its test and its fix as a branch', async (t) => {
  const server = await serverFor(t, { capabilities: CAN_ASK });
  const project_path = server.installation.folder();
  const script = fileURLToPath(new URL('../../examples/bisect/make-project.sh', import.meta.url));
  execFileSync(script, [project_path], { env: { PATH: process.env.PATH } });
  const experiment = await server.createExperiment({ project_path, base_image: 'sandbox-test/python' });

  await experiment.writeFile('test_total.py', TEST);
  await experiment.output('git bisect start HEAD v1.0 && git bisect run python3 -B -m unittest && git tag culprit bisect/bad && git bisect reset');
  await experiment.output('git add test_total.py && git commit -m "Test that the total is rounded once" && git revert --no-edit culprit');
  assertFields((await experiment.call('run_tests')).test_summary, { outcome: 'passed' });

  server.onQuestion = () => YES;
  assertFields(await experiment.call('apply_changes', { branch: 'fix/rounding' }), { status: 'APPLIED' });
  assert.equal(git(project_path, ['log', '--format=%s', 'main..fix/rounding']), 'Revert "Round each price"\nTest that the total is rounded once\n');
  assert.equal(git(project_path, ['status', '--short']), '');
});
