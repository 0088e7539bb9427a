import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { dockerHost, engineRequest, listContainers, listNetworks, removeContainer, removeNetwork } from './engine.mjs';

/** What outlives a server process: a throwaway home, a state directory, and sandboxes. */
export class Installation {
  instanceId = `test-${randomUUID()}`;

  constructor(engine = { dockerHost: dockerHost() }) {
    this.dockerHost = engine.dockerHost;
    this.root = realpathSync(mkdtempSync(join(tmpdir(), 'sandbox-mcp-test-')));
    this.home = join(this.root, 'home');
    // Left for the server to create, as on a first run.
    this.stateDir = join(this.root, 'state');
    mkdirSync(this.home);
  }

  /** A server's whole environment. An override that is undefined unsets its variable. */
  env(overrides = {}) {
    const env = {
      PATH: process.env.PATH,
      HOME: this.home,
      SANDBOX_MCP_STATE_DIR: this.stateDir,
      SANDBOX_MCP_INSTANCE_ID: this.instanceId,
      SANDBOX_MCP_DOCKER_HOST: this.dockerHost,
      SANDBOX_MCP_ALLOWED_IMAGE_PREFIXES: 'sandbox-test',
      SANDBOX_MCP_DEFAULT_BASE_IMAGE: 'sandbox-test/busybox',
      // Most tests' projects have a manifest only as a file to copy.
      SANDBOX_MCP_DEFAULT_ENVIRONMENT: 'none',
      // A spare would count among a test's containers.
      SANDBOX_MCP_WARM_SANDBOXES: '0',
      ...overrides,
    };
    if (!env.SANDBOX_MCP_DOCKER_HOST) throw new Error("without a host the server would find the machine's own engine");
    return Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined));
  }

  /** A new folder, to be removed with the rest. */
  folder(name = 'project') {
    const path = join(mkdtempSync(join(this.root, 'folder-')), name);
    mkdirSync(path);
    return path;
  }

  /** Its containers, stopped ones too. Tests share the engine, and the instance id tells them apart. */
  async containers() {
    return this.#owned(await listContainers());
  }

  async networks() {
    return this.#owned(await listNetworks());
  }

  /** Those that have its label, and so not the anonymous ones. */
  async volumes() {
    return this.#owned((await engineRequest('GET', '/volumes')).Volumes ?? []);
  }

  /** The images of its snapshots, with those that have lost their tag. */
  images() {
    const filters = JSON.stringify({ label: [`sandbox-mcp.snapshot-of=${this.instanceId}`] });
    return engineRequest('GET', `/images/json?all=1&filters=${encodeURIComponent(filters)}`);
  }

  removeContainer(id) {
    return removeContainer(id);
  }

  /** Goes to the engine directly, so that it works after a test has killed the server. */
  async removeObjects() {
    // The engine may still finish a container that a server asked for as it ended.
    for (let left; (left = await this.containers()).length > 0;) await Promise.all(left.map(({ Id }) => removeContainer(Id)));
    await Promise.all((await this.networks()).map(({ Id }) => removeNetwork(Id)));
    await Promise.all((await this.volumes()).map(({ Name }) => engineRequest('DELETE', `/volumes/${Name}?force=1`)));
    for (const tag of (await this.images()).flatMap(({ RepoTags }) => RepoTags ?? [])) {
      if (!tag.startsWith('<none>')) await engineRequest('DELETE', `/images/${tag}`);
    }
  }

  removeFiles() {
    rmSync(this.root, { recursive: true, force: true });
  }

  remove() {
    return this.removeObjects().finally(() => this.removeFiles());
  }

  #owned(objects) {
    return objects.filter(({ Labels }) => Object.values(Labels ?? {}).includes(this.instanceId));
  }
}

/** An installation that is removed when the test `t` ends. */
export function installationFor(t) {
  const installation = new Installation();
  t.after(() => installation.remove());
  return installation;
}
