// A state directory and its project as text, with marks in place of the paths of the machine that wrote them.
import { execFileSync } from 'node:child_process';
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { link, withMode, writeTree } from '../support/project.mjs';
import { databasePath, query } from '../support/state-directory.mjs';

export const projectOf = ({ root }, name = 'shop') => join(root, name);

const marks = ({ root, dockerHost }) => [
  ['{ENGINE}', dockerHost],
  ['{ROOT}', root],
];

const DAY_MS = 86_400_000;
const DAY_OF_RECORDS = Date.UTC(2020, 0, 1);
const TODAY = Math.floor(Date.now() / DAY_MS) * DAY_MS;

/** Moves the times of two days, in milliseconds or ISO form. Or all in a record would expire within a week. */
function moveTimes(text, from, to) {
  const moved = (time) => (time >= from && time < from + 2 * DAY_MS ? time - from + to : time);
  return text
    .replace(/\b1\d{12}\b/g, (time) => moved(Number(time)))
    .replace(/\d{4}-\d\d-\d\d(?=T\d\d:)/g, (date) => new Date(moved(Date.parse(date))).toISOString().slice(0, 10));
}

export const withMarks = (installation, text) =>
  marks(installation).reduce((all, [mark, path]) => all.replaceAll(path, mark), moveTimes(text, TODAY, DAY_OF_RECORDS));
export const withPaths = (installation, text) =>
  marks(installation).reduce(
    (all, [mark, path]) => all.replaceAll(mark, path),
    moveTimes(text, DAY_OF_RECORDS, TODAY - DAY_MS),
  );

const sqlite = (installation, args, input) =>
  execFileSync('sqlite3', ['-init', '/dev/null', '-bail', databasePath(installation), ...args], {
    input,
    encoding: 'utf8',
    stdio: 'pipe',
  });

export function dumpDatabase(installation) {
  const header = ['auto_vacuum', 'application_id', 'user_version'].map(
    (name) => `PRAGMA ${name} = ${query(installation, `PRAGMA ${name}`)[0][name]};\n`,
  );
  return withMarks(installation, header.join('') + sqlite(installation, ['.dump']));
}

/** Each file and link in a folder, by its path. */
export function dumpFiles(folder) {
  const entries = readdirSync(folder, { recursive: true })
    .sort()
    .flatMap((name) => {
      const path = join(folder, name);
      const status = lstatSync(path);
      if (status.isDirectory() || name.startsWith('sandbox.db')) return [];
      if (status.isSymbolicLink()) return [[name, { link: readlinkSync(path) }]];
      return [[name, { mode: (status.mode & 0o777).toString(8), latin1: readFileSync(path, 'latin1') }]];
    });
  return Object.fromEntries(entries);
}

function restoreFiles(folder, files) {
  const maker = (file) =>
    file.link ? link(file.link) : withMode(parseInt(file.mode, 8), Buffer.from(file.latin1, 'latin1'));
  mkdirSync(folder, { mode: 0o700 });
  writeTree(folder, Object.fromEntries(Object.entries(files).map(([name, file]) => [name, maker(file)])));
}

export function restore(installation, { read }) {
  const { state, project, ledger } = JSON.parse(read('files.json'));
  restoreFiles(installation.stateDir, state);
  restoreFiles(projectOf(installation), project);
  if (ledger) restoreFiles(projectOf(installation, 'ledger'), ledger);
  sqlite(installation, [], withPaths(installation, read('database.sql')));
}
