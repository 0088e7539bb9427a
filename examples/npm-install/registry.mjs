// An npm registry on the loopback with one package, that in package/. Usage: node registry.mjs [PORT]
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';

const folder = new URL('.', import.meta.url);
const manifest = JSON.parse(readFileSync(new URL('package/package.json', folder), 'utf8'));
const tarball = execFileSync('tar', ['-cz', 'package'], { cwd: folder });
const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
const { name, version } = manifest;

const server = createServer(({ url, headers }, response) => {
  const dist = { tarball: `http://${headers.host}/${name}.tgz`, integrity };
  const versions = { [version]: { ...manifest, dist } };
  if (url === `/${name}`) response.end(JSON.stringify({ name, 'dist-tags': { latest: version }, versions }));
  else if (url === `/${name}.tgz`) response.end(tarball);
  else response.writeHead(404).end();
});
server.listen(Number(process.argv[2] ?? 4873), '127.0.0.1', () => console.log(`127.0.0.1:${server.address().port}`));
