import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { removeContainer } from '../support/engine.mjs';
import { withServer } from '../support/server.mjs';
import { openExec, startBare } from './bare-container.mjs';

const MEGABYTES = 200;
const blocks = Array(MEGABYTES).fill(randomBytes(1 << 20));
const BYTES = MEGABYTES << 20;

const RELAY = readFileSync(new URL('splice_relay.py', import.meta.url), 'utf8');

const curlOf = (host) => `curl --silent --fail --output /dev/null --write-out '%{size_download}' http://${host}/`;

async function streamThroughExec(container) {
  const socket = await openExec(container, ['sh', '-c', 'cat >/dev/null && echo done']);
  const [output] = await Promise.all([buffer(socket), pipeline(blocks, socket)]);
  assert.match(output.toString(), /done/);
}

/** The same hops as a download's, but with no policy and no frames, and with no copy in either relay. */
async function relayFloor(container, originPort) {
  const stream = await openExec(container, ['python3', '-c', RELAY, 'serve', String(BYTES)]);
  const shell = await openExec(container, ['sh']);
  await once(stream, 'data');
  const fetcher = spawn('python3', ['-c', RELAY, 'fetch', String(BYTES), String(originPort)], { stdio: ['pipe', stream, 'inherit'] });
  const run = async () => {
    shell.write(`${curlOf('127.0.0.1:8000')}\n`);
    fetcher.stdin.write('\n');
    assert.ok(String(await once(shell, 'data')).endsWith(String(BYTES)));
  };
  return { name: 'floor: two bare relays, and curl', run, end: () => fetcher.stdin.end() };
}

/** Bytes into a sandbox: on an exec's standard input, and from an origin through the allowlist's proxy. */
export async function download({ compare }) {
  const origin = http.createServer((request, response) =>
    pipeline(blocks, response.setHeader('Content-Length', BYTES)).catch(() => {}),
  );
  await once(origin.listen(0, '127.0.0.1').unref(), 'listening');
  const host = `127.0.0.1:${origin.address().port}`;
  await withServer({ env: { SANDBOX_MCP_ALLOWED_HOSTS: host } }, async (server) => {
    const base_image = 'sandbox-test/python';
    const experiment = await server.createExperiment({ base_image, network_mode: 'allowlist' });
    const curl = curlOf(host);
    const bare = await startBare(base_image, await experiment.container());
    const withLoopback = await startBare(base_image, await experiment.container(), 'bridge');
    const floor = await relayFloor(withLoopback, origin.address().port);
    try {
      const rows = [
        { name: 'Engine exec stream', run: () => streamThroughExec(bare) },
        {
          name: 'curl through the allowlist',
          run: async () => assert.equal(await experiment.output(curl), String(BYTES)),
        },
        floor,
      ];
      await compare(`${MEGABYTES} MB into a sandbox`, rows, 0.1);

      const command = () => experiment.output('true');
      await compare('true, with no download', [{ name: 'execute_experiment', run: command }]);
      const job_id = await experiment.start(`while ${curl}; do :; done`);
      await compare('true, beside a download at full speed', [{ name: 'execute_experiment', run: command }]);
      assert.equal((await server.call('cancel_job', { job_id })).status, 'CANCELLED');
    } finally {
      floor.end();
      await Promise.all([bare, withLoopback].map(removeContainer));
    }
  });
}
