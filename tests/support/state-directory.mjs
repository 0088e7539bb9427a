// What a server has left on disk, read without the server.
import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const databasePath = ({ stateDir }) => join(stateDir, 'sandbox.db');

/** The rows of a statement, as objects. */
export function query(installation, sql) {
  const args = ['-init', '/dev/null', '-json', '-cmd', '.timeout 10000', databasePath(installation), sql];
  return JSON.parse(execFileSync('sqlite3', args, { encoding: 'utf8', stdio: 'pipe' }) || '[]');
}

export const stateEntries = ({ stateDir }) =>
  readdirSync(stateDir, { recursive: true }).map((name) => join(stateDir, name));

/** The files that hold this text anywhere, the database's free pages and its log included. */
export const stateFilesHolding = (installation, text) =>
  stateEntries(installation).filter((path) => lstatSync(path).isFile() && readFileSync(path).includes(text));
