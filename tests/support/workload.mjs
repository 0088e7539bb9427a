// Mixed work for servers that share a state directory, with a ledger of all that they acknowledged.
import assert from 'node:assert/strict';
import { Experiment } from './experiment.mjs';
import { ToolError } from './server.mjs';

const FEWEST_LIVE = 2;
const MOST_LIVE = 5;

export const OPERATIONS = ['create', 'execute', 'background', 'write', 'inspect', 'collect', 'destroy'];

export class Workload {
  acknowledged = { create: [], execute: [], background: [], write: [], inspect: [], collect: [], destroy: [] };
  interrupted = [];
  /** How long each operation last took. */
  lastMs = {};
  #live = new Map();
  #doomed = new Set();
  #project;
  #serial = 0;

  constructor(project) {
    this.#project = project;
  }

  /** The operation to do in place of `wanted`, so that experiments neither run out nor pile up. */
  feasible(wanted) {
    if (this.#live.size === 0 || (wanted === 'destroy' && this.#live.size <= FEWEST_LIVE)) return 'create';
    return wanted === 'create' && this.#live.size >= MOST_LIVE ? 'destroy' : wanted;
  }

  /** Resolves to whether it was acknowledged. Only a clash with another server's work may be refused. */
  async perform(operation, server, random) {
    const created = operation === 'create' ? undefined : random.pick([...this.#live.values()]);
    const experiment = created && new Experiment(server, created);
    const start = performance.now();
    try {
      const entry = await this[operation](experiment ?? server, `item-${++this.#serial}`, random);
      this.acknowledged[operation].push({ experiment_id: experiment?.id, ...entry });
      this.lastMs[operation] = performance.now() - start;
      return true;
    } catch (error) {
      const isClash = error.code === 'EXPERIMENT_BUSY' ||
        (this.#doomed.has(experiment?.id) && /^(EXPERIMENT_DESTROYED|SANDBOX_BACKEND_ERROR)$/.test(error.code));
      if (error instanceof ToolError && isClash) return false;
      throw error;
    }
  }

  async create(server, name, random) {
    const { created } = await server.createExperiment({
      project_path: this.#project,
      network_mode: random.pick(['none', 'none', 'restricted']),
      // Variables are kept in a volume.
      environment_allowlist: random.pick([[], [`NAME=${name}`]]),
      setup_commands: random.pick([[], ['echo set up']]),
    });
    this.#live.set(created.experiment_id, created);
    return { experiment_id: created.experiment_id };
  }

  async execute(experiment, name) {
    const { job_id, status, exit_code, stdout, error } = await experiment.run(`echo ${name} | tee ${name}`);
    if (!this.#doomed.has(experiment.id)) assert.equal(stdout, `${name}\n`, error);
    return { job_id, status, exit_code, stdout, name };
  }

  async background(experiment, name) {
    return { job_id: await experiment.start(`seq 20000; sleep 0.1; echo once >>${name}`), name };
  }

  async write(experiment, name) {
    await experiment.writeFile(name, `${name}\n`);
    return { name };
  }

  async inspect(experiment) {
    await experiment.call('inspect_changes', { include_diff: true });
  }

  async collect(experiment) {
    const { artifacts } = await experiment.call('collect_artifacts', { patterns: ['large.bin'] });
    return { sha256: artifacts[0].sha256 };
  }

  async destroy(experiment) {
    this.#doomed.add(experiment.id);
    this.#live.delete(experiment.id);
    await experiment.call('destroy_experiment');
  }
}
