// Shows the Node walk to a person. `./dev demo` runs it.
import { setTimeout as sleep } from 'node:timers/promises';
import { dockerHost } from '../support/engine.mjs';
import { binary } from '../support/paths.mjs';
import { withServer } from '../support/server.mjs';
import { walkNodeUpgrade } from './node-walk.mjs';
import { TWO_CALLS, TWO_CALLS_ENV } from './two-calls.mjs';

const { isTTY } = process.stdout;
const READING_PAUSE_MS = isTTY ? 600 : 0;

const style = (code) => (text) => (isTTY && !process.env.NO_COLOR ? `\x1b[${code}m${text}\x1b[0m` : text);
const [bold, dim, red, green, cyan] = [1, 2, 31, 32, 36].map(style);

function highlight(line) {
  if (/^(\+\+\+|---|@@|diff |index )/.test(line)) return dim(line);
  if (/^(-|✗|npm error)/.test(line)) return red(line);
  return line.startsWith('+') || line.endsWith(' 0 failed') ? green(line) : line;
}

async function showStep({ number, title, tool, lines, milliseconds }) {
  const call = tool ? `  ${cyan(tool)} ${dim(`${Math.round(milliseconds)} ms`)}` : '';
  console.log(`\n${bold(`${String(number).padStart(2)}. ${title}`)}${call}`);
  for (const line of lines) console.log(`    ${highlight(line)}`.trimEnd());
  await sleep(READING_PAUSE_MS);
}

function showReport(report) {
  const { changes, test_summary: tests } = report;
  const rows = {
    Objective: report.objective,
    Image: report.base_image,
    Network: report.network_mode,
    Commands: `${report.commands_run} run, ${report.failed_commands} failed`,
    Tests: `${tests.passed} of ${tests.total} pass`,
    Changes: `${changes.files_changed} files, +${changes.insertions} -${changes.deletions}`,
    Artifacts: report.artifacts,
    Sandbox: report.sandbox,
    'Host tree': green(report.host_working_tree),
  };
  console.log(`\n${bold('Report')}`);
  for (const [name, value] of Object.entries(rows)) console.log(`    ${name.padEnd(11)}${value}`);
}

const shellWord = (word) => (/^[\w./:=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function showHowToConnect() {
  console.log(process.argv.includes('--private-engine')
    ? '\nNo engine of yours answered, so this ran on a private one. Start Docker, and check that you may use it.'
    : `\nThe images sandbox-test/node20 and node22 stay in your engine at ${dockerHost()}.`);
  console.log(`\n${bold('To connect Claude Code:')}\n    claude mcp add sandbox -- ${shellWord(binary)}`);
}

console.log(`\n${bold('Does examples/node-upgrade pass its tests, and would it on Node 22?')}`);
console.log('An MCP client finds out, and fixes it, with the calls that an agent would make.');
showReport(await withServer({ env: TWO_CALLS_ENV }, (server) => walkNodeUpgrade(server, showStep, TWO_CALLS)));
showHowToConnect();
