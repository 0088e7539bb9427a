import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from './assertions.mjs';
import { PATIENTLY, buildingFrom } from './environments.mjs';
import { Experiment } from './experiment.mjs';
import { mirrorFor } from './mirror.mjs';
import { PACKAGE_PROJECTS, faultySource } from './package-projects.mjs';
import { makeRepository, writeTree } from './project.mjs';
import { serverFor } from './server.mjs';

async function assertTwoCalls(server, project_path, { cached, ...summary }) {
  const created = await server.call('create_experiment', { project_path }, PATIENTLY);
  assert.equal(created.next, null);
  assertFields(created.environment, { status: 'ready', source: 'manifests', cached });
  const experiment = new Experiment(server, created);
  const run = await experiment.call('run_tests', {}, PATIENTLY);
  assertFields({ ...run.test_summary, warnings: run.warnings, output: run.stdout + run.stderr }, { ...summary, warnings: [] });
  assert.deepEqual(await experiment.changedPaths(), { created: [], modified: [], deleted: [] });
}

/** For each of these projects: two calls pass, and after an edit on the host they fail, with no download. */
export function testPackageManagers(...names) {
  for (const name of names) {
    test(`${name}: two calls give the true result, the second time from the cache`, async (t) => {
      const mirror = await mirrorFor(t, { secure: true, token: 'mirror-token' });
      const server = await serverFor(t, { env: buildingFrom(mirror.host) });
      mirror.writeHome(server.installation.home);
      const project = PACKAGE_PROJECTS[name](mirror);
      const { tests: total } = project;
      const path = makeRepository(server, project.files);
      await assertTwoCalls(server, path, { cached: false, outcome: 'passed', total, failed: 0 });

      const requests = mirror.requests.length;
      writeTree(path, { [project.fault.path]: faultySource(project) });
      await assertTwoCalls(server, path, { cached: true, outcome: 'failed', total, failed: 1 });
      assert.equal(mirror.requests.length, requests);
      assert.deepEqual(mirror.uploads, []);
    });
  }
}
