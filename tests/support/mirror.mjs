// One server on the loopback that stands in for every package registry. It never asks a real one.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unescape } from 'node:querystring';
import { buffer } from 'node:stream/consumers';
import { Cargo } from './mirror/cargo.mjs';
import { Gems } from './mirror/gems.mjs';
import { Go } from './mirror/go.mjs';
import { Maven } from './mirror/maven.mjs';
import { Npm } from './mirror/npm.mjs';
import { Pypi } from './mirror/pypi.mjs';
import { writeTree } from './project.mjs';

const REGISTRIES = { npm: Npm, pypi: Pypi, go: Go, cargo: Cargo, maven: Maven, gems: Gems };

/** An authority and a certificate from it, since some clients refuse a server that is its own authority. */
function makeCertificate(folder, hostname) {
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2';
  const run = (options) => execFileSync('openssl', `${request} ${options}`.split(' '), { cwd: folder, stdio: 'pipe' });
  run('-keyout ca.key -out ca.pem -subj /CN=mirror-authority -addext keyUsage=critical,keyCertSign');
  run(
    '-keyout key -out cert -subj /CN=mirror -CA ca.pem -CAkey ca.key -addext basicConstraints=critical,CA:FALSE ' +
      `-addext subjectAltName=IP:127.0.0.1,DNS:localhost,DNS:${hostname}`,
  );
  return { cert: readFileSync(join(folder, 'cert')), key: readFileSync(join(folder, 'key')) };
}

/** A bearer's token, a bare one as Cargo sends it, or a password. */
function tokenIn(header = '') {
  const [, login] = header.match(/^Basic (.*)/) ?? [];
  return login ? atob(login).replace(/^[^:]*:/, '') : header.replace(/^Bearer /, '');
}

class Mirror {
  /** Each one as `{ method, path, headers, body, status }`. */
  requests = [];
  #folder = mkdtempSync(join(tmpdir(), 'sandbox-mcp-mirror-'));
  #server;

  async start({ secure = false, token, hostname = '127.0.0.1', port = 0 }) {
    this.#server = secure ? https.createServer(makeCertificate(this.#folder, hostname)) : http.createServer();
    this.#server.on('request', (request, response) =>
      buffer(request).then(
        (body) => this.#serve(request, body, response),
        () => this.#serve(request, Buffer.alloc(0), response),
      ),
    );
    await once(this.#server.listen(port, '127.0.0.1'), 'listening');
    this.token = token;
    this.port = this.#server.address().port;
    this.host = `${hostname}:${this.port}`;
    this.url = `http${secure ? 's' : ''}://${this.host}`;
    this.authorityFile = secure ? join(this.#folder, 'ca.pem') : undefined;
    for (const [name, Kind] of Object.entries(REGISTRIES)) this[name] = new Kind(`${this.url}/${name}`, this);
    return this;
  }

  /** The requests that could have stored something. The mirror accepts them all. */
  get uploads() {
    return this.requests.filter(({ method, body }) => !['GET', 'HEAD'].includes(method) || body.length);
  }

  /** Writes the user's settings for those registries, or for all, into `home`. Returns `home`. */
  writeHome(home, names = Object.keys(REGISTRIES)) {
    return writeTree(home, Object.assign({}, ...names.map((name) => this[name].settings())));
  }

  close() {
    this.#server.close().closeAllConnections();
    rmSync(this.#folder, { recursive: true, force: true });
  }

  #serve({ method, url: path, headers }, body, response) {
    const { status = 200, type = 'text/plain', body: answer = '', headers: more } = this.#answer(method, path, headers);
    this.requests.push({ method, path, headers, body, status });
    response.writeHead(status, { 'Content-Type': type, 'Content-Length': Buffer.byteLength(answer), ...more });
    response.end(answer);
  }

  #answer(method, path, { authorization }) {
    if (this.token && tokenIn(authorization) !== this.token) {
      return { status: 401, headers: { 'WWW-Authenticate': 'Basic realm="mirror"' } };
    }
    if (!['GET', 'HEAD'].includes(method)) return { type: 'application/json', body: '{}' };
    const [, name, ...rest] = unescape(path.split('?')[0]).split('/');
    return (Object.hasOwn(REGISTRIES, name) && this[name].get(rest.join('/'))) || { status: 404 };
  }
}

/**
 * `secure` serves HTTPS, under the authority in `authorityFile`. `token` makes every request need it. `hostname` is
 * the name in its addresses, such as mirror.test. Its registries are `npm`, `pypi`, `go`, `cargo`, `maven` and `gems`.
 */
export const startMirror = (options = {}) => new Mirror().start(options);

/** A mirror that listens until the test `t` ends. */
export async function mirrorFor(t, options) {
  const mirror = await startMirror(options);
  t.after(() => mirror.close());
  return mirror;
}
