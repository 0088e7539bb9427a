// Writes the record of the built server's version. `./dev record` runs it.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { outputOf } from '../support/command-line.mjs';
import { startHttpServer } from '../support/http-server.mjs';
import { repository } from '../support/paths.mjs';
import { query } from '../support/state-directory.mjs';
import { namesOf, readInterface } from './interface.mjs';
import { answer } from './questions.mjs';
import { RELEASES } from './releases.mjs';
import { dumpDatabase, dumpFiles, projectOf, withMarks } from './state.mjs';
import { wordLists } from './words.mjs';
import { work } from './work.mjs';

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
  // A row there would name a registry of this machine's, and is learned again when it is missing.
  const tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'learned_registries'";
  for (const { name } of query(installation, tables)) {
    assert.notDeepEqual(query(installation, `SELECT 1 FROM ${name}`), [], `work() must put a row in ${name}`);
  }
  const text = (value) => `${withMarks(installation, JSON.stringify(value, null, 1))}\n`;
  return {
    'database.sql': dumpDatabase(installation),
    'files.json': text({
      state: dumpFiles(installation.stateDir),
      project: dumpFiles(projectOf(installation)),
      ledger: dumpFiles(projectOf(installation, 'ledger')),
    }),
    'answers.json': text({
      ids: { applied: made.first.id, fork: made.fork.id, lost: made.lost.id, branched: made.branched.id, large: made.large.id },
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
