import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields, assertWarns } from '../support/assertions.mjs';
import { stopContainer } from '../support/engine.mjs';
import { example } from '../support/paths.mjs';
import { serverFor } from '../support/server.mjs';
import { treeHash } from '../support/tree-hash.mjs';

const { project, readFix } = example('db-migration');
const DATABASE = { project_path: project, base_image: 'sandbox-test/postgres', run_entrypoint: true };
const READY = '(?s)listening on IPv4.*ready to accept';

const query = (experiment, sql) => experiment.output('psql -h localhost -U postgres -At', { stdin: sql });

test('one migration applies and one fails, on a database with no network', async (t) => {
  const server = await serverFor(t);
  const hashBefore = treeHash(project);
  const experiment = await server.createExperiment({
    ...DATABASE,
    environment_allowlist: ['POSTGRES_HOST_AUTH_METHOD=trust'],
  });
  const untilReady = () =>
    server.call('get_job_result', { job_id: experiment.created.entrypoint_job_id, wait_for: READY });
  assertFields(await untilReady(), { status: 'RUNNING', matched: true });
  assert.equal(
    await experiment.output('ls /sys/class/net/*/address | wc -l; ls -d /sys/class/net/lo'),
    '1\n/sys/class/net/lo\n',
  );

  await experiment.output('./apply.sh schema.sql && ./apply.sh migrations/001_add_created_at.sql');
  const failed = await experiment.run('./apply.sh migrations/002_unique_email.sql');

  assertFields(failed, { exit_code: 3, stderr: /support@example.com\) is duplicated/ });
  assert.equal(await query(experiment, 'SELECT count(DISTINCT email), count(created_at) FROM accounts'), '3|3\n');

  await experiment.writeFile('migrations/002_unique_email.sql', readFix('002_unique_email.sql'));
  await experiment.output('./apply.sh migrations/002_unique_email.sql');

  // Or on a busy disk the last checkpoint would outlast the grace of a stop.
  await query(experiment, 'CHECKPOINT');
  await stopContainer(await experiment.containerId());
  const again = await untilReady();
  assertFields(again, { matched: true, stderr: /database system was shut down/ });
  assertWarns(again, /started again/);
  assert.equal(await query(experiment, 'SELECT count(*) FROM accounts'), '2\n');
  assert.deepEqual((await experiment.changedPaths()).modified, ['migrations/002_unique_email.sql']);
  assert.equal(treeHash(project), hashBefore);
});

test('a database that wants a password says how to do without', async (t) => {
  const server = await serverFor(t);
  const { created } = await server.createExperiment({ ...DATABASE, environment_allowlist: ['POSTGRES_PASSWORD=x'] });
  assertWarns(created, /POSTGRES_PASSWORD was dropped/);

  const job = await server.call('get_job_result', { job_id: created.entrypoint_job_id, wait_for: READY });

  assertFields(job, { status: 'COMPLETED', matched: false, hint: /POSTGRES_HOST_AUTH_METHOD=trust/ });
});
