// MCP over plain HTTP, for what the official client would never send or show.
import assert from 'node:assert/strict';
import { eventually } from './eventually.mjs';
import { MODERN_META } from './raw-server.mjs';
import { LEGACY, MODERN } from './server.mjs';

export const ACCEPT_BOTH = { Accept: 'application/json, text/event-stream' };

/** A request of the modern era with its headers, as the arguments of `server.post`. */
export function modern(server, method, params = {}, headers = {}) {
  const all = {
    ...ACCEPT_BOTH,
    'MCP-Protocol-Version': MODERN,
    'Mcp-Method': method,
    'Mcp-Name': params.name ?? params.uri,
    ...headers,
  };
  return [
    server.compose(method, { ...params, _meta: { ...MODERN_META, ...params._meta } }),
    Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined)),
  ];
}

/** Makes the handshake, and resolves to the headers of that session's requests. */
export async function openSession(server, protocolVersion = LEGACY, capabilities = {}) {
  const params = { protocolVersion, capabilities, clientInfo: { name: 'sandbox-mcp-tests', version: '1' } };
  const response = await server.post(server.compose('initialize', params), ACCEPT_BOTH);
  assert.equal((await response.json()).result.protocolVersion, protocolVersion);
  const id = response.headers.get('Mcp-Session-Id');
  return { ...ACCEPT_BOTH, 'MCP-Protocol-Version': protocolVersion, 'Mcp-Session-Id': id };
}

/** Reads an event stream in the background. */
export class MessageStream {
  text = '';
  hasEnded = false;
  #reader;

  constructor(response) {
    assert.equal(response.status, 200);
    assert.equal(response.headers.get('Content-Type'), 'text/event-stream');
    this.#reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    this.#read();
  }

  async #read() {
    // Killing the server breaks the stream off, and that ends it too.
    const next = () => this.#reader.read().catch(() => ({ done: true }));
    for (let piece = await next(); !piece.done; piece = await next()) this.text += piece.value;
    this.hasEnded = true;
  }

  get messages() {
    return [...this.text.matchAll(/^data: (.*)\n\n/gm)].map(([, data]) => JSON.parse(data));
  }

  untilMessages(count) {
    return eventually(`${count} messages have come`, () => this.messages.length >= count && this.messages);
  }

  untilEnded() {
    return eventually('the stream ends', () => this.hasEnded);
  }

  leave() {
    return this.#reader.cancel();
  }
}

/** Checks a response's HTTP status and JSON-RPC code, and resolves to the error. */
export async function assertRpcError(pending, status, code) {
  const response = await pending;
  const { error } = await response.json();
  assert.deepEqual([response.status, error?.code], [status, code], JSON.stringify(error));
  return error;
}
