import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { openStalledStream, openStream, outputOf, readEvents } from '../support/event-stream.mjs';
import { eventually } from '../support/eventually.mjs';
import { gate } from '../support/experiment.mjs';
import { startHttpServer } from '../support/http-server.mjs';
import { Installation } from '../support/installation.mjs';

const FLOOD_BYTES = 16 * 2 ** 20;
const env = {
  SANDBOX_MCP_SANDBOX_IMAGE: 'sandbox-test/busybox',
  SANDBOX_MCP_DEFAULT_STDOUT_MAX_BYTES: `${FLOOD_BYTES}`,
};
const server = await startHttpServer({ env });
after(() => server.close());

const submit = (shell, options, to = server) =>
  to.call('run_sandbox', { identifier: 'events', commands: [shell].flat().map((it) => ({ shell: it })), options });
const finish = (shell, to) => submit(shell, { await_completion: true }, to);
const open = (name) => finish(`touch /tmp/${name}`);
const statusOf = async ({ status_url }) => (await server.fetch(status_url)).json();
const namesOf = (events) => events.map(({ event }) => event);

function assertGapless(events) {
  assert.deepEqual(events.map(({ id }) => id), events.map((_, index) => index + 1));
}

test('a stream shows output as it is written, and ends with its run', async () => {
  const run = await submit([`echo first; ${gate('live')}`, 'echo oops >&2']);
  const stream = await openStream(server, run.events_url);
  await stream.untilOutput('first');
  assert.match(stream.response.headers['content-type'], /^text\/event-stream/);
  assert.match(stream.text, /^: ok\n/);
  assertFields(await statusOf(run), { run_id: run.run_id, state: 'running' });

  await open('live');
  const events = await stream.ended;
  assert.ok(stream.response.complete);
  assert.deepEqual(namesOf(events), [
    'run_started',
    ...['command_started', 'command_stdout', 'command_finished'],
    ...['command_started', 'command_stderr', 'command_finished'],
    ...['artifacts_extracted', 'run_finished'],
  ]);
  assertGapless(events);
  assert.ok(events.every(({ data }) => data.run_id === run.run_id));
  assertFields(events[5].data, { index: 1, chunk: 'oops\n', truncated: false });
  assert.deepEqual(await readEvents(server, run.events_url), events);
});

test('the status route gives the run that an awaited call does', async () => {
  const { status_url, final } = await finish('echo out; exit 3');
  const response = await server.fetch(status_url);
  assert.match(response.headers.get('content-type'), /^application\/json/);
  assert.deepEqual(await response.json(), final);
  assert.equal((await server.fetch(status_url, { method: 'POST' })).status, 405);

  for (const id of [randomUUID(), '%3Cb%3E%FF']) {
    const missing = await server.fetch(`/mcp/runs/${id}`);
    assert.equal(missing.status, 404);
    assert.match((await missing.json()).error, /run/i);
  }
});

test('a broken stream resumes after its last id, and one that has had it all gets 204', async () => {
  const run = await submit(`echo before; ${gate('resume')}; echo after; exit 1`);
  const first = await openStream(server, run.events_url);
  await first.untilOutput('before');
  first.close();
  const head = await first.ended;
  const second = await openStream(server, run.events_url, head.at(-1).id);
  await open('resume');
  const events = [...head, ...(await second.ended)];

  assertGapless(events);
  assert.equal(outputOf(events), 'before\nafter\n');
  assert.deepEqual(namesOf(events).slice(-2), ['run_failed', 'artifacts_extracted']);
  assert.deepEqual(await readEvents(server, run.events_url, events.length - 1), events.slice(-1));
  assert.equal((await openStream(server, run.events_url, events.length)).response.statusCode, 204);
});

test('output that looks like an event stays within its chunk', async () => {
  const run = await finish(String.raw`printf '\r\n\nevent: run_failed\ndata: {}\n\n\377'`);
  const events = await readEvents(server, run.events_url);
  assert.equal(outputOf(events), '\r\n\nevent: run_failed\ndata: {}\n\n\uFFFD');
  assert.ok(!namesOf(events).includes('run_failed'));
});

