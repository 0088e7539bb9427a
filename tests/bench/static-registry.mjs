import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const PROGRAM = `
const [, folder, port] = process.argv;
const server = http.createServer((request, response) =>
  fs.readFile(folder + request.url, (error, bytes) => response.writeHead(error ? 404 : 200).end(bytes)));
server.listen(port, '127.0.0.1', () => console.log(server.address().port));`;

/** Serves a new folder on the loopback. `containerOn` describes a container that does the same on its own. */
export async function serveFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'sandbox-mcp-registry-'));
  const child = spawn(process.execPath, ['-e', PROGRAM, folder, '0'], { stdio: ['ignore', 'pipe', 'inherit'] });
  const port = Number((await once(child.stdout, 'data'))[0]);
  return {
    folder,
    port,
    containerOn: (Image) => ({
      Image,
      Cmd: ['node', '-e', PROGRAM, '/registry', String(port)],
      HostConfig: { NetworkMode: 'none', Binds: [`${folder}:/registry:ro`] },
    }),
    close() {
      child.kill();
      rmSync(folder, { recursive: true });
    },
  };
}
