// The first thing that an agent does with a project. The tests and the demo both run this.
import assert from 'node:assert/strict';
import { example } from '../support/paths.mjs';

/** For the server. The project has no dependencies, so it is given no network to look for any. */
export const TWO_CALLS_ENV = {
  SANDBOX_MCP_DEFAULT_ENVIRONMENT: undefined,
  SANDBOX_MCP_TOOLCHAIN_IMAGES: '{"node": "sandbox-test/node{version}"}',
  SANDBOX_MCP_ALLOWED_NETWORK_MODES: 'none',
};

const create = (cached) => async (walk) => {
  walk.experiment = await walk.server.createExperiment({ project_path: example('node-upgrade').project });
  const { environment, base_image } = walk.experiment.created;
  assert.deepEqual([environment.status, environment.cached, base_image], ['ready', cached, 'sandbox-test/node20']);
  const [{ name, version }] = environment.toolchains;
  const steps = environment.steps.map(({ command }) => command).join(', ');
  return [`${name} ${version}, as package.json asks; ${cached ? 'from the cache' : steps}`];
};

async function testsPass({ experiment }) {
  const { outcome, passed, failed } = (await experiment.call('run_tests')).test_summary;
  assert.deepEqual([outcome, passed], ['passed', 40]);
  return [`${passed} passed, ${failed} failed`];
}

export const TWO_CALLS = [
  { title: 'Name the project, and nothing else', tool: 'create_experiment', take: create(false) },
  { title: 'Run its tests', tool: 'run_tests', take: testsPass },
  { title: 'Once more', tool: 'create_experiment', take: create(true) },
];