test('a missing or unknown run, or a malformed id, gives one error event', async () => {
  const run = await finish('true');
  for (const [path, lastId, cause] of [
    ['/mcp/events', undefined, /run_id is missing/],
    [`/mcp/events?run_id=${randomUUID()}`, '3', /run/i],
    [run.events_url, '2nd', /Last-Event-ID/],
    [run.events_url, '-1', /Last-Event-ID/],
  ]) {
    const events = await readEvents(server, path, lastId);
    assert.deepEqual(namesOf(events), ['error']);
    assert.match(events[0].data.error, cause);
  }
});

test('events outlive the server, under any path, and a run that it left unfinished ends', async (t) => {
  const installation = new Installation();
  const servers = [];
  t.after(async () => {
    await Promise.all(servers.map((one) => one.close()));
    await installation.remove();
  });
  async function start() {
    servers.push(await startHttpServer({ env, args: ['--path', '/api/v1'], installation }));
    return servers.at(-1);
  }
  const first = await start();
  const done = await finish('echo kept', first);
  assert.match(done.events_url, /^\/api\/v1\/events\?/);
  const before = await readEvents(first, done.events_url);
  const cut = await submit(`echo begun; ${gate('never')}`, {}, first);
  const stream = await openStream(first, cut.events_url);
  await stream.untilOutput('begun');
  await first.kill();
  const head = await stream.ended;

  const second = await start();
  assert.equal(outputOf(before), 'kept\n');
  assert.deepEqual(await readEvents(second, done.events_url), before);
  const events = [...head, ...(await readEvents(second, cut.events_url, head.at(-1).id))];
  assertGapless(events);
  assert.ok(namesOf(events).includes('run_failed'));
  assert.deepEqual(await readEvents(second, cut.events_url), events);
});

/** How many bytes the server has written to this stream that the kernel could not pass on. */
function backlogOf({ response: { socket } }) {
  const port = (number) => number.toString(16).toUpperCase().padStart(4, '0');
  const line = new RegExp(`:${port(socket.remotePort)} \\w+:${port(socket.localPort)} \\w+ (\\w+):`);
  return parseInt(line.exec(readFileSync('/proc/net/tcp', 'utf8'))[1], 16);
}

test('with 200 streams open, one of them stalled, 50 clients get every reply and every event', async () => {
  const flood = await submit(`${gate('flood')}; yes 0123456789abcde | head -c ${FLOOD_BYTES}`);
  const stalled = await openStalledStream(server, flood.events_url);
  const watched = await submit(`echo begun; ${gate('crowd')}; seq 2000`);
  const watchers = await Promise.all(Array.from({ length: 199 }, () => openStream(server, watched.events_url)));
  await Promise.all(watchers.map((watcher) => watcher.untilOutput('begun')));
  await open('flood');
  await eventually('the flood has ended', async () => (await statusOf(flood)).state === 'completed');
  await eventually('the stalled socket is full', () => backlogOf(stalled) > 0);

  await Promise.all(Array.from({ length: 50 }, async (_, client) => {
    const run = await submit(`echo client ${client}`);
    const events = await readEvents(server, run.events_url);
    assertGapless(events);
    assert.equal(outputOf(events), `client ${client}\n`);
    assert.equal(events.at(-1).event, 'run_finished');
    assertFields(await statusOf(run), { run_id: run.run_id, state: 'completed' });
  }));

  assert.ok(watchers.every(({ response }) => !response.closed));
  await open('crowd');
  const [events, ...others] = await Promise.all(watchers.map(({ ended }) => ended));
  assertGapless(events);
  assert.equal(outputOf(events), `begun\n${Array.from({ length: 2000 }, (_, line) => `${line + 1}\n`).join('')}`);
  for (const other of others) assert.deepEqual(other, events);

  // The server may have hung up on it by now. Either way it loses nothing.
  const head = await stalled.read().ended;
  const whole = [...head, ...(await readEvents(server, flood.events_url, head.at(-1).id))];
  assertGapless(whole);
  assert.ok(outputOf(whole) === '0123456789abcde\n'.repeat(FLOOD_BYTES / 16));
});
