import { randomBytes } from 'node:crypto';
import { engineRequest, removeContainer } from '../support/engine.mjs';
import { makeProject, named, writeTree } from '../support/project.mjs';
import { withServer } from '../support/server.mjs';
import { execute, startBare, upload } from './bare-container.mjs';
import { archiveOf } from './trees.mjs';

const IMAGE = 'sandbox-test/busybox';
const INSTALL =
  'mkdir /deps; cd /deps; head -c 104857600 /dev/urandom >all; for n in $(seq 0 999); do dd if=all of=$n bs=104858 skip=$n count=1 2>/dev/null; done; rm all';
const OBJECTIVES = ['one', 'two', 'three'];

function rowsFor(parent, bare, model, guest) {
  const startAndRun = async (image, archive) => {
    const container = await startBare(image, model);
    if (archive) await upload(container, archive);
    await execute(container, ['sh', '-c', 'true']);
    return container;
  };
  const byCommit = (name, archive) => ({
    name,
    run: async () => {
      const { Id } = await engineRequest('POST', `/commit?container=${bare}`, {});
      return { image: Id, containers: await Promise.all(OBJECTIVES.map(() => startAndRun(Id, archive))) };
    },
    tidy: async ({ image, containers }) => {
      await Promise.all(containers.map(removeContainer));
      await engineRequest('DELETE', `/images/${image}`);
    },
  });
  return [
    byCommit('Engine commit, and three starts and execs at once'),
    {
      name: 'fork_experiment, and a command in each',
      run: async () => {
        const made = await parent.fork(...OBJECTIVES);
        await Promise.all(made.map((fork) => fork.output('true')));
        return made;
      },
      tidy: async (made) => {
        for (const fork of made) await fork.call('destroy_experiment');
      },
    },
    byCommit('the baseline, with an upload of the guest to each', guest),
    {
      name: 'floor: the three starts and execs alone',
      run: () => Promise.all(OBJECTIVES.map(() => startAndRun(IMAGE))),
      tidy: (containers) => Promise.all(containers.map(removeContainer)),
    },
  ];
}

const forksAfter = (title, command, compare) =>
  withServer({}, async (server) => {
    const project_path = makeProject(server, named(Array.from({ length: 100 }, (_, index) => `src/${index}`)));
    const parent = await server.createExperiment({ project_path, setup_commands: [command] });
    const model = await parent.container();
    const guest = archiveOf(writeTree(server.installation.folder(), { guest: randomBytes(Number(await parent.output('wc -c </.sandbox-mcp/guest'))) }));
    const bare = await startBare(IMAGE, model);
    try {
      await upload(bare, archiveOf(project_path));
      await execute(bare, ['sh', '-c', command]);
      await compare(title, rowsFor(parent, bare, model, guest), 0.1);
    } finally {
      await removeContainer(bare);
    }
  });

export async function forks({ compare }) {
  await forksAfter('Three forks after a small edit', 'echo more >>src/0', compare);
  await forksAfter('Three forks with 100 MB in 1,000 files installed', INSTALL, compare);
}
