import os from 'node:os';
import { measure } from './measure.mjs';

export const DEFAULT_ROUNDS = 200;
const WARM_UP_ROUNDS = 10;
// An agent thinks between its calls, and the machine's caches and cores go cold meanwhile.
const PAUSE_MS = 50;

export function showMachine(software) {
  const memory = `${Math.round(os.totalmem() / 2 ** 30)} GiB`;
  console.log(`Hardware  ${os.cpus()[0].model}, ${os.availableParallelism()} cores, ${memory}`);
  console.log(`Software  Linux ${os.release()}, ${software}, Node ${process.versions.node}`);
  console.log(`Load      ${os.loadavg()[0].toFixed(2)} in the minute before this run`);
}

/** Each row is a name and its numbers. */
export function table(headings, rows) {
  const lines = [headings, ...rows.map(([name, ...numbers]) => [name, ...numbers.map((number) => number.toFixed(2))])];
  const width = Math.max(...lines.map(([name]) => name.length));
  console.log();
  for (const [name, ...cells] of lines)
    console.log(name.padEnd(width) + cells.map((cell) => cell.padStart(14)).join(''));
}

/** The first row is the one that the others are measured against. Slow work takes a `share` of the rounds. */
export const comparing = (allRounds) => async (title, rows, share = 1) => {
  const rounds = Math.ceil(allRounds * share);
  const results = await measure(rows, rounds, Math.ceil(WARM_UP_ROUNDS * share), PAUSE_MS);
  table(
    [`${title}, ${rounds} rounds`, 'median ms', 'p99 ms', 'times faster'],
    results.map(({ name, median, p99 }) => [name, median, p99, results[0].median / median]),
  );
};
