// Speaks to a sandbox's real guest as a second server would. See guest/shared/messages.hpp.
import { spawn } from 'node:child_process';
import { dockerProgram } from './docker-command.mjs';
import { dockerHost } from './engine.mjs';
import { FRAME, frame, i64, text, u32 } from './fake-guest.mjs';

const OPERATION = { run: 2, surveyEdits: 17, passEnvironment: 23, configureNetwork: 24, killStrays: 25, forgetEdits: 26 };
const HEADER_BYTES = 9;

const flag = (value) => Buffer.of(value ? 1 : 0);
const list = (texts) => Buffer.concat([u32(texts.length), ...texts.map(text)]);

/** Lasts until the test `t` ends. The guest must have been greeted. */
export async function guestChannelFor(t, experiment) {
  const args = ['exec', '--interactive', await experiment.containerId(), '/proc/1/exe', 'relay'];
  const relay = spawn(dockerProgram, args, { env: { DOCKER_HOST: dockerHost() }, stdio: ['pipe', 'pipe', 'inherit'] });
  t.after(() => relay.stdin.end());
  const requests = [];
  let unread = Buffer.alloc(0);
  relay.on('close', () => requests.forEach(({ reject }) => reject(new Error('the relay ended'))));
  relay.stdout.on('data', (bytes) => {
    unread = Buffer.concat([unread, bytes]);
    while (unread.length > HEADER_BYTES && unread.length > HEADER_BYTES + unread.readUInt32LE(0)) {
      const [end, type, stream] = [HEADER_BYTES + unread.readUInt32LE(0), unread[4], unread.readUInt32LE(5)];
      const [payload, { chunks, resolve, reject }] = [unread.subarray(HEADER_BYTES, end), requests[stream - 1]];
      unread = unread.subarray(end + 1);
      if (type === FRAME.end) resolve(Buffer.concat(chunks));
      else if (type === FRAME.failed) reject(new Error(payload.toString('utf8', 5, 5 + payload.readUInt32LE(1))));
      else chunks.push(payload);
      const isLast = type === FRAME.end || type === FRAME.failed;
      relay.stdin.write(frame(isLast ? FRAME.close : FRAME.acknowledge, stream));
    }
  });
  const ask = (operation, ...fields) =>
    new Promise((resolve, reject) => {
      const stream = requests.push({ chunks: [], resolve, reject });
      relay.stdin.write(frame(FRAME.open, stream, Buffer.concat([Buffer.of(OPERATION[operation]), ...fields])));
    });

  return {
    /** Resolves to all that the script prints. */
    async run(script, { own = [], project = [], login = false } = {}) {
      const [no, empty] = [flag(false), text('')];
      const start = [text(`direct ${requests.length}`), text(script), list([]), empty, no, empty, empty, no, no];
      return String(await ask('run', ...start, list(own), flag(login), i64(0), list(project)));
    },
    configureNetwork({ version, proxy = false, hosts = [], anyName = false, authorities = '', variables = [] }) {
      const names = [text('localhost'), list(hosts), flag(anyName)];
      return ask('configureNetwork', i64(version), flag(proxy), ...names, text(authorities), list(variables), list([]));
    },
    passEnvironment: (variables) => ask('passEnvironment', list(variables)),
    killStrays: () => ask('killStrays'),
    forgetEdits: () => ask('forgetEdits'),
    /** Resolves to how many files count as edited or deleted. */
    countEdits: async (paths) => (await ask('surveyEdits', list(paths))).readUInt32LE(0),
  };
}
