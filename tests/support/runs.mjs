// The run tools, for any server that has `call` and `read`.
import assert from 'node:assert/strict';
import { eventually, PATIENCE_MS } from './eventually.mjs';

const asCommand = (command) => (typeof command === 'string' ? { shell: command } : command);

let sandboxes = 0;

/** The sandbox that one identifier names. A command is shell text or an object. */
export class NamedSandbox {
  constructor(server, identifier = `box-${process.pid}-${++sandboxes}`) {
    this.server = server;
    this.identifier = identifier;
  }

  /** Resolves to the tool's result. */
  submit(commands, options = {}, callOptions = {}) {
    const args = { identifier: this.identifier, commands: [commands].flat().map(asCommand), options };
    return this.server.call('run_sandbox', args, callOptions);
  }

  /** Resolves to the ended run. */
  async run(commands, options = {}) {
    const result = await this.submit(commands, { await_completion: true, await_timeout_ms: PATIENCE_MS, ...options });
    return result.final ?? this.untilEnded(result);
  }

  /** Resolves to the output of a command that must succeed. */
  async output(command, options) {
    const run = await this.run(command, options);
    assert.equal(run.state, 'completed', JSON.stringify(run));
    return run.commands[0].stdout ?? '';
  }

  status({ run_id }) {
    return this.server.read(`sandbox://runs/${run_id}`);
  }

  until(submitted, what, holds) {
    return eventually(`the run ${what}`, async () => {
      const run = await this.status(submitted);
      return holds(run) && run;
    });
  }

  untilEnded(submitted) {
    return this.until(submitted, 'has ended', ({ state }) => state === 'completed' || state === 'failed');
  }

  /** Starts a run that goes on until `release(name)`, and resolves once its command is running. */
  async hold(name, options) {
    const script = `echo $$ > /tmp/${name}.pid; echo held; until [ -e /tmp/${name} ]; do sleep 0.02; done`;
    const submitted = await this.submit(script, options);
    await this.until(submitted, 'is held', ({ commands }) => commands[0].stdout);
    return submitted;
  }

  release(name, options) {
    return this.output(`touch /tmp/${name}`, options);
  }

  /** Whether the process whose id a command wrote to `/tmp/NAME.pid` lives. */
  async isAlive(name) {
    return (await this.output(`pid=$(cat /tmp/${name}.pid) && { ls -d /proc/$pid || true; }`)) !== '';
  }

  delete() {
    return this.server.call('delete_sandbox', { identifier: this.identifier });
  }

  restart(options) {
    return this.server.call('restart_sandbox', { identifier: this.identifier, options });
  }
}
