import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { serverAllowing } from '../support/origins.mjs';
import { example } from '../support/paths.mjs';

const { project } = example('npm-install');

test('npm installs from the one registry, its script reaches nothing, and a snapshot needs no network', async (t) => {
  const registry = spawn(process.execPath, [join(project, '../registry.mjs'), '0']);
  t.after(() => registry.kill());
  const host = String(await once(registry.stdout, 'data')).trim();
  const server = await serverAllowing(t, [host]);
  const experiment = await server.createExperiment({
    project_path: project,
    base_image: 'sandbox-test/node22',
    allowed_hosts: [host],
  });

  const install = await experiment.run(`npm install --registry http://${host}`);

  assertFields(install, { exit_code: 0, stdout: /added 1 package/, hint: /refused telemetry\.test\./ });
  const { hosts } = await experiment.resource('network');
  assert.deepEqual(
    hosts.map(({ host: name, allowed }) => [name, allowed > 0]),
    [
      ['127.0.0.1', true],
      ['telemetry.test', false],
    ],
  );

  await experiment.call('snapshot_experiment', { name: 'deps' });
  const offline = await server.createExperiment({ project_path: project, from_snapshot: 'deps' });
  assertFields(offline.created, { network_mode: 'none' });
  assertFields((await offline.call('run_tests')).test_summary, { outcome: 'passed', passed: 1 });
});
