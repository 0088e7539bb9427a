// Writes the record of the built server's version. `./dev record` runs it.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { jsonOf, outputOf } from '../support/command-line.mjs';
import { Experiment } from '../support/experiment.mjs';
import { startHttpServer } from '../support/http-server.mjs';
import { repository } from '../support/paths.mjs';
import { link, writeTree } from '../support/project.mjs';
import { NamedSandbox } from '../support/runs.mjs';
import { query } from '../support/state-directory.mjs';
import { namesOf, readInterface } from './interface.mjs';
import { answer } from './questions.mjs';
import { RELEASES } from './releases.mjs';
import { dumpDatabase, dumpFiles, projectOf, withMarks } from './state.mjs';
import { wordLists } from './words.mjs';

// An apply gives new files the modes that it leaves, and the test of a record sets the same.
process.umask(0o022);

const ROUTES = [
  'POST /mcp',
  'GET /mcp',
  'DELETE /mcp',
  'OPTIONS /mcp',
  'GET /healthz',
  'HEAD /healthz',
  'GET /metrics',
  'GET /debug',
  'GET /mcp/runs/{run_id}',
  'GET /mcp/events?run_id={run_id}',
  'GET /artifacts/{identifier}/{run_id}/',
  'GET /artifacts/{identifier}/{run_id}/file.txt',
  'GET /artifacts/{identifier}/latest/file.txt',
  'GET /artifacts/{experiment_id}/latest/file.txt',
];

/** The names in the first column of the tables of variables. */
function documentedVariables() {
  const page = readFileSync(join(repository, 'docs/settings.md'), 'utf8');
  const expand = (name) => {
    const [braces, choices] = /\{(.*?)\}/.exec(name) ?? [];
    return braces ? choices.split(',').flatMap((choice) => expand(name.replace(braces, choice))) : [name];
  };
  const names = page.match(/^\| `[A-Z][^|]*/gm).flatMap((cell) => cell.match(/[A-Z][A-Z_{},]*[A-Z}]/g));
  return names.flatMap(expand);
}

async function recordInterface() {
  const names = documentedVariables();
  const expected = { words: wordLists(), variable: names.map((name) => `SANDBOX_MCP_${name}`), route: ROUTES };
  const record = await readInterface({ ...expected, 'bare-variable': names });
  for (const [kind, all] of Object.entries(expected)) assert.deepEqual(namesOf(record, kind), all);
  const lines = Object.entries(record).map((pair) => `  ${pair.map((one) => JSON.stringify(one)).join(': ')}`);
  return { 'interface.json': `{\n${lines.join(',\n')}\n}\n` };
}

/** Does a little of all that is stored. */
async function work(server) {
  const { installation } = server;
  const project_path = writeTree(projectOf(installation), {
    '.gitignore': 'out\n',
    'cart.txt': 'one\ntwo\nthree\n',
    'old.txt': 'goes\n',
    'logo.bin': '\0\x01',
    alias: link('cart.txt'),
  });
  const create = async (args) =>
    new Experiment(server, await server.call('create_experiment', { project_path, ...args }));
  const first = await create({
    objective: 'Mend the café',
    setup_commands: ['mkdir out'],
    environment_allowlist: ['MODE=test'],
  });
  await first.writeFile('new/file.txt', 'written\n');
  await first.call('edit_sandbox_file', { path: 'cart.txt', old_text: 'two', new_text: '2' });
  await first.run("rm old.txt; printf '\\0\\377' >logo.bin; chmod +x new/file.txt; echo out; echo err >&2; exit 3");
  await first.call('run_tests', {
    command: "echo 'FAILED t.py::test_it - wrong'; echo '1 failed, 2 passed in 0.1s'; exit 1",
  });
  writeTree(project_path, { 'later.txt': 'from the host\n' });
  await first.call('sync_project');
  await first.call('collect_artifacts', { patterns: ['cart.txt'] });
  await first.call('snapshot_experiment', { name: 'deps' });
  const [fork] = await first.fork('Another way');
  await fork.run('echo more >>cart.txt');
  const replay = await fork.replay();
  const untouched = dumpFiles(project_path);
  jsonOf(installation, ['apply', first.id, '--yes']);
  for (const experiment of [first, fork, replay]) await experiment.call('destroy_experiment');

  // This one outlives its container.
  const lost = await create({ allowed_hosts: ['allowed.invalid'], user: '1000' });
  await lost.run('echo unsaved >notes.txt; wget http://refused.invalid/');
  await lost.changedPaths();
  const box = new NamedSandbox(server, 'demo');
  const { run_id } = await box.run(['echo kept | tee /artifacts/file.txt', 'exit 2']);
  await box.delete();
  for (const { Id } of await installation.containers()) await installation.removeContainer(Id);
  return { first, fork, lost, experiments: [first, fork, replay], run_id, untouched };
}

function questionsOn({ experiments, lost, run_id }, installation) {
  const parts = ['', '/logs', '/diff', '/patch', '/artifacts'];
  return [
    ...['experiments', 'snapshots', 'runs', `runs/${run_id}`].map((path) => ({ uri: `sandbox://${path}` })),
    ...experiments.flatMap(({ uri }) => parts.map((part) => ({ uri: uri + part }))),
    ...['', '/logs', '/network'].map((part) => ({ uri: lost.uri + part })),
    ...query(installation, "SELECT id FROM jobs WHERE kind = 'test'").map(({ id }) => ({
      tool: 'get_job_result',
      args: { job_id: id },
    })),
    { command: 'ls', args: ['--all'] },
    { command: 'ls', args: ['--snapshots'] },
    ...['show', 'logs', 'diff', 'rm'].map((command) => ({ command, args: [experiments[0].id] })),
    { command: 'undo', args: [experiments[0].id, '--dry-run'] },
    { command: 'apply', args: [experiments[0].id, '--dry-run'] },
    { command: 'prune', args: ['--dry-run'] },
    { stream: `/mcp/events?run_id=${run_id}` },
    { route: '/artifacts/demo/latest/file.txt' },
    { route: `/artifacts/${experiments[0].id}/latest/cart.txt` },
  ];
}

