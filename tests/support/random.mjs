import { createHash } from 'node:crypto';

/** Fixed, so that a run can be repeated. SANDBOX_TEST_SEED picks another. */
const SEED = process.env.SANDBOX_TEST_SEED || '1';

/** For a test's name, so that a failure says how to repeat it. */
export const WITH_SEED = `(SANDBOX_TEST_SEED=${SEED})`;

/** Choices that follow from the seed and `label` alone. */
export class Random {
  #label;
  #draws = 0;

  constructor(label) {
    this.#label = label;
  }

  bytes(count) {
    return createHash('shake256', { outputLength: count }).update(`${SEED} ${this.#label} ${this.#draws++}`).digest();
  }

  /** At least 0, and below 1. */
  fraction() {
    return this.bytes(4).readUInt32BE() / 2 ** 32;
  }

  between(lowest, highest) {
    return lowest + Math.floor(this.fraction() * (highest - lowest + 1));
  }

  chance(probability) {
    return this.fraction() < probability;
  }

  pick(items) {
    return items[this.between(0, items.length - 1)];
  }

  several(lowest, highest, make) {
    return Array.from({ length: this.between(lowest, highest) }, make);
  }
}
