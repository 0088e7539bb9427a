// Stands between a client and a real server, both on Unix sockets, so that a test can watch, delay or answer.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { dockerHost, engineRequest } from './engine.mjs';

const ignore = () => {};

/** Answers with `body`: a string as it is, and anything else as JSON. */
export function answer(response, status, body, headers = {}) {
  response.writeHead(status, { 'Content-Type': 'application/json', ...headers });
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}

function forward(socketPath, path, request, response, filters) {
  const { method } = request;
  // Told to close, the engine does so before Node has finished writing, and Node then drops the reply.
  const headers = { ...request.headers, connection: 'keep-alive' };
  const onward = http.request({ socketPath, path, method, headers, agent: false }, (reply) => {
    response.writeHead(reply.statusCode, reply.headers).flushHeaders();
    pipeline(reply, ...filters, response, ignore);
  });
  request.pipe(onward.on('error', () => response.destroy()));
}

function tunnel(socketPath, path, request, peer, rest, filters) {
  const server = net.connect(socketPath);
  const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
  server.write(`${request.method} ${path} HTTP/1.1\r\n${headers.join('')}\r\n`);
  server.write(rest);
  pipeline(peer, ...filters, server, peer, ignore);
}

/**
 * Listens until the test `t` ends, and resolves to its socket. `handle(request, response, pass)` answers, or
 * calls `pass(...filters)` to hand on the request, with the reply's body going through those streams.
 * `takeStream(request, peer)` may serve an upgraded connection itself, and says whether it does.
 * Otherwise what the client sends on it goes through `filterStream`, if there is one.
 */
export async function proxyFor(t, target, handle, rewrite = (path) => path, takeStream = () => false, filterStream) {
  const folder = mkdtempSync(join(tmpdir(), 'sandbox-mcp-proxy-'));
  const socket = join(folder, 'proxy.sock');
  const peers = new Set();
  const server = http
    .createServer((request, response) =>
      handle(request, response, (...filters) => forward(target, rewrite(request.url), request, response, filters)),
    )
    .on('upgrade', (request, peer, rest) => {
      if (takeStream(request, peer)) return;
      tunnel(target, rewrite(request.url), request, peer, rest, filterStream ? [filterStream] : []);
    })
    .on('connection', (peer) => peers.add(peer))
    .listen(socket);
  t.after(() => {
    server.close();
    for (const peer of peers) peer.destroy();
    rmSync(folder, { recursive: true });
  });
  await once(server, 'listening');
  return socket;
}

const VERSION = /^\/v1\.(\d+)/;

/**
 * The test engine in disguise. Resolves to `env`, for a server, and the `requests` so far.
 *   versions   the lowest and highest minor API version that it accepts
 *   info       fields to change in `/info`
 *   routes     handlers, as for `proxyFor`, by method and path: `POST /images/create`, `POST /containers/ID/exec`
 *   takeStream, filterStream  as for `proxyFor`
 */
export async function engineProxyFor(t, { versions = [24, 44], info = {}, routes = {}, takeStream, filterStream }) {
  const [lowest, highest] = versions;
  const range = { MinAPIVersion: `1.${lowest}`, ApiVersion: `1.${highest}` };
  const version = { ...(await engineRequest('GET', '/version')), ...range };
  const facts = { ...(await engineRequest('GET', '/info')), ...info };
  const handlers = {
    'GET /version': (request, response) => answer(response, 200, version),
    'GET /info': (request, response) => answer(response, 200, facts),
    ...routes,
  };
  const requests = [];
  const unversioned = (path) => path.replace(VERSION, '');
  const handle = (request, response, pass) => {
    const { pathname, searchParams } = new URL(unversioned(request.url), 'http://localhost');
    const route = `${request.method} ${pathname}`;
    const minor = VERSION.exec(request.url)?.[1];
    requests.push({ route, minor, query: Object.fromEntries(searchParams), headers: request.headers });
    if (minor && (minor < lowest || minor > highest)) {
      return answer(response, 400, { message: `client version 1.${minor} is not supported` });
    }
    const handler = handlers[route] ?? handlers[route.replace(/[0-9a-f]{64}/, 'ID')];
    return handler ? handler(request, response, pass) : pass();
  };
  const socket = await proxyFor(t, dockerHost().slice('unix://'.length), handle, unversioned, takeStream, filterStream);
  return { env: { SANDBOX_MCP_DOCKER_HOST: `unix://${socket}` }, requests };
}
