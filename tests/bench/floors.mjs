// What no server could go below. A call costs the client's share and the engine's, and only then its own.
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { openExec } from './bare-container.mjs';

const PARROT = [process.execPath, fileURLToPath(new URL('parrot.mjs', import.meta.url))];

/** `call(experiment)` with the same bytes each way, but answered at once. */
export async function clientFloor(server, experiment, call) {
  const parroted = experiment.via(await server.startAnother({ wrapper: PARROT }));
  return { name: 'floor: the client, answered from memory', run: () => call(parroted) };
}

/** One round trip to `argv`, which answers each `request` with `answerBytes`. It ends with the container. */
export async function streamFloor(container, argv, request, answerBytes) {
  const HEADER_BYTES = 8;
  const socket = await openExec(container, argv);
  const run = async () => {
    socket.write(request);
    for (let left = answerBytes + HEADER_BYTES; left > 0;) left -= (await once(socket, 'data'))[0].length;
  };
  return { name: 'floor: the engine, on an exec held open', run };
}
