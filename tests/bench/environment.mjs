import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { outputOf } from '../support/command-line.mjs';
import { engineRequest, removeContainer, startContainer } from '../support/engine.mjs';
import { PATIENTLY, buildingFrom } from '../support/environments.mjs';
import { Experiment } from '../support/experiment.mjs';
import { digest, tarGz, under } from '../support/mirror/archives.mjs';
import { writeTree } from '../support/project.mjs';
import { withServer } from '../support/server.mjs';
import { spareOf } from '../support/spares.mjs';
import { execute, hashAll, startBare, upload } from './bare-container.mjs';
import { serveFolder } from './static-registry.mjs';
import { archiveOf, makeTree, pathOf, randomText } from './trees.mjs';

const IMAGE = 'sandbox-test/node22';
const PACKAGES = 300;
const FILES_PER_PACKAGE = 50;
const FILE_BYTES = 20_000;

/** Writes packages of 1 MB each into the registry, and gives the manifests of a project that has them all. */
function publishPackages({ folder, port }, count) {
  const dependencies = {};
  const packages = { '': { dependencies } };
  for (let number = 0; number < count; number++) {
    const [name, version] = [`package-${number}`, '1.0.0'];
    const files = Object.fromEntries(Array.from({ length: FILES_PER_PACKAGE }, (_, at) => [`${at}.js`, randomText(FILE_BYTES)]));
    const bytes = tarGz(under('package', { 'package.json': JSON.stringify({ name, version }), ...files }));
    const path = `${name}/-/${name}-${version}.tgz`;
    writeTree(folder, { [path]: bytes });
    dependencies[name] = version;
    const integrity = `sha512-${digest('sha512', bytes, 'base64')}`;
    packages[`node_modules/${name}`] = { version, resolved: `http://127.0.0.1:${port}/${path}`, integrity };
  }
  return {
    'package.json': JSON.stringify({ scripts: { test: 'node --test' }, dependencies }),
    'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages }),
  };
}

async function create(server, project_path, cached) {
  const experiment = new Experiment(server, await server.call('create_experiment', { project_path }, PATIENTLY));
  assert.deepEqual([experiment.created.environment.status, experiment.created.environment.cached], ['ready', cached]);
  return experiment;
}

async function createAndRun(server, project_path, cached) {
  const experiment = await create(server, project_path, cached);
  await experiment.output('true');
  return experiment;
}

const destroy = (experiment) => experiment.call('destroy_experiment');

function firstBuildRows(server, project, config, registryContainer) {
  const archive = archiveOf(project);
  const install = async () => {
    const container = await startBare(IMAGE, config, `container:${registryContainer}`);
    await upload(container, archive);
    await execute(container, ['npm', 'ci', '--no-audit', '--no-fund', '--no-update-notifier']);
    return container;
  };
  const installAndCommit = async () => {
    const container = await install();
    return [container, (await engineRequest('POST', `/commit?container=${container}`, {})).Id];
  };
  const removeBoth = ([container, image]) => removeContainer(container).then(() => engineRequest('DELETE', `/images/${image}`));
  const emptyCaches = () => {
    outputOf(server.installation, ['prune', '--older-than', '0', '--yes']);
    rmSync(join(server.installation.stateDir, 'downloads'), { recursive: true, force: true });
  };
  return [
    { name: 'Engine create, start, upload, exec of npm ci', run: install, tidy: removeContainer },
    { name: 'create_experiment, with empty caches', prepare: emptyCaches, run: () => create(server, project, false), tidy: destroy },
    {
      name: 'create_experiment and a command, with empty caches',
      prepare: emptyCaches,
      run: () => createAndRun(server, project, false),
      tidy: destroy,
    },
    { name: 'the Engine calls, and a commit', run: installAndCommit, tidy: removeBoth },
  ];
}

/** `fill` is what the baseline does between its start and its command. */
function cachedRows(cold, warm, project, config, { name, fill }) {
  const bare = async () => {
    const container = await startBare(IMAGE, config);
    await fill?.(container);
    await execute(container, ['sh', '-c', 'true']);
    return container;
  };
  const prepare = () => writeTree(project, { [pathOf(0)]: randomUUID() });
  let spares = 1;
  return [
    { name, run: bare, tidy: removeContainer },
    { name: 'create_experiment and a command, cold', prepare, run: () => createAndRun(cold, project, true), tidy: destroy },
    {
      name: 'create_experiment and a command, with a spare',
      prepare,
      run: () => createAndRun(warm, project, true),
      tidy: (experiment) => destroy(experiment).then(() => spareOf(warm, ++spares)),
    },
  ];
}

/** Runs `work` once a project of that size has its environment in the cache. */
async function withBuiltProject(files, packages, work) {
  const registry = await serveFolder();
  const host = `127.0.0.1:${registry.port}`;
  const env = { ...buildingFrom(host), SANDBOX_MCP_TOOLCHAIN_IMAGES: JSON.stringify({ node: IMAGE }) };
  try {
    await withServer({ env }, async (cold) => {
      writeTree(cold.installation.home, { '.npmrc': `registry=http://${host}/\n` });
      const project = writeTree(makeTree(cold.installation, files), publishPackages(registry, packages));
      const model = await createAndRun(cold, project, false);
      const config = await model.container();
      await destroy(model);
      const startWarm = async () => {
        const warm = await cold.startAnother({ env: { ...env, SANDBOX_MCP_WARM_SANDBOXES: '1' } });
        await destroy(await createAndRun(warm, project, true));
        await spareOf(warm);
        return warm;
      };
      await work({ registry, cold, startWarm, project, config });
    });
  } finally {
    registry.close();
  }
}

/** The server and the plain container each have a copy of one registry on their own loopback. */
export const environment = ({ compare }) =>
  withBuiltProject(100, PACKAGES, async ({ registry, cold, startWarm, project, config }) => {
    const inContainer = await startContainer(registry.containerOn(IMAGE));
    try {
      await compare('First build of 300 MB', firstBuildRows(cold, project, config, inContainer), 0.025);
      const rows = cachedRows(cold, await startWarm(), project, config, { name: 'Engine create, start, exec' });
      await compare('Cached 300 MB, one file edited', rows, 0.2);
    } finally {
      await removeContainer(inContainer);
    }
  });

/** The baseline is that of a first sandbox, since the engine cannot tell which of the files have changed. */
export const secondSandbox = ({ compare }) =>
  withBuiltProject(10_000, 10, async ({ cold, startWarm, project, config }) => {
    const archive = archiveOf(project);
    const fill = (container) => upload(container, archive).then(() => hashAll(container));
    const rows = cachedRows(cold, await startWarm(), project, config, { name: 'Engine create, start, upload, hash, exec', fill });
    await compare('Cached, with 10,000 files and one edited', rows, 0.08);
  });
