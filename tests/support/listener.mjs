// A web server in the private engine's own network: something for sandboxes and pulls to reach.
import { execInContainer, removeContainer, startContainer } from './engine.mjs';
import { eventually } from './eventually.mjs';

export const GREETING = 'hello from the listener';

// As a registry it has one image, `empty`, and never answers for one named `stalled`.
const PROGRAM = `
  const digest = (bytes) => 'sha256:' + require('node:crypto').createHash('sha256').update(bytes).digest('hex');
  const blobs = new Map();
  const blob = (mediaType, bytes) => {
    blobs.set(digest(bytes), bytes);
    return { mediaType: 'application/vnd.docker.' + mediaType, size: bytes.length, digest: digest(bytes) };
  };
  const tar = Buffer.alloc(1024);
  const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
  const config = { os: 'linux', architecture, config: {}, rootfs: { type: 'layers', diff_ids: [digest(tar)] } };
  const manifest = {
    schemaVersion: 2,
    mediaType: 'application/vnd.docker.distribution.manifest.v2+json',
    config: blob('container.image.v1+json', Buffer.from(JSON.stringify(config))),
    layers: [blob('image.rootfs.diff.tar.gzip', zlib.gzipSync(tar))],
  };

  const server = http.createServer((request, response) => {
    if (request.url.includes('/stalled/')) return;
    if (request.url.startsWith('/v2/empty/')) {
      const body = blobs.get(path.basename(request.url)) ?? JSON.stringify(manifest);
      return response.writeHead(200, { 'Content-Type': manifest.mediaType, 'Content-Length': body.length }).end(body);
    }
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
