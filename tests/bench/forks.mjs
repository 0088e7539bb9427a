import { engineRequest, removeContainer } from '../support/engine.mjs';
import { makeProject, named } from '../support/project.mjs';
import { withServer } from '../support/server.mjs';
import { spareOf } from '../support/spares.mjs';
import { execute, startBare, upload } from './bare-container.mjs';
import { archiveOf } from './trees.mjs';

const IMAGE = 'sandbox-test/busybox';
const INSTALL =
  'mkdir /deps; cd /deps; head -c 104857600 /dev/urandom >all; for n in $(seq 0 999); do dd if=all of=$n bs=104858 skip=$n count=1 2>/dev/null; done; rm all';
const LARGE_INSTALL = 'mkdir /deps; cd /deps; seq 10000 | while read -r n; do echo $n >$n; done';
const OBJECTIVES = ['one', 'two', 'three'];

function commitRow(bare, model) {
  const startAndRun = async (image) => {
    const container = await startBare(image, model);
    await execute(container, ['sh', '-c', 'true']);
    return container;
  };
  return {
    name: 'Engine commit, and three starts and execs at once',
    run: async () => {
      const { Id } = await engineRequest('POST', `/commit?container=${bare}`, {});
      return { image: Id, containers: await Promise.all(OBJECTIVES.map(() => startAndRun(Id))) };
    },
    tidy: async ({ image, containers }) => {
      await Promise.all(containers.map(removeContainer));
      await engineRequest('DELETE', `/images/${image}`);
    },
  };
}

const forkRow = (name, parent, settle) => ({
  name,
  run: async () => {
    const made = await parent.fork(...OBJECTIVES);
    await Promise.all(made.map((fork) => fork.output('true')));
    return made;
  },
  tidy: async (made) => {
    for (const fork of made) await fork.call('destroy_experiment');
    await settle?.();
  },
});

const forksAfter = (title, command, compare, { takesSpares = true, share = 0.1 } = {}) =>
  withServer({}, (cold) =>
    withServer({ env: { SANDBOX_MCP_WARM_SANDBOXES: undefined } }, async (warm) => {
      const files = named(Array.from({ length: 100 }, (_, index) => `src/${index}`));
      const wishFor = (server) => ({ project_path: makeProject(server, files), setup_commands: [command] });
      const wish = wishFor(cold);
      const [coldParent, warmParent] = [await cold.createExperiment(wish), await warm.createExperiment(wishFor(warm))];
      let spares = 0;
      // The next spares are made in nobody's time.
      const awaitSpares = () => spareOf(warm, (spares += OBJECTIVES.length));
      await awaitSpares();
      const model = await coldParent.container();
      const bare = await startBare(IMAGE, model);
      try {
        await upload(bare, archiveOf(wish.project_path));
        await execute(bare, ['sh', '-c', command]);
        const rows = [
          commitRow(bare, model),
          forkRow('fork_experiment, and a command in each', warmParent, takesSpares ? awaitSpares : undefined),
          forkRow('the same with no spare', coldParent),
        ];
        await compare(title, rows, share);
      } finally {
        await removeContainer(bare);
      }
    }),
  );

export async function forks({ compare }) {
  await forksAfter('Three forks after a small edit', 'echo more >>src/0', compare);
  await forksAfter('Three forks with 100 MB in 1,000 files installed', INSTALL, compare);
  await forksAfter('Three forks with 10,000 files installed, which need a commit', LARGE_INSTALL, compare, { takesSpares: false, share: 0.025 });
}
