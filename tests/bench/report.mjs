import os from 'node:os';
import { measure } from './measure.mjs';

export const DEFAULT_ROUNDS = 200;
const WARM_UP_ROUNDS = 10;
// The engine tidies up after it has answered, which would be charged to a quick call that follows.
const QUICK_TURN = 10;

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

/** Node compiles the client's code only after some hundred calls, which would show in those of a millisecond. */
async function warmUp(rows) {
  for (const { run } of rows) {
    for (const end = performance.now() + 2000; performance.now() < end;) await run();
  }
}

/** The first row is the one that the others are measured against. Slow work takes a `share` of the rounds. */
export const comparing = (allRounds) => async (title, rows, share = 1) => {
  const rounds = Math.ceil(allRounds * share);
  if (share === 1) await warmUp(rows);
  const results = await measure(rows, rounds, Math.ceil(WARM_UP_ROUNDS * share), share === 1 ? QUICK_TURN : 1);
  table(
    [`${title}, ${rounds} rounds`, 'median ms', 'p99 ms', 'times faster'],
    results.map(({ name, median, p99 }) => [name, median, p99, results[0].median / median]),
  );
};
