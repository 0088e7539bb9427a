// Approval message by message: answers that are stale, late or somebody else's, and clients that cannot ask.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, describe, test } from 'node:test';
import { CAN_ASK, YES, assertApplied, assertNotApplied, changesIn } from '../support/approval.mjs';
import { assertWarns } from '../support/assertions.mjs';
import { runProgram } from '../support/command-line.mjs';
import { stopContainer } from '../support/engine.mjs';
import { ACCEPT_BOTH, MessageStream, modern, openSession } from '../support/http-mcp.mjs';
import { httpServerFor } from '../support/http-server.mjs';
import { makeProject } from '../support/project.mjs';
import { metaKey, rawServerFor } from '../support/raw-server.mjs';
import { LEGACY, startServer } from '../support/server.mjs';

const owner = await startServer({ transport: 'http' });
after(() => owner.close());
const { http, installation } = owner;
const { experiment, change } = await changesIn(owner);

const callOf = (args) => ({ name: 'apply_changes', arguments: args });

describe('2026-07-28', () => {
  async function call(args, extra, { server = http, capabilities = CAN_ASK } = {}) {
    const params = { ...callOf(args), ...extra, _meta: { [metaKey('clientCapabilities')]: capabilities } };
    const [message, headers] = modern(server, 'tools/call', params, { Accept: 'application/json' });
    return (await (await server.post(message, headers)).json()).result;
  }
  const stateFor = async (args) => (await call(args)).requestState;
  const answer = async (args, requestState, options) =>
    (await call(args, { requestState, inputResponses: { approval: YES } }, options)).structuredContent;
  const assertLapsed = (result, file) => assertNotApplied(result, file, 'NEEDS_APPROVAL', /expired, was answered/);

  test('a made-up state applies nothing', async () => {
    const file = await change();
    const real = await stateFor(file.args);
    assert.equal(await answer(file.args, undefined), undefined, 'with no state, it asks');
    for (const state of [null, '', randomUUID(), real.slice(0, -1), `${real} `, 1, true, [real]]) {
      assertLapsed(await answer(file.args, state), file);
    }
    assertApplied(await answer(file.args, real), file);
  });

  test('a state serves no other arguments, experiment or server, and is spent by the attempt', async (t) => {
    const file = await change();
    const twin = await (await changesIn(owner)).change(file.path);
    const state = await stateFor(file.args);
    assertLapsed(await answer(file.args, state, { server: await httpServerFor(t, { installation }) }), file);
    assertLapsed(await answer(twin.args, state), twin);
    assertLapsed(await answer(file.args, state), file);
    assertLapsed(await answer(file.args, await stateFor({ ...file.args, paths: [file.path, 'absent'] })), file);
  });

  test('a state cannot be used again after a no, or after an undo', async () => {
    const file = await change();
    const refused = await stateFor(file.args);
    await call(file.args, { requestState: refused, inputResponses: { approval: { action: 'decline' } } });
    assertLapsed(await answer(file.args, refused), file);

    const state = await stateFor(file.args);
    assertApplied(await answer(file.args, state), file);
    const undo = runProgram(installation, ['undo', experiment.id, '--yes']);
    assert.equal(undo.status, 0, undo.stderr);
    assertLapsed(await answer(file.args, state), file);
  });

  test('a state without an answer is asked again', async () => {
    const file = await change();
    const again = await call(file.args, { requestState: await stateFor(file.args), inputResponses: {} });
    assert.deepEqual([again.resultType, file.onHost()], ['input_required', null]);
    assertApplied(await answer(file.args, again.requestState), file);
  });

  test('a warning from before the question comes with the result', async () => {
    const { change: changeOther, experiment: other } = await changesIn(owner);
    const file = await changeOther();
    await stopContainer(await other.containerId());
    assertWarns(await answer(file.args, await stateFor(file.args)), /stopped/);
  });

  test('only a client that shows forms is asked', async () => {
    const file = await change();
    for (const capabilities of [{}, { elicitation: { url: {} } }, { elicitation: true }]) {
      assertNotApplied(
        (await call(file.args, {}, { capabilities })).structuredContent,
        file,
        'NEEDS_APPROVAL',
        /cannot ask/,
      );
    }
    for (const elicitation of [{}, { form: {}, url: {} }]) {
      assert.equal((await call(file.args, {}, { capabilities: { elicitation } })).resultType, 'input_required');
    }
  });
});

