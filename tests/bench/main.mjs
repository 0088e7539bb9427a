// `./dev bench [ROUNDS]`. It reports times and judges none, since they depend on the machine.
import os from 'node:os';
import { engineRequest } from '../support/engine.mjs';
import { withServer } from '../support/server.mjs';
import { measure } from './measure.mjs';
import { shortCommand } from './short-command.mjs';

// Each gets a new server and `compare`, which it calls with a title and rows of `{ name, run }`.
const BENCHMARKS = [shortCommand];

const rounds = Number(process.argv[2] ?? 200);
if (!Number.isInteger(rounds) || rounds < 1) {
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

/** The first row is the one that the others are measured against. */
async function compare(title, rows) {
  const results = await measure(rows, rounds);
  const heading = `${title}, ${rounds} rounds`;
  const width = Math.max(heading.length, ...rows.map(({ name }) => name.length));
  const show = (name, ...cells) => console.log(name.padEnd(width) + cells.map((cell) => cell.padStart(14)).join(''));
  console.log();
  show(heading, 'median ms', 'p99 ms', 'times faster');
  for (const { name, median, p99 } of results) {
    show(name, median.toFixed(2), p99.toFixed(2), (results[0].median / median).toFixed(1));
  }
}

await showMachine();
for (const benchmark of BENCHMARKS) await withServer({}, (server) => benchmark(server, compare));
