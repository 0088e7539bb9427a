// What no server could go below. A call costs the client's share and the engine's, and only then its own.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { subtle } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { removeContainer } from '../support/engine.mjs';
import { openExec, startBare } from './bare-container.mjs';

const PARROT = [process.execPath, fileURLToPath(new URL('parrot.mjs', import.meta.url))];

/** `call(experiment)` with the same bytes each way, but answered at once. */
export async function clientFloor(server, experiment, call) {
  const parroted = experiment.via(await server.startAnother({ wrapper: PARROT }));
  return { name: 'floor: the client, answered from memory', run: () => call(parroted) };
}

/** One round trip of two lines, with a program that starts nothing. It ends with the container. */
export async function streamFloor(container, requestBytes, answerBytes) {
  const HEADER_BYTES = 8;
  const lineOf = (bytes) => 'x'.repeat(bytes - 1);
  const request = `${lineOf(requestBytes)}\n`;
  const socket = await openExec(container, ['awk', `{ printf "${lineOf(answerBytes)}\\n"; fflush() }`]);
  const run = async () => {
    socket.write(request);
    for (let left = answerBytes + HEADER_BYTES; left > 0;) left -= (await once(socket, 'data'))[0].length;
  };
  return { name: 'floor: the engine, on an exec held open', run };
}

/** Pipes these folders of `root` through one exec, from tar to tar. Large records save calls. */
async function pipeFolders(container, root, folders) {
  const RECORDS = '--blocking-factor=128';
  const socket = await openExec(container, ['sh', '-c', `tar -x --no-same-owner --read-full-records ${RECORDS} && echo done`]);
  spawn('tar', ['-c', RECORDS, ...folders], { cwd: root, stdio: ['ignore', socket, 'inherit'] });
  // Lending it to a child has paused it.
  socket.resume();
  assert.match(String(await once(socket, 'data')), /done/);
  socket.destroy();
}

/** What the stored originals cost at least: one hash and one flushed file, of bytes that are in memory already. */
const hashAndStore = (bytes, path) => Promise.all([subtle.digest('SHA-256', bytes), writeFile(path, bytes, { flush: true })]);

/** Gives rows in which a project's files go into a new container, on every core. Nothing is chosen or listed. */
export async function copyFloors(server) {
  // Its tar is GNU's, which is the quicker.
  const base_image = 'sandbox-test/python';
  const model = await server.createExperiment({ base_image });
  const config = await model.container();
  await model.call('destroy_experiment');
  const cores = availableParallelism();
  const copy = async (root) => {
    const container = await startBare(base_image, config);
    const shares = Array.from({ length: cores }, (_, core) => readdirSync(root).filter((folder, at) => at % cores === core));
    await Promise.all(shares.map((folders) => pipeFolders(container, root, folders)));
    return container;
  };
  return {
    copying: (name, prepare) => ({ name, prepare, run: copy, tidy: removeContainer }),
    storing: (name, prepare, bytes) => ({
      name,
      prepare: () => [prepare(), join(server.installation.folder(), 'pack')],
      run: async ([root, pack]) => (await Promise.all([copy(root), hashAndStore(bytes, pack)]))[0],
      tidy: removeContainer,
    }),
  };
}