describe('earlier revisions', { concurrency: true }, () => {
  /** A session of a client that can ask. */
  async function sessionOn(server) {
    const headers = await openSession(server, LEGACY, CAN_ASK);
    const send = async (message) =>
      assert.equal((await server.post({ jsonrpc: '2.0', ...message }, headers)).status, 202);
    const start = async ({ args }) => {
      const request = server.compose('tools/call', callOf(args));
      const stream = new MessageStream(await server.post(request, { ...headers, Accept: 'text/event-stream' }));
      const result = async () => (await stream.untilEnded(), stream.messages.at(-1).result.structuredContent);
      return { id: request.id, stream, result };
    };
    const ask = async (file) => {
      const call = await start(file);
      const [question] = await call.stream.untilMessages(1);
      assert.equal(question.method, 'elicitation/create');
      return { ...call, question, answer: (result) => send({ id: question.id, result }) };
    };
    return { headers, send, start, ask };
  }
  const assertWithdrawn = ({ method, params }, question) =>
    assert.deepEqual([method, params.requestId], ['notifications/cancelled', question.id]);

  test('a client that cannot ask gets the command', async (t) => {
    const file = await change();
    const sandboxd = await httpServerFor(t, {
      installation,
      args: ['--profile', 'sandboxd', '--tools', 'all'],
      env: { SANDBOX_IMAGE: 'sandbox-test/busybox' },
    });
    for (const [server, headers] of [
      [http, await openSession(http)],
      [http, await openSession(http, LEGACY, { elicitation: { url: {} } })],
      [http, await openSession(http, '2025-03-26', CAN_ASK)],
      [http, { ...(await openSession(http, LEGACY, CAN_ASK)), Accept: 'application/json' }],
      [http, ACCEPT_BOTH],
      [sandboxd, await openSession(sandboxd, LEGACY, CAN_ASK)],
    ]) {
      const params = { ...callOf(file.args), inputResponses: { approval: YES } };
      const response = await server.post(server.compose('tools/call', params), headers);
      assertNotApplied(await resultOf(response), file, 'NEEDS_APPROVAL', /cannot ask/);
    }
  });

  test("only the session that was asked can answer, and only under the question's id", async () => {
    const file = await change();
    const [session, stranger] = [await sessionOn(http), await sessionOn(http)];
    const call = await session.ask(file);
    await stranger.send({ id: call.question.id, result: YES });
    await http.post({ jsonrpc: '2.0', id: call.question.id, result: YES });
    await session.send({ id: call.id, result: YES });
    await call.answer({ action: 'decline' });
    assertNotApplied(await call.result(), file, 'DECLINED', /declined/);

    await call.answer(YES);
    assert.notEqual((await session.ask(file)).question.id, call.question.id);
    assert.equal(file.onHost(), null);
  });

  test('cancelling the call withdraws the question, and a yes to it is void', async () => {
    const file = await change();
    const session = await sessionOn(http);
    const call = await session.ask(file);
    await session.send({ method: 'notifications/cancelled', params: { requestId: call.id } });
    await call.stream.untilEnded();
    assert.equal(call.stream.messages.length, 2);
    assertWithdrawn(call.stream.messages[1], call.question);
    await call.answer(YES);
    await session.ask(file);
    assert.equal(file.onHost(), null);
  });

  test('ending the session withdraws the question', async () => {
    const session = await sessionOn(http);
    const call = await session.ask(await change());
    await http.fetch(http.url, { method: 'DELETE', headers: session.headers });
    await call.stream.untilEnded();
    assertWithdrawn(call.stream.messages[1], call.question);
  });

  test('a second call takes the open question over', async () => {
    const file = await change();
    const session = await sessionOn(http);
    const call = await session.ask(file);
    const second = session.start(file);
    assertNotApplied(await call.result(), file, 'NEEDS_APPROVAL', /stays open/);
    await call.answer(YES);
    assertApplied(await (await second).result(), file);
    assert.equal((await second).stream.messages.length, 1);
  });

  test('the end of standard input ends the call that waits for an answer', async (t) => {
    const server = await rawServerFor(t, { revision: null });
    await server.speak('2025-06-18', { elicitation: {} });
    const { experiment_id } = await server.call('create_experiment', { project_path: makeProject(server, {}) });
    await server.call('write_sandbox_file', { experiment_id, path: 'a', content: 'a' });
    const id = server.send('tools/call', callOf({ experiment_id }));
    const question = await server.until('it asks', () => server.messages.find(({ method }) => method));
    assert.deepEqual(await server.end(), { code: 0, signal: null });
    const [withdrawal, response] = server.messages.slice(-2);
    assertWithdrawn(withdrawal, question);
    assert.deepEqual([response.id, response.result.structuredContent.status], [id, 'NEEDS_APPROVAL']);
  });

  test('a person who takes longer than a call can wait', { concurrency: true }, async (t) => {
    // Long enough for all the cases to queue on one experiment, and still be asked.
    const hasty = await httpServerFor(t, { installation, env: { SANDBOX_MCP_MAX_WAIT_SECONDS: '8' } });
    const outwait = async () => {
      const [file, session] = [await change(), await sessionOn(hasty)];
      const call = await session.ask(file);
      assertNotApplied(await call.result(), file, 'NEEDS_APPROVAL', /stays open\. Call apply_changes again/);
      return { file, session, call };
    };
    const cases = {
      async 'has a yes written only by the next call of that session'() {
        const { file, session, call } = await outwait();
        await call.answer(YES);
        await (await sessionOn(hasty)).ask(file);
        assert.equal(file.onHost(), null);
        assertApplied(await (await session.start(file)).result(), file);
      },
      async 'has a no reported by the next call'() {
        const { file, session, call } = await outwait();
        await call.answer({ action: 'decline' });
        await call.answer(YES);
        assertNotApplied(await (await session.start(file)).result(), file, 'DECLINED', /declined/);
      },
      async 'is asked again if the client closed the form'() {
        const { file, session, call } = await outwait();
        await call.answer({ action: 'cancel' });
        await session.ask(file);
      },
      async 'is asked again if the yes is to older changes'() {
        const { file, session, call } = await outwait();
        await call.answer(YES);
        await experiment.writeFile(file.path, 'later\n');
        assert.match((await session.ask(file)).question.params.message, /^Nothing was written/);
        assert.equal(file.onHost(), null);
      },
      async 'has an outdated question replaced'() {
        const { file, session, call } = await outwait();
        await experiment.writeFile(file.path, 'later\n');
        const news = new MessageStream(await hasty.fetch(hasty.url, { headers: session.headers }));
        const second = await session.ask(file);
        assertWithdrawn((await news.untilMessages(1))[0], call.question);
        await call.answer(YES);
        await second.answer({ action: 'decline' });
        assertNotApplied(await second.result(), file, 'DECLINED', /declined/);
      },
    };
    await Promise.all(Object.entries(cases).map(([name, body]) => t.test(name, body)));
  });
});

async function resultOf(response) {
  const text = await response.text();
  return JSON.parse(/^data: (.*)$/m.exec(text)?.[1] ?? text).result.structuredContent;
}
