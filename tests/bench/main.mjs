// `./dev bench [ROUNDS] [NAME...]`. It reports times and judges none, since they depend on the machine.
import { engineRequest } from '../support/engine.mjs';
import { download } from './download.mjs';
import { environment, secondSandbox } from './environment.mjs';
import { bigChanges, changes, files } from './files.mjs';
import { firstResult } from './first-result.mjs';
import { forks } from './forks.mjs';
import { gitHistory } from './git-history.mjs';
import { growth, idle } from './growth.mjs';
import { bigCreation, creation, destruction } from './lifecycle.mjs';
import { neighbours } from './neighbours.mjs';
import { pods } from './pods.mjs';
import { comparing, DEFAULT_ROUNDS, showMachine, table } from './report.mjs';
import { services } from './services.mjs';
import { shortCommand } from './short-command.mjs';
import { startUp } from './start-up.mjs';

// Each gets `compare` and `table`.
const BENCHMARKS = {
  result: firstResult,
  command: shortCommand,
  files,
  changes,
  'changes-big': bigChanges,
  create: creation,
  'create-big': bigCreation,
  environment,
  second: secondSandbox,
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

const names = process.argv.slice(2);
const allRounds = /^[1-9]\d*$/.test(names[0]) ? Number(names.shift()) : DEFAULT_ROUNDS;
if (!names.every((name) => Object.hasOwn(BENCHMARKS, name))) {
  console.error(`usage: ./dev bench [ROUNDS] [NAME...], where a NAME is one of: host ${Object.keys(BENCHMARKS).join(' ')}`);
  process.exit(2);
}

showMachine(`Docker ${(await engineRequest('GET', '/info')).ServerVersion}`);
// `./dev bench` runs that one apart.
const usual = Object.keys(BENCHMARKS).filter((name) => name !== 'pods');
for (const name of names.length > 0 ? names : usual) await BENCHMARKS[name]({ compare: comparing(allRounds), table });
