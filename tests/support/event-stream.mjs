// A client for a run's server-sent events, which can also stop reading.
import { once } from 'node:events';
import http from 'node:http';
import { eventually } from './eventually.mjs';

const fieldsOf = (frame) => Object.fromEntries(frame.split('\n').map((line) => /^(.*?): ?(.*)$/s.exec(line).slice(1)));

class EventStream {
  /** All that has come, comments too. */
  text = '';

  constructor(response) {
    this.response = response;
  }

  /** Starts reading. `ended` resolves to the events once the connection has ended, however it did. */
  read() {
    this.response.setEncoding('utf8').on('data', (text) => (this.text += text));
    this.ended = new Promise((resolve) => this.response.on('error', () => {}).on('close', () => resolve(this.events)));
    return this;
  }

  /** The whole ones so far, as `{ id, event, data }`. */
  get events() {
    return this.text.split('\n\n').slice(0, -1).map(fieldsOf).filter(({ event }) => event)
      .map(({ id, event, data }) => ({ id: id && Number(id), event, data: JSON.parse(data) }));
  }

  untilOutput(text) {
    return eventually(`the stream shows ${text}`, () => outputOf(this.events).includes(text));
  }

  close() {
    this.response.destroy();
  }
}

export const outputOf = (events, stream = 'stdout') =>
  events.filter(({ event }) => event === `command_${stream}`).map(({ data }) => data.chunk).join('');

/** Resolves once the response's head has come, and reads no further. */
export async function openStalledStream(server, path, lastEventId) {
  const headers = lastEventId === undefined ? {} : { 'Last-Event-ID': lastEventId };
  const [response] = await once(http.get(server.origin + path, { headers, agent: false }), 'response');
  return new EventStream(response);
}

export const openStream = async (...args) => (await openStalledStream(...args)).read();

export const readEvents = async (...args) => (await openStream(...args)).ended;
