import { rmSync } from 'node:fs';
import { outputOf } from '../support/command-line.mjs';
import { emptyRepository } from '../support/histories.mjs';
import { git } from '../support/project.mjs';
import { withServer } from '../support/server.mjs';
import { spareOf } from '../support/spares.mjs';
import { pathOf, randomText } from './trees.mjs';

const COMMITS = 10_000;
const FILES = 1000;

/** Each commit adds a line to one file. It is packed, as a clone is. */
function longRepository(server) {
  const root = emptyRepository(server);
  const texts = Array.from({ length: FILES }, () => `${randomText(2000)}\n`);
  const commits = Array.from({ length: COMMITS }, (_, number) => {
    const text = (texts[number % FILES] += `${randomText(60)}\n`);
    const head = `commit refs/heads/main\ncommitter test <test@example.invalid> ${1e9 + number} +0000\ndata 6\nChange\n`;
    return `${head}M 100644 inline ${pathOf(number % FILES)}\ndata ${Buffer.byteLength(text)}\n${text}\n`;
  });
  git(root, ['fast-import', '--quiet'], commits.join(''));
  git(root, ['repack', '-adfq']);
  git(root, ['reset', '--quiet', '--hard']);
  return root;
}

const destroy = (experiment) => experiment.call('destroy_experiment');

export async function gitHistory({ compare }) {
  await withServer({}, async (cold) => {
    const project_path = longRepository(cold);
    const row = (name, server, history, tidy = destroy) => ({ name, run: () => server.createExperiment({ project_path, history }), tidy });
    const clone = cold.installation.folder();
    // A live sandbox keeps the project's files stored, so that only the history is new.
    const keeper = await cold.createExperiment({ project_path, history: false });
    await compare(
      '10,000 commits, for the first time',
      [
        { name: 'git clone --no-local', prepare: () => rmSync(clone, { recursive: true }), run: () => git(project_path, ['clone', '--no-local', '.', clone]) },
        row('create_experiment with history false', cold, false),
        { ...row('create_experiment', cold, true), prepare: () => outputOf(cold.installation, ['prune', '--older-than', '0', '--yes']) },
      ],
      0.05,
    );
    await destroy(keeper);
    const rowsOf = (server, tidy) => [row('create_experiment with history false', server, false, tidy), row('create_experiment', server, true, tidy)];
    await compare('10,000 commits, again, with no spare', rowsOf(cold), 0.1);

    const warm = await cold.startAnother({ env: { SANDBOX_MCP_WARM_SANDBOXES: '1' } });
    await destroy(await warm.createExperiment({ project_path }));
    let spares = 1;
    await spareOf(warm, spares);
    await compare('The same, with a spare', rowsOf(warm, (experiment) => destroy(experiment).then(() => spareOf(warm, ++spares))), 0.1);
  });
}
