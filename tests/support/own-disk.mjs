// A file system that only one server sees, so that a test can fill it and leave the machine's alone.
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { binary } from './paths.mjs';
import { LEGACY, serverFor } from './server.mjs';

const MOUNT_AND_RUN = 'mount -t tmpfs -o "$1" tmpfs "$2"; echo $$ >"$3"; shift 3; exec "$@"';

/**
 * A server with its state directory on a tmpfs of `size` bytes, which records every access time.
 * Resolves to `{ server, folder, reach }`: the server knows the disk as `folder`, and the test as `reach`.
 */
export async function serverOnOwnDisk(t, size, env) {
  const server = await serverFor(t, { revision: LEGACY });
  await server.stop();

  const { installation } = server;
  const [uid, gid] = [process.getuid(), process.getgid()];
  const [folder, pidFile] = ['disk', 'pid'].map((name) => join(installation.root, name));
  mkdirSync(folder);
  const variables = installation.env({ ...env, SANDBOX_MCP_STATE_DIR: join(folder, 'state') });
  const [command, ...args] = [
    ...(uid === 0 ? [] : ['sudo']),
    ...['unshare', '--mount', 'sh', '-ec', MOUNT_AND_RUN, 'sh'],
    ...[`size=${size},strictatime,uid=${uid},gid=${gid}`, folder, pidFile],
    ...['setpriv', `--reuid=${uid}`, `--regid=${gid}`, '--clear-groups'],
    ...['env', '-i', ...Object.entries(variables).map((pair) => pair.join('=')), binary],
  ];
  const transport = new StdioClientTransport({ command, args, cwd: installation.home, stderr: 'pipe' });
  transport.stderr.setEncoding('utf8').on('data', (text) => (server.log += text));
  await server.client.connect(transport);
  return { server, folder, reach: `/proc/${Number(readFileSync(pidFile, 'utf8'))}/root${folder}` };
}
