// Takes the place of one sandbox's guest, to send what the real one never would. See guest/shared/frames.hpp.
import { answer, engineProxyFor } from './proxy.mjs';

export const FRAME = { open: 0, data: 1, errorData: 2, acknowledge: 3, end: 4, failed: 5, stop: 6, close: 7 };
const OPERATIONS = [
  'hello',
  'ping',
  'run',
  'resume',
  'killCommands',
  'list',
  'read',
  'write',
  'unpack',
  'stayAwake',
  'checkUser',
  'openTerminal',
];
const HEADER_BYTES = 9;
const WINDOW = 16;
export const MODE = { file: 0o100644, folder: 0o40755, link: 0o120777 };

export const u32 = (number) => Buffer.from(Uint32Array.of(number).buffer);
export const i64 = (number) => Buffer.from(BigInt64Array.of(BigInt(number)).buffer);
export const text = (value) => Buffer.concat([u32(Buffer.byteLength(value)), Buffer.from(value)]);

export const frame = (type, stream, payload = Buffer.alloc(0)) =>
  Buffer.concat([u32(payload.length), Buffer.of(type), u32(stream), payload, Buffer.from('\n')]);

/** One name of a listing. */
export const listed = ({ folder = 0, name, mode = MODE.file, size = 1, target = '' }) =>
  Buffer.concat([u32(folder), text(name), u32(mode), i64(size), text(target), i64(0), i64(0)]);

class Request {
  #peer;
  #room = WINDOW;
  #source;

  constructor(peer, stream, args) {
    this.#peer = peer;
    this.stream = stream;
    this.args = args;
  }

  /** Any bytes at all, in the engine's own wrapping. */
  raw(bytes, written) {
    this.#peer.write(Buffer.concat([Buffer.of(1, 0, 0, 0), u32(bytes.length).reverse(), bytes]), written);
  }

  send(type, payload) {
    this.raw(frame(type, this.stream, payload));
  }

  list(...entries) {
    if (entries.length > 0) this.send(FRAME.data, Buffer.concat(entries.map(listed)));
    this.send(FRAME.end, i64(0));
  }

  /** Sends what `source` returns for as long as the server takes it, keeping to the window. */
  endless(source) {
    this.#source = source;
    for (; this.#room > 0; this.#room--) this.send(FRAME.data, source());
  }

  /** Repeats these bytes until the connection closes, keeping to nothing. */
  flood(bytes) {
    this.raw(bytes, (error) => error || setImmediate(() => this.flood(bytes)));
  }

  acknowledged() {
    this.#room++;
    if (this.#source) this.endless(this.#source);
  }
}

function serve(peer, handlers) {
  const requests = new Map();
  let unread = Buffer.alloc(0);
  peer.on('error', () => peer.destroy()).write('HTTP/1.1 101 UPGRADED\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n');
  // The body of the request that opened the stream, if it comes late, is all up to the first brace.
  peer.on('data', (bytes) => {
    unread = Buffer.concat([unread, bytes]);
    if (unread.toString('latin1', 0, 2) === '{"') unread = unread.subarray(unread.indexOf('}') + 1);
    while (unread.length > HEADER_BYTES && unread.length > HEADER_BYTES + unread.readUInt32LE(0)) {
      const [end, type, stream] = [HEADER_BYTES + unread.readUInt32LE(0), unread[4], unread.readUInt32LE(5)];
      const payload = unread.subarray(HEADER_BYTES, end);
      unread = unread.subarray(end + 1);
      if (type === FRAME.acknowledge) requests.get(stream)?.acknowledged();
      if (type !== FRAME.open) continue;
      requests.set(stream, new Request(peer, stream, payload.subarray(1)));
      (handlers[OPERATIONS[payload[0]]] ?? ((request) => request.send(FRAME.end)))(requests.get(stream));
    }
  });
}

/**
 * Resolves to the `env` of a server for which this container's guest is fake, and all else real.
 * `handlers` answer requests by operation; any other simply ends.
 */
export async function fakeGuestFor(t, containerId, handlers) {
  const { env } = await engineProxyFor(t, {
    routes: { [`POST /containers/${containerId}/exec`]: (request, response) => answer(response, 201, { Id: 'fake' }) },
    takeStream: (request, peer) => {
      const isFake = request.url.includes('/exec/fake/');
      if (isFake) serve(peer, handlers);
      return isFake;
    },
  });
  return env;
}