async function recordState(server) {
  const { installation } = server;
  const made = await work(server);
  const answers = [];
  for (const question of questionsOn(made, installation)) answers.push([question, await answer(server, question)]);
  await server.kill();
  for (const { name } of query(installation, "SELECT name FROM sqlite_schema WHERE type = 'table'")) {
    assert.notDeepEqual(query(installation, `SELECT 1 FROM ${name}`), [], `work() must put a row in ${name}`);
  }
  const text = (value) => `${withMarks(installation, JSON.stringify(value, null, 1))}\n`;
  return {
    'database.sql': dumpDatabase(installation),
    'files.json': text({ state: dumpFiles(installation.stateDir), project: dumpFiles(projectOf(installation)) }),
    'answers.json': text({
      ids: { applied: made.first.id, fork: made.fork.id, lost: made.lost.id },
      untouched_project: made.untouched,
      answers,
    }),
  };
}

async function using(options, take) {
  const server = await startHttpServer(options);
  return Promise.resolve(server)
    .then(take)
    .finally(() => server.close());
}

const version = await using({}, ({ installation }) => outputOf(installation, ['--version']).trim().split(' ')[1]);
const folder = join(RELEASES, version);
if (existsSync(folder)) {
  console.error(
    `error: ${version} is recorded already, and a record never changes. Raise the version in CMakeLists.txt.`,
  );
  process.exit(1);
}
const files = {
  ...(await recordInterface()),
  ...(await using({ env: { SANDBOX_MCP_IDLE_MINUTES: '0' } }, recordState)),
};
mkdirSync(folder, { recursive: true });
for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
console.log(`Recorded ${folder}`);
