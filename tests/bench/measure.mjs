// Nearest rank, so every figure is a time that was measured.
const percentile = (sorted, percent) => sorted[Math.ceil((sorted.length * percent) / 100) - 1];

/**
 * Times each row's `run` once a round, and gives the rows back with `median` and `p99` in
 * milliseconds. Rows take turns, so that a busy spell slows all alike, and the order reverses every
 * round, so that none always runs in another's wake. `tidy` gets what `run` gave, and is not timed.
 */
export async function measure(rows, rounds, warmUpRounds) {
  const timed = rows.map((row) => ({ row, samples: [] }));
  for (let round = -warmUpRounds; round < rounds; round++) {
    for (const { row, samples } of round % 2 === 0 ? timed : timed.toReversed()) {
      const start = performance.now();
      const made = await row.run();
      if (round >= 0) samples.push(performance.now() - start);
      await row.tidy?.(made);
    }
  }
  return timed.map(({ row, samples }) => {
    samples.sort((a, b) => a - b);
    return { ...row, median: percentile(samples, 50), p99: percentile(samples, 99) };
  });
}
