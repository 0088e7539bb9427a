import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { jsonOf } from '../support/command-line.mjs';
import { eventually } from '../support/eventually.mjs';
import { Experiment, gate } from '../support/experiment.mjs';
import { assertRpcError, MessageStream, modern, openSession } from '../support/http-mcp.mjs';
import { startHttpServer } from '../support/http-server.mjs';
import { metaKey, rawServerFor } from '../support/raw-server.mjs';
import { LEGACY, MODERN, serverFor } from '../support/server.mjs';

const UPDATED = 'notifications/resources/updated';
const RUNS = 'sandbox://runs';

const server = await startHttpServer({ env: { SANDBOX_MCP_SANDBOX_IMAGE: 'sandbox-test/busybox' } });
after(() => server.close());
const create = async () => new Experiment(server, await server.call('create_experiment'));
const [first, second] = await Promise.all([create(), create()]);

const listen = (notifications, headers) =>
  server.post(...modern(server, 'subscriptions/listen', { notifications }, headers));
const updatedIn = ({ messages }) => messages.filter(({ method }) => method === UPDATED).map(({ params }) => params.uri);

/** Resolves to the function that ends the subscription. */
async function follow({ client, revision }, uri) {
  if (revision === MODERN) {
    const subscription = await client.listen({ resourceSubscriptions: [uri] });
    return () => subscription.close();
  }
  await client.subscribeResource({ uri });
  return () => client.unsubscribeResource({ uri });
}

for (const transport of ['stdio', 'http']) {
  for (const revision of [MODERN, LEGACY]) {
    test(`on ${revision} over ${transport}, a client hears of another server's change until it stops`, async (t) => {
      const other = await serverFor(t, { transport, revision, installation: server.installation });
      const heard = [];
      other.client.setNotificationHandler(UPDATED, ({ params }) => heard.push(params.uri));
      const logs = `${first.uri}/logs`;
      const stop = await follow(other, logs);
      await follow(other, second.uri);

      await first.run('true');
      await eventually('it hears of the first', () => heard.includes(logs));
      assert.deepEqual([...new Set(heard)], [logs]);

      await stop();
      // Later news shows that any earlier has come.
      const hearOf = async (uri) => {
        await follow(other, uri);
        await second.run('true');
        await eventually('it hears of the second', () => heard.includes(uri));
      };
      await hearOf(`${second.uri}/logs`);
      heard.length = 0;
      await first.run('true');
      await hearOf(`${second.uri}/diff`);
      assert.ok(!heard.includes(logs));
    });
  }
}

test('listen first says what it accepted, and tags all with its id', async () => {
  const resourceSubscriptions = [first.uri, 'sandbox://actors', 'file:///x', first.uri, RUNS];
  const notifications = { toolsListChanged: true, resourceSubscriptions };
  const [request, headers] = modern(server, 'subscriptions/listen', { notifications });
  const stream = new MessageStream(await server.post(request, headers));
  await stream.untilMessages(1);
  await first.run('true');
  const [acknowledgement, update] = await stream.untilMessages(2);
  const _meta = { [metaKey('subscriptionId')]: request.id };
  assertFields(acknowledgement, {
    method: 'notifications/subscriptions/acknowledged',
    params: { notifications: { resourceSubscriptions: [first.uri, RUNS] }, _meta },
  });
  assertFields(update, { method: UPDATED, params: { uri: first.uri, _meta } });
  await stream.leave();
});

test("a session's news waits for its stream, once per resource", async () => {
  const headers = await openSession(server);
  await server.post(server.compose('resources/subscribe', { uri: first.uri }), headers);
  const witness = new MessageStream(await listen({ resourceSubscriptions: [first.uri] }));
  await witness.untilMessages(1);
  for (let round = 0; round < 2; round++) {
    const seen = witness.messages.length;
    await first.run('true');
    await witness.untilMessages(seen + 1);
  }
  await server.post(server.compose('resources/unsubscribe', { uri: first.uri }), headers);
  const stream = new MessageStream(await server.fetch(server.url, { headers }));
  await server.fetch(server.url, { method: 'DELETE', headers });
  await Promise.all([stream.untilEnded(), witness.leave()]);
  assert.deepEqual(updatedIn(stream), [first.uri]);
});

test('runs are resources, which tell when they change', async () => {
  const list = new MessageStream(await listen({ resourceSubscriptions: [RUNS] }));
  await list.untilMessages(1);
  const run = (shell) => server.call('run_sandbox', { identifier: 'followed', commands: [{ shell }] });
  const { run_id } = await run(`${gate()}; echo done`);
  await eventually('the list has changed', () => updatedIn(list).includes(RUNS));
  assertFields((await server.read(RUNS)).runs[0], { run_id, identifier: 'followed' });

  const uri = `${RUNS}/${run_id}`;
  const one = new MessageStream(await listen({ resourceSubscriptions: [uri] }));
  await one.untilMessages(1);
  await run('touch /tmp/gate');
  await eventually('the run has changed', () => updatedIn(one).includes(uri));
  const ended = await eventually('it ends', async () => {
    const found = await server.read(uri);
    return found.state === 'completed' && found;
  });
  assert.equal(ended.commands[0].stdout, 'done\n');
  await Promise.all([list.leave(), one.leave()]);
});

test('there are no run resources where there are no run tools', async (t) => {
  const other = await rawServerFor(t, { args: ['--tools', 'experiments'] });
  assert.equal((await other.request('resources/read', { uri: RUNS })).error.code, -32602);
});

test('a subscription that cannot work is refused with the reason', async () => {
  const subscribe = (uri, headers) => server.post(server.compose('resources/subscribe', { uri }), headers);
  assert.match((await assertRpcError(subscribe(first.uri), 400, -32600)).message, /Mcp-Session-Id/);
  await assertRpcError(subscribe('sandbox://actors', await openSession(server)), 200, -32002);
  await assertRpcError(listen({ resourceSubscriptions: first.uri }), 200, -32602);
  await assertRpcError(listen({}, { Accept: 'application/json' }), 406, -32600);

  const many = (length) => ({ resourceSubscriptions: Array.from({ length }, (_, index) => `${RUNS}/${index}`) });
  await new MessageStream(await listen(many(256))).leave();
  assert.match((await assertRpcError(listen(many(257)), 200, -32602)).message, /256/);
});

test('a subscriber hears when an older experiment is pruned', async (t) => {
  const own = await serverFor(t);
  await (await own.createExperiment()).call('destroy_experiment');
  await own.createExperiment();
  let heard = false;
  own.client.setNotificationHandler(UPDATED, () => (heard = true));
  await follow(own, 'sandbox://experiments');
  assert.equal(jsonOf(own.installation, ['prune', '--yes', '--older-than', '0']).forgotten.length, 1);
  await eventually('it hears', () => heard);
});
