import assert from 'node:assert/strict';
import { engineRequest, execInContainer, removeContainer } from '../support/engine.mjs';
import { makeProject, named } from '../support/project.mjs';
import { withServer } from '../support/server.mjs';
import { startBare } from './bare-container.mjs';

const INSTALL =
  'mkdir /deps; cd /deps; head -c 104857600 /dev/urandom >all; for n in $(seq 0 999); do dd if=all of=$n bs=104858 skip=$n count=1 2>/dev/null; done; rm all';
const OBJECTIVES = ['one', 'two', 'three'];

/** Three copies of a sandbox with 100 MB installed, in 1,000 files. */
export const forks = ({ compare }) =>
  withServer({}, async (server) => {
    const project_path = makeProject(server, named(Array.from({ length: 100 }, (_, index) => `src/${index}`)));
    const parent = await server.createExperiment({ project_path, setup_commands: [INSTALL] });
    const model = await parent.container();
    const bare = await startBare('sandbox-test/busybox', model);
    try {
      assert.equal((await execInContainer(bare, ['sh', '-c', INSTALL])).exitCode, 0);
      const rows = [
        {
          name: 'Engine commit, and three starts at once',
          run: async () => {
            const { Id } = await engineRequest('POST', `/commit?container=${bare}`, {});
            return { image: Id, containers: await Promise.all(OBJECTIVES.map(() => startBare(Id, model))) };
          },
          tidy: async ({ image, containers }) => {
            await Promise.all(containers.map(removeContainer));
            await engineRequest('DELETE', `/images/${image}`);
          },
        },
        {
          name: 'fork_experiment',
          run: () => parent.fork(...OBJECTIVES),
          tidy: async (made) => {
            for (const fork of made) await fork.call('destroy_experiment');
          },
        },
      ];
      await compare('three forks with 100 MB installed', rows, 0.05);
    } finally {
      await removeContainer(bare);
    }
  });
