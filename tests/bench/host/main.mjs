// `./dev bench [ROUNDS] host`: sandboxes with no engine, as an ordinary user.
import { provide, scratch } from '../../support/scratch-machine.mjs';
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../../support/eventually.mjs';
import { becomeOrdinaryUser, HostInstallation, SYSTEM_PATH } from '../../support/host.mjs';
import { writeTree } from '../../support/project.mjs';
import { startServer } from '../../support/server.mjs';
import { readySpares } from '../../support/spares.mjs';
import { comparing, DEFAULT_ROUNDS, showMachine } from '../report.mjs';
import { makeTree, pathOf, randomText } from '../trees.mjs';

const PACKAGES = 300;
const FILES_PER_PACKAGE = 50;
const FILE_BYTES = 20_000;

const compare = comparing(Number(process.argv[2] ?? DEFAULT_ROUNDS));

async function succeeds(child) {
  assert.deepEqual(await once(child, 'close'), [0, null]);
}

function installedProject(installation) {
  const root = makeTree(installation, 100);
  const dependencies = {};
  for (let number = 0; number < PACKAGES; number++) {
    const files = Object.fromEntries(Array.from({ length: FILES_PER_PACKAGE }, (_, at) => [`${at}.js`, randomText(FILE_BYTES)]));
    writeTree(join(root, `node_modules/package-${number}`), { ...files, 'package.json': '{"version": "1.0.0"}' });
    dependencies[`package-${number}`] = '1.0.0';
  }
  return writeTree(root, { 'package.json': JSON.stringify({ scripts: { test: 'node --test' }, dependencies }) });
}

function creationRows(cold, warm, project_path) {
  const bare = (...more) => () =>
    succeeds(spawn('bwrap', ['--unshare-all', '--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', ...more, 'true']));
  const dependencies = join(project_path, 'node_modules');
  const prepare = () => writeTree(project_path, { [pathOf(0)]: randomUUID() });
  const createAndRun = (server) => async () => {
    const experiment = await server.createExperiment({ project_path });
    await experiment.output('test -e node_modules/package-0/0.js');
    return experiment;
  };
  const destroy = (experiment) => experiment.call('destroy_experiment');
  let spares = 0;
  const awaitSpare = () => eventually('a spare is ready', () => readySpares(warm).length > spares).then(() => (spares = readySpares(warm).length));
  return [
    { name: 'bwrap true', prepare, run: bare() },
    { name: 'bwrap true, with an overlay', prepare, run: bare('--overlay-src', dependencies, '--tmp-overlay', dependencies) },
    { name: 'create_experiment and a command, cold', prepare, run: createAndRun(cold), tidy: destroy },
    { name: 'create_experiment and a command, with a spare', prepare, run: createAndRun(warm), tidy: (it) => destroy(it).then(awaitSpare) },
  ];
}

async function compareCommands(server, project_path) {
  const { SandboxManager } = await import(join(scratch, 'node_modules/@anthropic-ai/sandbox-runtime/dist/index.js'));
  process.chdir(project_path);
  await SandboxManager.initialize({
    network: { allowedDomains: [], deniedDomains: [] },
    filesystem: { denyRead: [], allowWrite: ['.'], denyWrite: [] },
  });
  const experiment = await server.createExperiment({ project_path });
  await compare('true, after a pause', [
    { name: 'sandbox-runtime', run: async () => succeeds(spawn(await SandboxManager.wrapWithSandbox('true'), { shell: true })) },
    { name: 'execute_experiment', run: () => experiment.output('true') },
  ]);
  await SandboxManager.reset();
  process.chdir(scratch);
}

cpSync(new URL('node_modules', import.meta.url), join(scratch, 'node_modules'), { recursive: true });
const PATH = `${provide(process.execPath, 'node/bin', 'node')}:${SYSTEM_PATH}`;
becomeOrdinaryUser();
showMachine(execFileSync('bwrap', ['--version'], { encoding: 'utf8' }).trim());

const installation = new HostInstallation({ PATH, SANDBOX_MCP_DEFAULT_ENVIRONMENT: undefined });
process.env.HOME = installation.home;
const cold = await startServer({ installation });
const warm = await startServer({ installation, env: { SANDBOX_MCP_WARM_SANDBOXES: '1' } });
try {
  const project = installedProject(installation);
  await compare('100 files beside 300 MB, one edited', creationRows(cold, warm, project), 0.25);
  await compareCommands(cold, project);
} finally {
  await Promise.all([cold.close(), warm.close()]);
  await installation.remove();
}
