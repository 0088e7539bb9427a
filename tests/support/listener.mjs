// A web server in the private engine's own network: something for sandboxes and pulls to reach.
import { execInContainer, removeContainer, startContainer } from './engine.mjs';
import { eventually } from './eventually.mjs';

export const GREETING = 'hello from the listener';

// As a registry it has no images, and never answers for one named `stalled`.
const PROGRAM = `
  const server = http.createServer((request, response) => {
    if (request.url.includes('/stalled/')) return;
    response.statusCode = request.url.startsWith('/v2/') && request.url !== '/v2/' ? 404 : 200;
    response.end(${JSON.stringify(GREETING)});
  });
  server.listen(0, process.argv[1], () => fs.writeFileSync('/port', String(server.address().port)));
`;

/** Listens on `address` until the test `t` ends. Resolves to `address:port`. */
export async function listenerFor(t, address) {
  const id = await startContainer({
    Image: 'sandbox-test/node22',
    Entrypoint: ['node', '-e', PROGRAM, address],
    HostConfig: { NetworkMode: 'host' },
  });
  t.after(() => removeContainer(id));
  const port = await eventually(
    'the listener has a port',
    async () => (await execInContainer(id, ['cat', '/port'])).stdout,
  );
  return `${address}:${port}`;
}
