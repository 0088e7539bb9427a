// The built program on a real terminal.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { eventually } from './eventually.mjs';
import { binary } from './paths.mjs';

export const CTRL_C = '\x03';
export const CTRL_D = '\x04';

const relay = fileURLToPath(new URL('on_pty.py', import.meta.url));

class Terminal {
  /** All that was written to the terminal, escape sequences included. */
  raw = '';
  #process;
  #status;
  #seen = 0;

  constructor(installation, args, { env, cwd = installation.home, columns = 120, rows = 24, program = binary } = {}) {
    this.#process = spawn('/usr/bin/python3', ['-I', '-S', relay, columns, rows, program, ...args], {
      env: installation.env({ TERM: 'xterm-256color', ...env }),
      cwd,
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    this.#process.stdout.setEncoding('utf8').on('data', (text) => (this.raw += text));
    // An order may come after the program has ended.
    this.#process.stdin.on('error', () => {});
    once(this.#process, 'close').then(([status]) => (this.#status = status));
  }

  /** Without escape sequences, and with plain line ends. */
  get text() {
    return stripVTControlCharacters(this.raw).replace(/\r+\n/g, '\n');
  }

  type(keys) {
    this.#order('type', keys);
  }

  resize(columns, rows) {
    this.#order('resize', columns, rows);
  }

  kill(signal) {
    this.#order('kill', signal);
  }

  /** As when the window is closed. */
  hangUp() {
    this.#process.stdin.end();
  }

  /** Resolves to the match once a string or a pattern shows in `text`, after what the last call found. */
  until(wanted) {
    const pattern = typeof wanted === 'string' ? new RegExp(wanted.replace(/[^\w\s]/g, '\\$&')) : wanted;
    return this.#eventually(`the terminal shows ${wanted}`, () => {
      const match = pattern.exec(this.text.slice(this.#seen));
      if (match) this.#seen += match.index + match[0].length;
      else if (this.#status !== undefined) throw new Error(`it ended with ${this.#status}, and never showed ${wanted}`);
      return match;
    });
  }

  /** Resolves to `{ status, text, raw }`. A signal gives 128 and its number, as in a shell. */
  async ended() {
    await this.#eventually('the program ends', () => this.#status !== undefined);
    return { status: this.#status, text: this.text, raw: this.raw };
  }

  #order(...order) {
    this.#process.stdin.write(`${JSON.stringify(order)}\n`);
  }

  #eventually(what, probe) {
    return eventually(what, probe).catch((error) => {
      this.hangUp();
      throw new Error(`${error.message}. The terminal shows:\n${this.text}`);
    });
  }
}

/** Starts it, and hangs up when the test `t` ends. Options: `env`, `cwd`, `columns`, `rows`, `program`. */
export function terminalFor(t, installation, args, options) {
  const terminal = new Terminal(installation, args, options);
  t.after(() => terminal.hangUp());
  return terminal;
}

/** Runs it to its end, with nothing typed. */
export const runOnTerminal = (installation, args, options) => new Terminal(installation, args, options).ended();
