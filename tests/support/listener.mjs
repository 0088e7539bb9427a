// A web server in the private engine's own network: something for sandboxes and pulls to reach.
import { execInContainer, removeContainer, startContainer } from './engine.mjs';
import { eventually } from './eventually.mjs';

export const GREETING = 'hello from the listener';

const LISTEN = `server.listen(0, process.argv[1], () => fs.writeFileSync('/port', String(server.address().port)));`;

// As a registry it has no image, and never answers for one named `stalled`.
const GREETER = `
  const server = http.createServer((request, response) => {
    if (request.url.includes('/stalled/')) return;
    response.statusCode = request.url.startsWith('/v2/') && request.url !== '/v2/' ? 404 : 200;
    response.end(${JSON.stringify(GREETING)});
  });
`;

const FORWARDER = `
  const server = net.createServer((peer) => stream.pipeline(peer, net.connect('/target'), peer, () => {}));
`;

async function serve(t, program, address, Binds = []) {
  const id = await startContainer({
    Image: 'sandbox-test/node22',
    Entrypoint: ['node', '-e', program + LISTEN, address],
    HostConfig: { NetworkMode: 'host', Binds },
  });
  t.after(() => removeContainer(id));
  const port = await eventually(
    'the listener has a port',
    async () => (await execInContainer(id, ['cat', '/port'])).stdout,
  );
  return `${address}:${port}`;
}

/** Listens on `address` until the test `t` ends. Resolves to `address:port`. */
export const listenerFor = (t, address) => serve(t, GREETER, address);

/** Gives one of the test's Unix sockets a port on the engine's loopback, where a registry needs no TLS. */
export const forwarderFor = (t, socket) => serve(t, FORWARDER, '127.0.0.1', [`${socket}:/target`]);
