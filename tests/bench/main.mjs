// `./dev bench [ROUNDS] [NAME...]`. It reports times and judges none, since they depend on the machine.
import os from 'node:os';
import { engineRequest } from '../support/engine.mjs';
import { download } from './download.mjs';
import { environment } from './environment.mjs';
import { changes, files } from './files.mjs';
import { forks } from './forks.mjs';
import { gitHistory } from './git-history.mjs';
import { growth, idle } from './growth.mjs';
import { bigCreation, creation, destruction } from './lifecycle.mjs';
import { measure } from './measure.mjs';
import { neighbours } from './neighbours.mjs';
import { pods } from './pods.mjs';
import { services } from './services.mjs';
import { shortCommand } from './short-command.mjs';
import { startUp } from './start-up.mjs';

// Each gets `compare` and `table`.
const BENCHMARKS = {
  command: shortCommand,
  files,
  changes,
  create: creation,
  'create-big': bigCreation,
  environment,
  history: gitHistory,
  destroy: destruction,
  start: startUp,
  forks,
  services,
  download,
  neighbours,
  growth,
  idle,
  pods,
};

const WARM_UP_ROUNDS = 10;
// The engine tidies up after it has answered, which would be charged to a quick call that follows.
const QUICK_TURN = 10;

const names = process.argv.slice(2);
const allRounds = /^[1-9]\d*$/.test(names[0]) ? Number(names.shift()) : 200;
if (!names.every((name) => Object.hasOwn(BENCHMARKS, name))) {
  console.error(`usage: ./dev bench [ROUNDS] [NAME...], where a NAME is one of: ${Object.keys(BENCHMARKS).join(' ')}`);
  process.exit(2);
}

async function showMachine() {
  const engine = await engineRequest('GET', '/info');
  const memory = `${Math.round(os.totalmem() / 2 ** 30)} GiB`;
  console.log(`Hardware  ${os.cpus()[0].model}, ${os.availableParallelism()} cores, ${memory}`);
  console.log(`Software  Linux ${os.release()}, Docker ${engine.ServerVersion}, Node ${process.versions.node}`);
  console.log(`Load      ${os.loadavg()[0].toFixed(2)} in the minute before this run`);
}

/** Each row is a name and its numbers. */
function table(headings, rows) {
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
async function compare(title, rows, share = 1) {
  const rounds = Math.ceil(allRounds * share);
  if (share === 1) await warmUp(rows);
  const results = await measure(rows, rounds, Math.ceil(WARM_UP_ROUNDS * share), share === 1 ? QUICK_TURN : 1);
  table(
    [`${title}, ${rounds} rounds`, 'median ms', 'p99 ms', 'times faster'],
    results.map(({ name, median, p99 }) => [name, median, p99, results[0].median / median]),
  );
}

await showMachine();
// `./dev bench` runs that one apart.
const usual = Object.keys(BENCHMARKS).filter((name) => name !== 'pods');
for (const name of names.length > 0 ? names : usual) await BENCHMARKS[name]({ compare, table });
