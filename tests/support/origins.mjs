// Web servers on this machine's loopback, and a server whose sandboxes may reach them by name.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import http from 'node:http';
import https from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { repository } from './paths.mjs';
import { serverFor } from './server.mjs';

const folder = mkdtempSync(join(tmpdir(), 'sandbox-mcp-origins-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

const resolver = join(folder, 'resolver.so');
execFileSync('g++', [
  '-std=c++20',
  '-shared',
  '-fPIC',
  '-o',
  resolver,
  join(repository, 'tests/integration/preloaded/test_resolver.cpp'),
]);

const selfSigned =
  'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=origin';
execFileSync('openssl', [...selfSigned.split(' '), '-addext', 'subjectAltName=DNS:origin.test,DNS:other.test'], {
  cwd: folder,
  stdio: 'pipe',
});

/** For origin.test and other.test. */
export const CERTIFICATE = readFileSync(join(folder, 'cert'), 'utf8');

/** With this, a server trusts the origins. */
export const trustingOrigins = { SSL_CERT_FILE: join(folder, 'cert') };

/** With these, a server takes each name in `.test` for the loopback, and resolves no other. */
export const resolvingTestNames = { LD_PRELOAD: resolver };

/** Listens until the test `t` ends. `seen` has each request, and `host` is as an allowlist names it. */
export async function originFor(t, handle = (request, response) => response.end('hello'), { secure = false } = {}) {
  const server = secure
    ? https.createServer({ cert: CERTIFICATE, key: readFileSync(join(folder, 'key')) })
    : http.createServer();
  const origin = { server, seen: [], connections: 0 };
  server.on('connection', () => origin.connections++);
  server.on('request', (request, response) => {
    origin.seen.push(request);
    handle(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const { port } = server.address();
  return Object.assign(origin, {
    port,
    host: `origin.test:${port}`,
    url: `http${secure ? 's' : ''}://origin.test:${port}`,
  });
}

/** A handler that serves a folder's files. */
export const filesIn = (root) => (request, response) =>
  readFile(join(root, new URL(request.url, 'http://origin.test').pathname.replace(/\/$/, '/index.html'))).then(
    (bytes) =>
      response
        .setHeader('Content-Type', request.url.endsWith('/') ? 'text/html' : 'application/octet-stream')
        .end(bytes),
    () => response.writeHead(404).end(),
  );

/** A server whose operator has listed these hosts. */
export const serverAllowing = (t, hosts, { env, ...options } = {}) =>
  serverFor(t, { ...options, env: { ...resolvingTestNames, SANDBOX_MCP_ALLOWED_HOSTS: hosts.join(), ...env } });
