import { setTimeout as sleep } from 'node:timers/promises';

// Nearest rank, so every figure is a time that was measured.
const percentile = (sorted, percent) => sorted[Math.ceil((sorted.length * percent) / 100) - 1];

export function summarise(samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  return { median: percentile(sorted, 50), p99: percentile(sorted, 99) };
}

/**
 * Times each row's `run` once a round, and gives the rows back with `median` and `p99` in milliseconds. Rows take
 * turns call by call, so that a busy spell slows all alike, and the order reverses each round, so that none always
 * runs in another's wake. `run` gets what `prepare` gave, and `tidy` what `run` gave; neither is timed.
 */
export async function measure(rows, rounds, warmUpRounds, pauseMs = 0) {
  const timed = rows.map((row) => ({ row, samples: [] }));
  const order = [...timed];
  for (let round = -warmUpRounds; round < rounds; round++) {
    for (const { row, samples } of order) {
      const prepared = await row.prepare?.();
      if (pauseMs > 0) await sleep(pauseMs);
      const start = performance.now();
      const made = await row.run(prepared);
      if (round >= 0) samples.push(performance.now() - start);
      await row.tidy?.(made);
    }
    order.reverse();
  }
  return timed.map(({ row, samples }) => ({ ...row, ...summarise(samples) }));
}
