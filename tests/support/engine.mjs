// Just enough of the Engine API to see what the server really did.
import http from 'node:http';
import { buffer } from 'node:stream/consumers';

/** Never DOCKER_HOST, so that a test cannot land on somebody's own engine by accident. */
export function dockerHost() {
  const host = process.env.SANDBOX_TEST_DOCKER_HOST;
  if (!host?.startsWith('unix://')) {
    throw new Error('SANDBOX_TEST_DOCKER_HOST must name a unix:// socket; `./dev test FILE` sets it');
  }
  return host;
}

const agent = new http.Agent({ keepAlive: true });

/**
 * Resolves to the body: parsed if JSON, else a Buffer. Rejects with an error that has `status`.
 * Paths carry no API version, which every engine takes as its newest.
 */
export async function engineRequest(method, path, body, options = {}) {
  const socketPath = dockerHost().slice('unix://'.length);
  const headers = body === undefined || Buffer.isBuffer(body) ? {} : { 'Content-Type': 'application/json' };
  const response = await new Promise((resolve, reject) => {
    http
      .request({ socketPath, agent, method, path, headers, ...options }, resolve)
      .on('error', reject)
      .end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
  });
  const bytes = await buffer(response);
  const status = response.statusCode;
  if (status >= 400) throw Object.assign(new Error(`${method} ${path}: ${status} ${bytes}`), { status });
  return bytes.length > 0 && response.headers['content-type']?.includes('json') ? JSON.parse(bytes) : bytes;
}

function nullIfMissing(error) {
  if (error.status === 404) return null;
  throw error;
}

/** Null if there is no such container. */
export const inspectContainer = (id) => engineRequest('GET', `/containers/${id}/json`).catch(nullIfMissing);

export const listContainers = () => engineRequest('GET', '/containers/json?all=1');

export const listNetworks = () => engineRequest('GET', '/networks');

export const removeContainer = (id) => engineRequest('DELETE', `/containers/${id}?force=1&v=1`).catch(nullIfMissing);

export const removeNetwork = (id) => engineRequest('DELETE', `/networks/${id}`).catch(nullIfMissing);

export const stopContainer = (id) => engineRequest('POST', `/containers/${id}/stop`);

/** Starts a container that the server did not make, and resolves to its id. */
export async function startContainer(config) {
  const { Id } = await engineRequest('POST', '/containers/create', config);
  try {
    await engineRequest('POST', `/containers/${Id}/start`);
  } catch (error) {
    await removeContainer(Id);
    throw error;
  }
  return Id;
}

// Each frame is a stream number, three zero bytes, a length, and that many bytes.
function splitStreams(frames) {
  const streams = { 1: [], 2: [] };
  for (let at = 0; at < frames.length;) {
    const end = at + 8 + frames.readUInt32BE(at + 4);
    streams[frames[at]].push(frames.subarray(at + 8, end));
    at = end;
  }
  return { stdout: Buffer.concat(streams[1]).toString(), stderr: Buffer.concat(streams[2]).toString() };
}

/** One Engine exec: create, start, inspect. */
export async function execInContainer(id, argv, config = {}) {
  const { Id } = await engineRequest('POST', `/containers/${id}/exec`, {
    Cmd: argv,
    AttachStdout: true,
    AttachStderr: true,
    ...config,
  });
  // The engine closes this connection to end the output, so it must not be the kept-alive one.
  const frames = await engineRequest('POST', `/exec/${Id}/start`, { Detach: false }, { agent: false });
  let state;
  // The output can end a moment before the exit is recorded.
  do state = await engineRequest('GET', `/exec/${Id}/json`);
  while (state.Running);
  return { exitCode: state.ExitCode, ...splitStreams(frames) };
}
