import { inspectContainer } from './engine.mjs';
import { eventually } from './eventually.mjs';

/** The ids that the server's spares have had, in the order in which they became ready. */
export const readySpares = ({ log }) =>
  [...log.matchAll(/"spare_ready","experiment_id":"(\w+)"/g)].map(([, experimentId]) => experimentId);

/** Resolves to what `docker inspect` shows of the server's first spare, or a later one, once it is ready. */
export async function spareOf(server, number = 1) {
  const id = await eventually(`spare ${number} is ready`, () => readySpares(server)[number - 1]);
  const containers = await server.installation.containers();
  return inspectContainer(containers.find(({ Labels }) => Labels['sandbox-mcp.id'] === id).Id);
}
