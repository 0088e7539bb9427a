import assert from 'node:assert/strict';
import { test } from 'node:test';
import { example } from '../support/paths.mjs';
import { LEGACY, MODERN, serverFor } from '../support/server.mjs';
import { walkNodeUpgrade } from './node-walk.mjs';

test('the library installs and passes its tests on Node 20', async (t) => {
  const server = await serverFor(t);
  const experiment = await server.createExperiment({
    project_path: example('node-upgrade').project,
    base_image: 'sandbox-test/node20',
    setup_commands: ['node --version', 'npm install'],
  });
  const [version, install] = experiment.created.setup_jobs;
  assert.match(version.stdout, /^v20\./);
  assert.equal(install.exit_code, 0, install.stderr);

  const { exit_code, stdout, test_summary } = await experiment.call('run_tests');
  assert.equal(exit_code, 0, stdout);
  assert.equal(test_summary.passed, 40);
  assert.equal(test_summary.failed, 0);
});

for (const transport of ['stdio', 'http']) {
  for (const revision of [MODERN, LEGACY]) {
    test(`on ${revision} over ${transport}, a client moves the library to Node 22, and not the host's`, async (t) => {
      const server = await serverFor(t, { revision, transport });
      const report = await walkNodeUpgrade(server, ({ title }) => t.diagnostic(title));
      assert.equal(report.objective, 'Upgrade to Node 22');
    });
  }
}
