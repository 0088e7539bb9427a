// Everything that goes to the server, with the token if it needs one.

const TOKEN_KEY = 'sandbox-mcp-token';
const RECONNECT_MS = 1000;

/** What `/debug/settings` said. */
export const settings = {};

export class Unauthorized extends Error {}

export function keepToken(token) {
  if (token) sessionStorage.setItem(TOKEN_KEY, token);
  else sessionStorage.removeItem(TOKEN_KEY);
}

async function send(path, { headers = {}, ...options } = {}) {
  const token = sessionStorage.getItem(TOKEN_KEY);
  if (token) headers.Authorization = `Bearer ${token}`;
  const response = await fetch(path, { ...options, headers }).catch((error) => {
    throw options.signal?.aborted ? error : new Error('The server does not answer.');
  });
  if (response.status === 401) throw new Unauthorized('The server refused the token. Reload to enter another.');
  return response;
}

export async function get(path, options) {
  const response = await send(path, options);
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Error(body.error?.message ?? body.error ?? `The server answered ${response.status}.`);
}

export const getJson = async (path) => (await get(path, { headers: { Accept: 'application/json' } })).json();

export async function loadSettings() {
  Object.assign(settings, await getJson('/debug/settings'));
}

export const underEndpoint = (path) => `${settings.mcp_path.replace(/\/$/, '')}/${path}`;

const requestFor = (method, params) => JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });

/** Resolves to the whole JSON-RPC response, be it a result or an error. */
export async function post(method, params) {
  const response = await send(settings.mcp_path, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', Accept: 'application/json' },
    body: requestFor(method, params),
  });
  return response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
}

export function describeRpcError(error) {
  const cause = error.data?.error;
  return [error.message ?? error, typeof cause === 'string' && cause].filter(Boolean).join(': ');
}

export async function resultOf(method, params = {}) {
  const { result, error } = await post(method, params);
  if (error) throw new Error(describeRpcError(error));
  return result;
}

export async function readResource(uri) {
  const [{ mimeType, text }] = (await resultOf('resources/read', { uri })).contents;
  return mimeType === 'application/json' ? JSON.parse(text) : text;
}

export const shellQuote = (text) => (/^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

export function curlFor(method, params) {
  // JSON leaves these control characters as they are, and a terminal would act on them.
  const escape = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const body = requestFor(method, params).replace(/\p{Cc}/gu, escape);
  return [
    `curl -sS ${shellQuote(location.origin + settings.mcp_path)}`,
    settings.needs_token && '-H "Authorization: Bearer $SANDBOX_MCP_AUTH_TOKEN"',
    "-H 'Content-Type: application/json'",
    `--data-raw ${shellQuote(body)}`,
  ].filter(Boolean).join(' \\\n  ');
}

async function* framesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const frames = (rest + piece.value).split('\n\n');
    rest = frames.pop();
    for (const frame of frames) {
      yield Object.fromEntries(frame.split('\n').map((line) => /^([^:]*):? ?(.*)$/s.exec(line).slice(1)));
    }
  }
}

/**
 * Yields `[name, payload]` for each event of a run, and resumes if the connection breaks.
 * An EventSource could not send the token.
 */
export async function* eventsOf(runId, signal) {
  const headers = {};
  const path = `${underEndpoint('events')}?run_id=${encodeURIComponent(runId)}`;
  while (!signal.aborted) {
    try {
      const response = await get(path, { headers, signal });
      if (response.status === 204) return;
      for await (const { event, id, data } of framesOf(response)) {
        if (id) headers['Last-Event-ID'] = id;
        if (event) yield [event, JSON.parse(data)];
        if (event === 'error') return;
      }
    } catch (error) {
      if (error instanceof Unauthorized) throw error;
      await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
    }
  }
}
