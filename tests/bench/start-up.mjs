import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { binary } from '../support/paths.mjs';
import { LEGACY, withServer } from '../support/server.mjs';
import { storeHistory } from './history.mjs';
import { makeTree } from './trees.mjs';

/** By hand, since the official client takes longer to compile the schemas than the server takes to start. */
async function listTools(installation) {
  const child = spawn(binary, { env: installation.env(), stdio: ['pipe', 'pipe', 'ignore'] });
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const ask = async (method, params) => {
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: method, method, params })}\n`);
    return JSON.parse((await answers.next()).value).result;
  };
  await ask('initialize', { protocolVersion: LEGACY, capabilities: {}, clientInfo: { name: 'bench', version: '1' } });
  assert.notEqual((await ask('tools/list')).tools.length, 0);
  return child;
}

export const startUp = ({ compare }) =>
  withServer({}, async (server) => {
    await storeHistory(server, 10_000, makeTree(server.installation, 100));
    const end = (child) => child.stdin.end() && once(child, 'exit');
    const rows = [
      { name: 'node -e 0', run: () => once(spawn(process.execPath, ['-e', '0'], { stdio: 'ignore' }), 'exit') },
      { name: 'process start to tools/list', run: () => listTools(server.installation), tidy: end },
    ];
    await compare('Start with 10,000 experiments stored', rows, 0.25);
  });
