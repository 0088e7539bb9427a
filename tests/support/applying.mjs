// Applying and undoing as a person who says yes, through the command line.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runProgram } from './command-line.mjs';
import { makeProject } from './project.mjs';

/** Ten numbered lines, some of them replaced: `numbered({ 2: 'two' })`. */
export const numbered = (replaced = {}) =>
  Array.from({ length: 10 }, (_, index) => `${replaced[index + 1] ?? index + 1}\n`).join('');

/** An experiment, and the project on the host that it came from. */
export class Pair {
  static of(server, tree, args) {
    return Pair.from(server, makeProject(server, tree), args);
  }

  static async from(server, root, args) {
    const experiment = await server.createExperiment({ project_path: root, ...args });
    return Object.assign(new Pair(), { installation: server.installation, root, experiment });
  }

  /** Another experiment on the same project. */
  with = (experiment) => Object.assign(new Pair(), { installation: this.installation, root: this.root, experiment });
  fork = async () => this.with((await this.experiment.fork('a fork'))[0]);
  path = (name) => join(this.root, name);
  read = (name) => readFileSync(this.path(name), 'utf8');
  write = (name, content) => writeFileSync(this.path(name), content);
  inSandbox = (command) => this.experiment.output(command);
  sync = (args) => this.experiment.call('sync_project', args);
  apply = (...paths) => this.#outcome('apply', paths.length > 0 ? ['--', ...paths] : []);
  undo = () => this.#outcome('undo', []);
  hostState = async () => (await this.experiment.call('get_experiment')).host_working_tree;

  /** Returns `{ status, stdout, stderr }`. */
  attempt(verb, args = [], env = {}) {
    return runProgram(this.installation, [verb, this.experiment.id, '--yes', '--json', ...args], env);
  }

  #outcome(verb, args) {
    const { status, stdout, stderr } = this.attempt(verb, args);
    assert.ok(stdout, stderr);
    const outcome = JSON.parse(stdout);
    assert.equal(status, ['CONFLICT', 'INCOMPLETE'].includes(outcome.status) ? 1 : 0, stdout + stderr);
    return outcome;
  }
}

export const pathsOf = (list) => list.map(({ path }) => path);
