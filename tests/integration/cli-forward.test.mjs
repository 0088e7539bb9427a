import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { stopContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { CTRL_C, runOnTerminal, terminalFor } from '../support/pty.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();
const { installation } = server;

// It echoes bodies, and the payload of each short WebSocket frame.
const DEV_SERVER = String.raw`
  http.createServer((request, response) => request.pipe(response)).on('upgrade', ({ headers }, socket) => {
    const key = headers['sec-websocket-key'] + '258EAFA5-E914-47DA-95CA-C5AB0DC85B11';
    const accept = require('crypto').createHash('sha1').update(key).digest('base64');
    socket.write('HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ' + accept + '\r\n\r\n');
    socket.on('error', () => {}).on('data', (frame) => {
      const text = frame.subarray(6).map((byte, at) => byte ^ frame[2 + (at % 4)]);
      socket.write(Buffer.concat([Buffer.of(0x81, text.length), text]));
    });
  }).listen(3000, 'localhost', () => console.log('listening'));`;

async function serve(experiment) {
  const job_id = await experiment.start(undefined, { argv: ['node', '-e', DEV_SERVER] });
  assertFields(await server.call('get_job_result', { job_id, wait_for: 'listening' }), { matched: true });
}

async function forwardFor(t, { id }, port) {
  const terminal = terminalFor(t, installation, ['forward', id, `0:${port}`]);
  const [url, local] = await terminal.until(/http:\/\/127\.0\.0\.1:(\d+)(?= leads)/);
  return { terminal, url, local };
}

for (const args of [{ network_mode: 'none' }, { network_mode: 'restricted' }, { allowed_hosts: ['origin.test'] }]) {
  test(`a dev server shows on the loopback, WebSockets too, with ${JSON.stringify(args)}`, async (t) => {
    const experiment = await server.createExperiment({ base_image: 'sandbox-test/node22', ...args });
    await serve(experiment);
    const { terminal, url, local } = await forwardFor(t, experiment, 3000);

    const body = randomBytes(3 << 20);
    const echoes = await Promise.all(
      [1, 2, 3].map(async () => (await fetch(url, { method: 'POST', body })).arrayBuffer()),
    );
    for (const echo of echoes) assert.ok(body.equals(Buffer.from(echo)));

    const key = randomBytes(16).toString('base64');
    const headers = {
      Connection: 'Upgrade',
      Upgrade: 'websocket',
      'Sec-WebSocket-Key': key,
      'Sec-WebSocket-Version': '13',
    };
    const [response, socket] = await once(http.get(url, { headers }), 'upgrade');
    t.after(() => socket.destroy());
    assert.equal(
      response.headers['sec-websocket-accept'],
      createHash('sha1').update(`${key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`).digest('base64'),
    );
    for (const text of ['one', 'two']) {
      socket.on('error', () => {}).write(Buffer.concat([Buffer.of(0x81, 0x83, 0, 0, 0, 0), Buffer.from(text)]));
      assert.equal((await once(socket, 'data'))[0].subarray(2).toString(), text);
    }

    const hex = Number(local).toString(16).toUpperCase().padStart(4, '0');
    assert.match(readFileSync('/proc/net/tcp', 'utf8'), new RegExp(` 0100007F:${hex} 0+:0+ 0A `), 'only the loopback');
    terminal.type(CTRL_C);
    assertFields(await terminal.ended(), { status: 130 });
  });
}

test('it says when nothing listens, outlasts a stop, and ends with the sandbox', async (t) => {
  const experiment = await server.createExperiment();
  const { terminal, url, local } = await forwardFor(t, experiment, 8080);
  await assert.rejects(fetch(url));
  await terminal.until('Nothing listens on port 8080');
  assertFields(await runOnTerminal(installation, ['forward', experiment.id, local]), {
    status: 1,
    text: /in use.*LOCAL:/,
  });

  await stopContainer(await experiment.containerId());
  await terminal.until('started again');
  await experiment.output('echo served >index.html; httpd -p 8080');
  await eventually('it serves', () =>
    fetch(url).then(
      async (it) => (await it.text()) === 'served\n',
      () => false,
    ),
  );

  await experiment.call('destroy_experiment');
  assertFields(await terminal.ended(), { status: 1, text: /was destroyed/ });
});

test('a port that is none is refused', async () => {
  for (const port of ['0', '65536', '70000:80', 'web', '1:2:3']) {
    assertFields(await runOnTerminal(installation, ['forward', 'abc', port]), { status: 2, text: /1 to 65535/ });
  }
});
