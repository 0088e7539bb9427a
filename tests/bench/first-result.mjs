import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { engineRequest, removeContainer, startContainer } from '../support/engine.mjs';
import { PATIENTLY, TOOLCHAINS_IMAGE, buildingFrom } from '../support/environments.mjs';
import { Experiment } from '../support/experiment.mjs';
import { startMirror } from '../support/mirror.mjs';
import { stockFiles } from '../support/mirror/registry.mjs';
import { git, makeRepository } from '../support/project.mjs';
import { withServer } from '../support/server.mjs';
import { spareOf } from '../support/spares.mjs';

const PASSING_TESTS = 192;

function unpackToolz(server) {
  const root = makeRepository(server, { '.gitignore': '*.egg-info\n' });
  execFileSync('tar', ['-xf', stockFiles('projects', '.tar.gz')[0], '-C', root, '--strip-components=1', '--no-same-owner']);
  git(root, ['add', '--all']);
  git(root, ['commit', '--quiet', '--message', 'Import']);
  git(root, ['tag', '1.2.0']);
  return root;
}

/** What `docker run` does, without the start of its program. */
async function runToEnd(Image, Cmd, Binds) {
  const HostConfig = { NetworkMode: 'none', Binds };
  const container = await startContainer({ Image, Cmd, WorkingDir: '/workspace', NetworkDisabled: true, HostConfig });
  assert.equal((await engineRequest('POST', `/containers/${container}/wait`)).StatusCode, 0);
  return container;
}

async function bakeImage(project) {
  const install = 'cp -r /project /src && python3 -m venv /venv && /venv/bin/pip install --no-index --find-links /wheels pytest coverage pycodestyle -e /src';
  const wheels = dirname(stockFiles('pypi', '.whl')[0]);
  const container = await runToEnd(TOOLCHAINS_IMAGE, ['sh', '-c', install], [`${wheels}:/wheels:ro`, `${project}:/project:ro`]);
  const { Id } = await engineRequest('POST', `/commit?container=${container}`, {});
  await removeContainer(container);
  return Id;
}

async function twoCalls(server, project_path, cached = true) {
  const experiment = new Experiment(server, await server.call('create_experiment', { project_path }, PATIENTLY));
  assert.equal(experiment.created.environment.cached, cached);
  const run = await experiment.call('run_tests', {}, PATIENTLY);
  assert.deepEqual([run.test_summary.outcome, run.test_summary.passed], ['passed', PASSING_TESTS], JSON.stringify(run));
  return experiment;
}

const destroy = (experiment) => experiment.call('destroy_experiment');

function rowsFor(cold, warm, project, image) {
  const prepare = () => appendFileSync(join(project, 'toolz/recipes.py'), `# ${randomUUID()}\n`);
  const pytest = ['/venv/bin/python', '-m', 'pytest', '-p', 'no:cacheprovider'];
  let spares = 1;
  return [
    { name: 'docker run, with the project mounted', prepare, run: () => runToEnd(image, pytest, [`${project}:/workspace:ro`]), tidy: removeContainer },
    { name: 'create_experiment and run_tests, cold', prepare, run: () => twoCalls(cold, project), tidy: destroy },
    {
      name: 'create_experiment and run_tests, with a spare',
      prepare,
      run: () => twoCalls(warm, project),
      tidy: (experiment) => destroy(experiment).then(() => spareOf(warm, ++spares)),
    },
  ];
}

/** From an edit on the host to a test result, for a real project whose dependencies both sides have installed. */
export async function firstResult({ compare }) {
  const mirror = await startMirror();
  const env = buildingFrom(mirror.host);
  let image;
  try {
    await withServer({ env }, async (cold) => {
      mirror.writeHome(cold.installation.home, ['pypi']);
      const project = unpackToolz(cold);
      image = await bakeImage(project);
      await destroy(await twoCalls(cold, project, false));
      const warm = await cold.startAnother({ env: { ...env, SANDBOX_MCP_WARM_SANDBOXES: '1' } });
      await destroy(await twoCalls(warm, project));
      await spareOf(warm);
      await compare('A test result for toolz, one file edited', rowsFor(cold, warm, project, image), 0.15);
    });
  } finally {
    if (image) await engineRequest('DELETE', `/images/${image}`);
    mirror.close();
  }
}
