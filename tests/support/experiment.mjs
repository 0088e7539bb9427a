import assert from 'node:assert/strict';
import { execInContainer, inspectContainer } from './engine.mjs';
import { eventually } from './eventually.mjs';

/** A command that lasts until the test calls `open(name)`, so that no test depends on a duration. */
export const gate = (name = 'gate') => `until [ -e /tmp/${name} ]; do sleep 0.02; done`;

/** One experiment, as seen through one server and, to check on that server, through the engine. */
export class Experiment {
  #server;
  #containerId;

  constructor(server, created) {
    this.#server = server;
    this.created = created;
    this.id = created.experiment_id;
    this.uri = `sandbox://experiments/${this.id}`;
  }

  /** The same experiment through another server. */
  via(server) {
    return new Experiment(server, this.created);
  }

  /** Resolves to the forks, which must all come out READY. */
  async fork(...objectives) {
    const { experiments } = await this.call('fork_experiment', { objectives });
    assert.deepEqual(
      experiments.map(({ objective, status }) => [objective, status]),
      objectives.map((objective) => [objective, 'READY']),
    );
    return experiments.map((created) => new Experiment(this.#server, created));
  }

  /** Resolves to the new experiment, whose `created` has the steps. */
  async replay(args) {
    return new Experiment(this.#server, await this.call('replay_experiment', args));
  }

  call(tool, args, options) {
    return this.#server.call(tool, { experiment_id: this.id, ...args }, options);
  }

  /** For a server whose calls wait so briefly that a slow machine may outlast them. */
  callUntilServed(tool, args) {
    const unlessBusy = (error) => {
      if (error.code !== 'EXPERIMENT_BUSY') throw error;
    };
    return eventually(`${tool} is served`, () => this.call(tool, args).catch(unlessBusy));
  }

  refusal(tool, args, options) {
    return this.#server.refusal(tool, { experiment_id: this.id, ...args }, options);
  }

  run(command, args) {
    return this.call('execute_experiment', { command, ...args });
  }

  /** Runs a command that must succeed, and resolves to its stdout. */
  async output(command, args) {
    const job = await this.run(command, args);
    assert.equal(job.exit_code, 0, JSON.stringify(job));
    return job.stdout;
  }

  /** Resolves to the id of a background job. */
  async start(command, args) {
    return (await this.run(command, { background: true, ...args })).job_id;
  }

  async readFile(path) {
    return (await this.call('read_sandbox_file', { path })).result;
  }

  writeFile(path, content) {
    return this.call('write_sandbox_file', { path, content });
  }

  /** All in the workspace but its folders and its repository, sorted. */
  async files() {
    const listing = await this.output('find . -path ./.git -prune -o ! -type d -print');
    return listing
      .split('\n')
      .filter(Boolean)
      .map((path) => path.slice('./'.length))
      .sort();
  }

  /** The paths that `inspect_changes` lists. */
  async changedPaths() {
    const changes = await this.call('inspect_changes');
    return { created: changes.files_created, modified: changes.files_modified, deleted: changes.files_deleted };
  }

  /** Reads `logs`, `diff`, `patch`, `artifacts` or `network`. */
  resource(name) {
    return this.#server.read(`${this.uri}/${name}`);
  }

  async record() {
    return (await this.#server.read(this.uri)).experiment;
  }

  async status() {
    return (await this.record()).status;
  }

  /** Every state it has been in, oldest first. */
  async states() {
    return (await this.#server.read(this.uri)).state_history.map(({ to }) => to);
  }

  /** Remembered, so that the engine can still be asked once the server is dead. */
  async containerId() {
    this.#containerId ??= await eventually('there is a container', async () => (await this.record()).container_id);
    return this.#containerId;
  }

  /** What `docker inspect` shows, or null. */
  async container() {
    return inspectContainer(await this.containerId());
  }

  /** Runs a program as root past the server: it takes no job slot and leaves no record. */
  async execDirectly(...argv) {
    const { exitCode, stdout, stderr } = await execInContainer(await this.containerId(), argv);
    assert.equal(exitCode, 0, stdout + stderr);
    return stdout;
  }

  open(name = 'gate') {
    return this.execDirectly('touch', `/tmp/${name}`);
  }

  /** How many processes have exactly this command line. Needs an image with `ps`. */
  async countProcesses(commandLine) {
    const lines = (await this.execDirectly('ps', '-o', 'args')).split('\n');
    // Busybox puts `{name} ` in front where a process's name is not its program's.
    return lines.filter((line) => line.replace(/^\{.*?\} /, '').trim() === commandLine).length;
  }

  untilProcesses(commandLine, count) {
    return eventually(
      `${count} of \`${commandLine}\` run`,
      async () => (await this.countProcesses(commandLine)) === count,
    );
  }
}
