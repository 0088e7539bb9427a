// Commands and their output.
import { element, fill } from './dom.js';
import { eventsOf, shellQuote } from './server.js';
import { badge, problem, timeBetween } from './widgets.js';

/* eslint-disable no-control-regex -- terminal codes are made of them */
const TERMINAL_CODES = /\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|\(.)/g;
const UNFINISHED_CODE = /\x1b(\[[0-?]{0,32})?$|\r$/;
/* eslint-enable no-control-regex */

/** A progress line that was overwritten keeps a line of its own. */
const plainText = (text) => text.replace(TERMINAL_CODES, '').replace(/\r\n?/g, '\n');

/** Appends text in sheets of whole lines. The browser lays out only the full ones that are in sight. */
function sheetWriter(output) {
  const LINES_PER_SHEET = 200;
  let sheet;
  const lines = [];
  let count = 0;
  return (kind, text) => {
    const flush = () => {
      sheet ??= output.appendChild(element('div'));
      sheet.append(element(`span.${kind}`, lines.splice(0).join('')));
    };
    for (const line of text.match(/[^\n]+\n?|\n/g) ?? []) {
      lines.push(line);
      if (!line.endsWith('\n') || ++count % LINES_PER_SHEET !== 0) continue;
      flush();
      sheet.style.containIntrinsicHeight = `auto ${LINES_PER_SHEET}lh`;
      sheet.style.contentVisibility = 'auto';
      sheet = undefined;
    }
    if (lines.length > 0) flush();
  };
}

function commandBlock(command) {
  const outcome = element('span.outcome');
  const output = element('pre');
  const append = sheetWriter(output);
  const unfinished = { stdout: '', stderr: '' };
  return {
    node: element('div.command', element('header', element('code.grow', command), outcome), output),
    write(stream, chunk) {
      const text = unfinished[stream] + chunk;
      unfinished[stream] = UNFINISHED_CODE.exec(text)?.[0] ?? '';
      append(stream, plainText(text.slice(0, text.length - unfinished[stream].length)));
    },
    note: (text) => append('note', text),
    setOutcome: (...parts) => fill(outcome, parts),
  };
}

function exitBadge(status, code) {
  const hasExited = typeof code === 'number' && status !== 'timed_out';
  return hasExited ? badge(code === 0 ? 'ok' : 'failed', `exit ${code}`) : badge(status);
}

/** Keeps the end in sight as `node` grows, unless the reader has scrolled up. Call the result before each change. */
function followEnd(node) {
  let isScheduled = false;
  return () => {
    if (isScheduled) return;
    isScheduled = true;
    const wasAtEnd = node.scrollHeight - node.scrollTop - node.clientHeight < 40;
    requestAnimationFrame(() => {
      isScheduled = false;
      if (wasAtEnd) node.scrollTop = node.scrollHeight;
    });
  };
}

/** A run's output as it comes. `onProgress(name)` hears of every event but the output's. */
export function liveTerminal(runId, signal, onProgress = () => {}) {
  const waiting = element('p.note', 'Waiting for the first command…');
  const node = element('div.terminal', { role: 'log', tabIndex: 0 }, waiting);
  const beforeChange = followEnd(node);
  const commands = new Map();
  const write = (stream) => ({ index, chunk }) => commands.get(index).block.write(stream, chunk);

  const handlers = {
    command_started({ index, shell, argv, started_at }) {
      const block = commandBlock(shell || argv.map(shellQuote).join(' '));
      block.setOutcome(badge('running'));
      commands.set(index, { block, started_at });
      node.append(block.node);
    },
    command_stdout: write('stdout'),
    command_stderr: write('stderr'),
    command_finished({ index, status, exit_code, ended_at, stdout_truncated, stderr_truncated }) {
      const { block, started_at } = commands.get(index);
      if (stdout_truncated || stderr_truncated) block.note('The output went on, and the rest was not kept.');
      block.setOutcome(timeBetween(started_at, ended_at), exitBadge(status, exit_code));
    },
    run_failed: ({ error }) => node.append(problem(error)),
    error: ({ error }) => node.append(problem(error)),
  };

  async function follow() {
    for await (const [name, payload] of eventsOf(runId, signal)) {
      beforeChange();
      if (name !== 'run_started') waiting.remove();
      handlers[name]?.(payload);
      if (!('chunk' in payload)) onProgress(name);
    }
  }
  follow().catch((error) => node.append(problem(error.message)));
  return node;
}

/** A job, as a tool's result or an experiment's log has it. */
export function jobBlock({ command, status, exit_code, stdout, stderr }, duration) {
  const block = commandBlock(command);
  block.write('stdout', stdout ?? '');
  block.write('stderr', stderr ?? '');
  block.setOutcome(duration, exitBadge(status, exit_code));
  return block.node;
}
