// A file system that only one server sees, so that a test can fill it and leave the machine's alone.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { binary } from './paths.mjs';
import { LEGACY, serverFor } from './server.mjs';

const MOUNT_AND_RUN = 'mount -t tmpfs -o "$1" tmpfs "$2"; echo $$ >"$3"; shift 3; exec "$@"';

/**
 * A server with its state directory on a tmpfs of `size` bytes, which records every access time.
 * Resolves to `{ server, folder, reach, run }`: the server knows the disk as `folder`, and the test as `reach`.
 * `run(args)` runs a subcommand on that state directory, and returns `{ status, stdout, stderr }`.
 */
export async function serverOnOwnDisk(t, size, env) {
  const server = await serverFor(t, { revision: LEGACY });
  await server.stop();

  const { installation } = server;
  const [uid, gid] = [process.getuid(), process.getgid()];
  const [folder, pidFile] = ['disk', 'pid'].map((name) => join(installation.root, name));
  mkdirSync(folder);
  const variables = installation.env({ ...env, SANDBOX_MCP_STATE_DIR: join(folder, 'state') });
  const asRoot = uid === 0 ? [] : ['sudo'];
  const program = [
    ...['setpriv', `--reuid=${uid}`, `--regid=${gid}`, '--clear-groups'],
    ...['env', '-i', ...Object.entries(variables).map((pair) => pair.join('=')), binary],
  ];
  const [command, ...args] = [
    ...asRoot,
    ...['unshare', '--mount', 'sh', '-ec', MOUNT_AND_RUN, 'sh'],
    ...[`size=${size},strictatime,uid=${uid},gid=${gid}`, folder, pidFile],
    ...program,
  ];
  const transport = new StdioClientTransport({ command, args, cwd: installation.home, stderr: 'pipe' });
  transport.stderr.setEncoding('utf8').on('data', (text) => (server.log += text));
  await server.client.connect(transport);
  const pid = Number(readFileSync(pidFile, 'utf8'));
  const run = (words) => {
    const [first, ...rest] = [...asRoot, 'nsenter', '--mount', `--target=${pid}`, ...program, ...words];
    return spawnSync(first, rest, { input: '', encoding: 'utf8' });
  };
  return { server, folder, reach: `/proc/${pid}/root${folder}`, run };
}
