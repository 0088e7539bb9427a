import assert from 'node:assert/strict';
import { lstatSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { eventually } from '../support/eventually.mjs';
import { FRAME, MODE, fakeGuestFor, frame, i64, listed, text, u32 } from '../support/fake-guest.mjs';
import { MB, withinMemory } from '../support/memory.mjs';
import { serverFor } from '../support/server.mjs';
import { stateEntries } from '../support/state-directory.mjs';
import { treeHash } from '../support/tree-hash.mjs';

const CHUNK = Buffer.alloc(64 * 1024, 'x');
const EVERYTHING = { patterns: ['**/*'] };
const isTop = ({ args }) => args.readUInt32LE(4) === 0;
const sendContent = (request) => {
  request.send(FRAME.data, Buffer.from('planted'));
  request.send(FRAME.end);
};

/**
 * Whatever `handlers` send while `work` runs: memory is bounded, another experiment keeps working, nothing
 * appears outside the state directory or as a link in it, and the sandbox can be got rid of.
 */
function withstands(name, handlers, work, { memory = 40 * MB, env } = {}) {
  test(`a guest that ${name}`, async (t) => {
    const honest = await serverFor(t);
    const { installation } = honest;
    const made = await honest.createExperiment();
    const server = await honest.startAnother({
      env: { ...(await fakeGuestFor(t, await made.containerId(), handlers)), ...env },
    });
    const [victim, bystander] = [made.via(server), await server.createExperiment()];
    const outside = () => [readdirSync(installation.root), treeHash(installation.home)];
    const before = outside();
    const carryOn = async () => assert.equal(await bystander.output('echo fine'), 'fine\n');

    await withinMemory(server.pid, memory, () => Promise.all([work(victim, server, carryOn), carryOn()]));

    await carryOn();
    assert.deepEqual(outside(), before);
    assert.deepEqual(
      stateEntries(installation).filter((path) => lstatSync(path).isSymbolicLink()),
      [],
    );
    await victim.call('destroy_experiment', { discard_changes: true });
    assert.equal(await victim.container(), null);
  });
}

const refusesLook = (code, reason) => async (victim) => {
  for (const [tool, args] of [['inspect_changes'], ['collect_artifacts', EVERYTHING]]) {
    const error = await victim.refusal(tool, args);
    assertCode(error, code);
    assert.match(error.text, reason);
  }
};
const breaksProtocol = refusesLook('SANDBOX_BACKEND_ERROR', /broke the protocol|ends too early/);

withstands(
  'announces a frame of 4 GB',
  { list: (request) => request.flood(Buffer.concat([u32(2 ** 32 - 1), CHUNK])) },
  breaksProtocol,
);
withstands(
  'sends a frame over the size of a chunk',
  { list: (request) => request.send(FRAME.data, Buffer.alloc(MB)) },
  breaksProtocol,
);
withstands(
  'announces a name of 4 GB',
  { list: (request) => request.send(FRAME.data, Buffer.concat([u32(0), u32(2 ** 32 - 1)])) },
  breaksProtocol,
);

withstands(
  'ignores the window',
  {
    run: (request) => request.raw(Buffer.concat(Array(5000).fill(frame(FRAME.data, request.stream, Buffer.from('x'))))),
    resume: (request) => request.flood(Buffer.alloc(100, 255)),
  },
  async (victim) => assertFields(await victim.run('true'), { status: 'FAILED', error: /keeps breaking/ }),
);

for (const entry of [
  { name: '..', mode: MODE.folder },
  { name: '../../../home/planted' },
  { name: '/planted' },
  { name: 'a\0b' },
  { name: '' },
  { name: 'a', folder: 9 },
]) {
  withstands(
    `lists ${JSON.stringify(entry)}`,
    { list: (request) => request.list(entry), read: sendContent },
    refusesLook('SANDBOX_BACKEND_ERROR', /cannot exist/),
  );
}

withstands(
  'lists one name as a link out and as a folder with a file',
  {
    list: (request) =>
      isTop(request)
        ? request.list({ name: 'out', mode: MODE.link, target: '../../../home' }, { name: 'out', mode: MODE.folder })
        : request.list({ name: 'planted' }),
    read: sendContent,
  },
  async (victim, server) => {
    const { artifacts } = await victim.call('collect_artifacts', EVERYTHING);
    assert.deepEqual(
      artifacts.map(({ host_path }) => host_path),
      [`${server.installation.stateDir}/artifacts/${victim.id}/out/planted`],
    );
    await victim.resource('patch');
  },
);

let serial = 0;
const longNames = (more) =>
  Buffer.concat(Array.from({ length: 15 }, () => listed({ name: `${serial++}`.padEnd(255, 'x'), ...more })));

withstands(
  'lists names without end',
  { list: (request) => request.endless(() => Buffer.concat(Array.from({ length: 12 }, longNames))) },
  async (victim) => {
    await refusesLook('POLICY_VIOLATION', /too many files/)(victim);
  },
  { memory: 200 * MB },
);

withstands(
  'nests folders without end',
  { list: (request) => request.list({ name: 'x'.repeat(255), mode: MODE.folder }) },
  refusesLook('POLICY_VIOLATION', /too many files/),
);

withstands(
  'sends files without end',
  { list: (request) => request.list({ name: 'a' }, { name: 'b' }), read: (request) => request.endless(() => CHUNK) },
  async (victim, server) => {
    assertFields(await victim.call('collect_artifacts', EVERYTHING), { artifacts: [], total_bytes: 0 });
    assertCode(await victim.refusal('read_sandbox_file', { path: 'a' }), 'SANDBOX_BACKEND_ERROR');
    assert.match(await victim.resource('patch'), /^# The patch leaves out 2 files/);
    assert.deepEqual(readdirSync(`${server.installation.stateDir}/drafts`), []);
  },
  { env: { SANDBOX_MCP_MAX_PROJECT_BYTES: '100MB' } },
);

withstands(
  'prints without end, and ignores the kill',
  { run: (request) => request.endless(() => CHUNK) },
  async (victim, server, carryOn) => {
    const job_id = await victim.start('true', { timeout: 1 });
    await server.call('get_job_result', { job_id, wait_for: 'x' });
    await carryOn();
    const job = await server.call('get_job_result', { job_id });
    assertFields(job, { status: 'TIMEOUT', stdout_truncated: true });
    assert.match(job.warnings[0], /did not confirm the kill/);
  },
);

withstands(
  'floods the channel with frames that nobody asked for, and never answers',
  { list: (request) => request.flood(Buffer.concat(Array(5000).fill(frame(FRAME.data, 9999)))) },
  async (victim, server, carryOn) => {
    const looking = victim.refusal('inspect_changes');
    await eventually('the look is under way', async () =>
      (await server.read('sandbox://actors')).actors.some(({ kind }) => kind === 'inspect'),
    );
    for (let round = 0; round < 20; round++) await carryOn();
    assertFields(await victim.call('destroy_experiment', { discard_changes: true }), { status: 'DESTROYED' });
    assertCode(await looking, 'SANDBOX_BACKEND_ERROR');
  },
);

withstands(
  'reports absurd figures and a huge complaint',
  {
    run: (request) =>
      request.send(
        FRAME.end,
        Buffer.concat([
          u32(2 ** 31),
          Buffer.of(200),
          u32(2 ** 32 - 1),
          u32(2 ** 32 - 1),
          i64(2n ** 63n - 1n),
          i64(-1),
          Buffer.of(0),
        ]),
      ),
    list: (request) => request.list({ name: 'a', size: 2n ** 63n - 1n }, { name: 'b', size: 2n ** 63n - 1n }),
    read: (request) =>
      request.send(FRAME.failed, Buffer.concat([Buffer.of(99), text('x'.repeat(100_000)), i64(-1), text('')])),
  },
  async (victim) => {
    assertFields(await victim.call('run_tests', { command: 'true' }), { status: 'COMPLETED', exit_code: -(2 ** 31) });
    assertFields((await victim.call('get_experiment')).changes, { files_created: 2 });
    assert.ok((await victim.refusal('read_sandbox_file', { path: 'a' })).text.length < 2000);
  },
);
