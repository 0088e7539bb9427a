// A real docker-registry, on a Unix socket that only the private engine's network has a port for.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { engineRequest, listContainers, removeContainer } from './engine.mjs';
import { eventually } from './eventually.mjs';
import { forwarderFor } from './listener.mjs';
import { packagedProgram } from './programs.mjs';
import { proxyFor } from './proxy.mjs';

const program = packagedProgram('docker-registry');

const digestOf = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

/** Its password has what an encoding could get wrong. */
export const newAccount = () => ({ username: 'tester', password: `${randomUUID()}:é "???>>>` });

export const basicAuth = ({ username, password }) => Buffer.from(`${username}:${password}`).toString('base64');

function passwordFile(folder, { username, password }) {
  // The registry takes only bcrypt, which Node lacks and every Debian's Perl has.
  const hash = execFileSync('perl', ['-e', 'print crypt($ARGV[0], $ARGV[1])', password, `$2b$04$${'.'.repeat(22)}`]);
  const path = join(folder, 'htpasswd');
  writeFileSync(path, `${username}:${hash}\n`);
  return path;
}

class Registry {
  /** `host:port`, as the engine reaches it. */
  address;
  /** What the engine has asked: `{ method, url, headers }`. */
  requests = [];
  #folder = mkdtempSync(join(tmpdir(), 'sandbox-mcp-registry-'));
  #socket = join(this.#folder, 'registry.sock');
  #account;
  #process;
  #imageIds = [];

  async start(t, { account, handle = (request, response, pass) => pass() }) {
    this.#account = account;
    const config = join(this.#folder, 'config.yml');
    const settings = {
      version: '0.1',
      storage: { filesystem: { rootdirectory: join(this.#folder, 'data') } },
      http: { net: 'unix', addr: this.#socket, relativeurls: true },
      auth: account && { htpasswd: { realm: 'test', path: passwordFile(this.#folder, account) } },
    };
    writeFileSync(config, JSON.stringify(settings));
    this.#process = spawn(program, ['serve', config], { env: { OTEL_TRACES_EXPORTER: 'none' }, stdio: 'ignore' });
    await eventually('the registry listens', () => existsSync(this.#socket));
    const front = await proxyFor(t, this.#socket, (request, ...rest) => {
      this.requests.push({ method: request.method, url: request.url, headers: request.headers });
      return handle(request, ...rest);
    });
    this.address = await forwarderFor(t, front);
  }

  /** Publishes an image that no engine has seen, with one file in one layer. */
  async push(name, { bytes = 100 } = {}) {
    writeFileSync(join(this.#folder, 'content'), randomBytes(bytes));
    const packing = ['-cf', '-', '--owner=0', '--group=0', 'content'];
    const tar = execFileSync('tar', packing, { cwd: this.#folder, maxBuffer: Infinity });
    const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
    const config = { os: 'linux', architecture, config: {}, rootfs: { type: 'layers', diff_ids: [digestOf(tar)] } };
    const layer = await this.#upload(name, 'image.rootfs.diff.tar.gzip', gzipSync(tar, { level: 0 }));
    const mediaType = 'application/vnd.docker.distribution.manifest.v2+json';
    const manifest = JSON.stringify({
      schemaVersion: 2,
      mediaType,
      config: await this.#upload(name, 'container.image.v1+json', Buffer.from(JSON.stringify(config))),
      layers: [layer],
    });
    await this.#send('PUT', `/v2/${name}/manifests/latest`, manifest, mediaType);
    const image = `${this.address}/${name}`;
    // Which of the two is the image's id depends on how the engine stores images.
    this.#imageIds.push(digestOf(JSON.stringify(config)), digestOf(manifest));
    return { image, pinned: `${image}@${digestOf(manifest)}`, layer: layer.digest };
  }

  async stop() {
    if (this.#process?.kill('SIGKILL')) await once(this.#process, 'exit');
    rmSync(this.#folder, { recursive: true });
    // An image that is in use cannot be removed, and the test's servers may be closed after this.
    const containers = (await listContainers()).filter(({ ImageID }) => this.#imageIds.includes(ImageID));
    await Promise.all(containers.map(({ Id }) => removeContainer(Id)));
    for (const id of this.#imageIds) {
      await engineRequest('DELETE', `/images/${id}?force=1`).catch((error) => assert.equal(error.status, 404, error));
    }
  }

  async #upload(name, type, bytes) {
    const digest = digestOf(bytes);
    const { location } = await this.#send('POST', `/v2/${name}/blobs/uploads/`);
    await this.#send('PUT', `${location}&digest=${digest}`, bytes);
    return { mediaType: `application/vnd.docker.${type}`, size: bytes.length, digest };
  }

  async #send(method, path, body, type = 'application/octet-stream') {
    const headers = { 'Content-Type': type };
    if (this.#account) headers.Authorization = `Basic ${basicAuth(this.#account)}`;
    const request = http.request({ socketPath: this.#socket, method, path, headers, agent: false });
    const [response] = await once(request.end(body), 'response');
    assert.ok(response.resume().statusCode < 300, `${method} ${path}: ${response.statusCode}`);
    return response.headers;
  }
}

/**
 * Runs until the test `t` ends, and then takes its images out of the engine.
 * With an `account` it is private. `handle` is as for `proxyFor`.
 */
export async function registryFor(t, options = {}) {
  const registry = new Registry();
  t.after(() => registry.stop());
  await registry.start(t, options);
  return registry;
}
