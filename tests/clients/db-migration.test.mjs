import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { PATIENTLY } from '../support/environments.mjs';
import { Experiment } from '../support/experiment.mjs';
import { example } from '../support/paths.mjs';
import { writeTree } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';

const { project, readFix } = example('db-migration');
const IMAGE = 'sandbox-test/postgres';
const FAILURES = {
  'index-only.sql': ['the migration applies', 'an address cannot be taken twice'],
  'delete-duplicates.sql': ['no order is lost'],
  'merge-accounts.sql': [],
};

test('of three migrations on forks of one seeded database, the one that loses nothing is recommended', async (t) => {
  const server = await serverFor(t, { env: { SANDBOX_MCP_MAX_WAIT_SECONDS: '0' } });
  const project_path = server.installation.folder();
  cpSync(project, project_path, { recursive: true });
  writeTree(project_path, { 'compose.yaml': readFileSync(join(project, 'compose.yaml'), 'utf8').replace('postgres:17', IMAGE) });
  const seeded = await server.createExperiment({ project_path, base_image: IMAGE, services: [{ name: 'db' }], test_command: './test.sh' });
  await seeded.output('./apply.sh seed.sql');

  const { experiments } = await seeded.call('fork_experiment', { objectives: Object.keys(FAILURES) }, PATIENTLY);
  for (const created of experiments) {
    const fork = new Experiment(server, created);
    await fork.writeFile('migration.sql', readFix(created.objective));
    assertFields((await fork.call('run_tests')).test_summary, { total: 3, failing_tests: FAILURES[created.objective] });
  }
  const experiment_ids = experiments.map(({ experiment_id }) => experiment_id);
  assert.match((await server.call('compare_experiments', { experiment_ids })).recommendation, new RegExp(experiment_ids[2]));
  assert.equal(await seeded.output('echo "SELECT count(*) FROM accounts" | ./apply.sh -'), '3\n');
});
