// A bare connection to a server that the test started, for requests that `fetch` would not send.
import { once } from 'node:events';
import { connect } from 'node:net';
import { eventually } from './eventually.mjs';

export class BareConnection {
  received = '';
  isClosed = false;

  constructor({ url }) {
    const { hostname, port } = new URL(url);
    this.socket = connect({ host: hostname, port });
    this.socket.setEncoding('latin1').on('data', (text) => (this.received += text));
    // A reset is one way of being refused, and closes it too.
    this.socket.on('error', () => {}).on('close', () => (this.isClosed = true));
  }

  write(bytes) {
    this.socket.write(bytes);
    return this;
  }

  /** Sends `piece` over and over, up to `bytes` in all, and stops early once the server has answered. */
  async flood(piece, bytes) {
    const closed = once(this.socket, 'close').catch(() => {});
    for (let sent = 0; sent < bytes && !this.received && !this.isClosed; sent += piece.length) {
      await Promise.race([new Promise((resolve) => this.socket.write(piece, () => setImmediate(resolve))), closed]);
    }
  }

  get statuses() {
    return [...this.received.matchAll(/HTTP\/1\.1 (\d{3}) /g)].map(([, status]) => Number(status));
  }

  until(pattern) {
    return eventually(`${pattern} is received`, () => pattern.test(this.received));
  }

  /** Resolves to the status of each response. */
  async untilClosed() {
    await eventually('the server closes the connection', () => this.isClosed);
    return this.statuses;
  }
}

/** A request's first line and headers. */
export function head(line, headers = {}) {
  const fields = Object.entries({ Host: 'localhost', ...headers }).map(([name, value]) => `${name}: ${value}\r\n`);
  return `${line} HTTP/1.1\r\n${fields.join('')}\r\n`;
}

/** Makes one request on a connection of its own, and resolves to `{ status, text }`, the text being all of it. */
export async function bareRequest(server, line, headers = {}, body = '') {
  const length = body ? { 'Content-Length': body.length } : {};
  const connection = new BareConnection(server).write(head(line, { Connection: 'close', ...length, ...headers }) + body);
  const [status] = await connection.untilClosed();
  return { status, text: connection.received };
}
