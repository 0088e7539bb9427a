// `./dev bench [ROUNDS]`. It reports times and judges none, since they depend on the machine.
import os from 'node:os';
import { engineRequest } from '../support/engine.mjs';
import { download } from './download.mjs';
import { forks } from './forks.mjs';
import { measure } from './measure.mjs';
import { pods } from './pods.mjs';
import { shortCommand } from './short-command.mjs';

// Each calls `compare` with a title and rows of `{ name, run, tidy }`.
const BENCHMARKS = [shortCommand, forks, download, pods];

const WARM_UP_ROUNDS = 10;

const allRounds = Number(process.argv[2] ?? 200);
if (!Number.isInteger(allRounds) || allRounds < 1) {
  console.error('usage: ./dev bench [ROUNDS], where ROUNDS is a positive whole number');
  process.exit(2);
}

async function showMachine() {
  const engine = await engineRequest('GET', '/info');
  const memory = `${Math.round(os.totalmem() / 2 ** 30)} GiB`;
  console.log(`Hardware  ${os.cpus()[0].model}, ${os.availableParallelism()} cores, ${memory}`);
  console.log(`Software  Linux ${os.release()}, Docker ${engine.ServerVersion}, Node ${process.versions.node}`);
  console.log(`Load      ${os.loadavg()[0].toFixed(2)} in the minute before this run`);
}

/** The first row is the one that the others are measured against. Slow work takes a `share` of the rounds. */
async function compare(title, rows, share = 1) {
  const rounds = Math.ceil(allRounds * share);
  const results = await measure(rows, rounds, Math.ceil(WARM_UP_ROUNDS * share));
  const heading = `${title}, ${rounds} rounds`;
  const width = Math.max(heading.length, ...rows.map(({ name }) => name.length));
  const show = (name, ...cells) => console.log(name.padEnd(width) + cells.map((cell) => cell.padStart(14)).join(''));
  console.log();
  show(heading, 'median ms', 'p99 ms', 'times faster');
  for (const { name, median, p99 } of results) {
    show(name, median.toFixed(2), p99.toFixed(2), (results[0].median / median).toFixed(2));
  }
}

await showMachine();
for (const benchmark of BENCHMARKS) await benchmark(compare);
