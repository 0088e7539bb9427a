import { engineRequest, removeContainer, startContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { makeProject } from '../support/project.mjs';
import { withServer } from '../support/server.mjs';
import { execute, startBare } from './bare-container.mjs';

const IMAGE = 'sandbox-test/postgres';
const QUERIES = 20_000;
const PUBLISHED = 5433;

/** One client, which waits for each answer. */
const pgbench = (host, port = 5432) => `echo 'SELECT 1' | pgbench -h ${host} -p ${port} -U postgres -n -t ${QUERIES} -f - postgres >/dev/null`;

export async function services({ compare }) {
  await withServer({}, async (server) => {
    const compose = `services: {db: {image: ${IMAGE}, environment: [POSTGRES_HOST_AUTH_METHOD=trust], ports: ["${PUBLISHED}:5432"]}}`;
    const project_path = makeProject(server, { 'compose.yaml': compose });
    const experiment = await server.createExperiment({ project_path, base_image: IMAGE, services: [{ name: 'db' }] });
    const config = await experiment.container();
    const { Memory, NanoCpus } = config.HostConfig;
    const network = (await engineRequest('POST', '/networks/create', { Name: experiment.id, Internal: true })).Id;
    const database = await startContainer({ Image: IMAGE, Env: ['POSTGRES_HOST_AUTH_METHOD=trust'], HostConfig: { NetworkMode: network, Memory, NanoCpus } });
    const client = await startBare(IMAGE, config, network);
    try {
      const { IPAddress } = Object.values((await engineRequest('GET', `/containers/${database}/json`)).NetworkSettings.Networks)[0];
      await eventually('the plain database is ready', () => execute(client, ['pg_isready', '-h', IPAddress]).catch(() => false));
      const rows = [
        { name: 'two plain containers on a bridge', run: () => execute(client, ['sh', '-c', pgbench(IPAddress)]) },
        { name: 'the sandbox and a service', run: () => experiment.output(pgbench('db')) },
        { name: 'the same, on a port that is published as another', run: () => experiment.output(pgbench('localhost', PUBLISHED)) },
      ];
      await compare(`${QUERIES} queries`, rows, 0.05);
    } finally {
      for (const container of [client, database]) await removeContainer(container);
      await engineRequest('DELETE', `/networks/${network}`);
    }
  });
}
