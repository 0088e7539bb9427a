// Sandboxes with no engine, made by an ordinary user. A file must import scratch-machine.mjs before any other.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from './eventually.mjs';
import { Installation } from './installation.mjs';
import { repository } from './paths.mjs';
import { provide, scratch } from './scratch-machine.mjs';
import { startServer } from './server.mjs';

const ORDINARY_ID = 54321;
export const SYSTEM_PATH = '/usr/bin:/bin';

/** A folder for the PATH, with the applets that the contract's commands use. */
export function provideBusybox() {
  const busybox = execFileSync(join(repository, 'tests/support/packaged-program'), ['busybox', 'busybox-static'], { encoding: 'utf8' });
  const folder = provide(busybox.trim(), 'busybox/bin', 'busybox');
  for (const applet of ['wget', 'httpd', 'ps', 'nc']) symlinkSync('busybox', join(folder, applet));
  return folder;
}

/** For good, so call it once all that needs root has been read. */
export function becomeOrdinaryUser() {
  process.env.PATH = SYSTEM_PATH;
  process.chdir(scratch);
  if (process.getuid() !== 0) return;
  execFileSync('chown', ['-R', `${ORDINARY_ID}:${ORDINARY_ID}`, scratch]);
  process.setgroups([]);
  process.setgid(ORDINARY_ID);
  process.setuid(ORDINARY_ID);
}

/** Its servers are told of no engine, and use none. */
export class HostInstallation extends Installation {
  constructor(variables = {}) {
    super({ dockerHost: 'unix:///absent' });
    this.variables = variables;
  }

  env(overrides) {
    return super.env({ PATH: SYSTEM_PATH, SANDBOX_MCP_BACKEND: 'host', ...this.variables, ...overrides });
  }

  folderOf(id) {
    return join(this.stateDir, 'sandboxes', id);
  }

  containers() {
    const names = existsSync(this.folderOf('')) ? readdirSync(this.folderOf('')) : [];
    return Promise.resolve(names.filter((name) => name.startsWith('exp_')).map((Id) => ({ Id })));
  }

  networks() {
    return Promise.resolve([]);
  }

  volumes() {
    return Promise.resolve([]);
  }

  /** Resolves once its keeper has let go of the lock. */
  stop(id) {
    const script = 'flock -n "$0/lock" true || { printf ! 1<>"$0/stop"; flock "$0/lock" true; }';
    return eventually(`${id} has stopped`, () => execFileSync('sh', ['-c', script, this.folderOf(id)]));
  }

  async removeContainer(id) {
    await this.stop(id);
    execFileSync('chmod', ['-R', 'u+rwX', this.folderOf(id)]);
    rmSync(this.folderOf(id), { recursive: true, force: true });
  }

  async removeObjects() {
    for (const { Id } of await this.containers()) await this.removeContainer(Id);
  }
}

/** A server until the test `t` ends. `prepare(installation)` may fill the home, and give variables. */
export async function hostServerFor(t, { env, prepare, ...options } = {}) {
  const installation = new HostInstallation({ SANDBOX_MCP_DEFAULT_ENVIRONMENT: undefined });
  const server = await startServer({ installation, env: { ...prepare?.(installation), ...env }, ...options });
  t.after(() => server.close().finally(() => installation.remove()));
  return server;
}
