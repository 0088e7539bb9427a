import { withServer } from '../support/server.mjs';
import { measure, summarise } from './measure.mjs';
import { makeTree } from './trees.mjs';

/** Times `run` again and again, for as long as `load` takes. */
async function during(load, run) {
  let isLoaded = true;
  const samples = [];
  const loading = load().finally(() => (isLoaded = false));
  const timing = async () => {
    while (isLoaded) samples.push((await measure([{ run }], 1, 0))[0].median);
  };
  await Promise.all([loading, timing()]);
  return summarise(samples);
}

/** What one sandbox's heavy work does to the commands of another. */
export const neighbours = ({ table }) =>
  withServer({ env: { SANDBOX_MCP_WARM_SANDBOXES: '0' } }, async (server) => {
    const project_path = makeTree(server.installation, 50_000);
    const [experiment, noisy] = [await server.createExperiment(), await server.createExperiment()];
    const run = () => experiment.output('true');
    const [quiet] = await measure([{ run }], 500, 500);
    const rows = [
      ['quiet', quiet],
      ['beside an import of 50,000 files', await during(() => server.createExperiment({ project_path }), run)],
      ['beside a flood of output', await during(() => noisy.run('yes', { timeout: 5 }), run)],
    ];
    table(
      ['A command', 'median ms', 'p99 ms', 'times slower'],
      rows.map(([name, { median, p99 }]) => [name, median, p99, median / quiet.median]),
    );
  });
