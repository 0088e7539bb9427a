import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from '../support/eventually.mjs';
import { Experiment, gate } from '../support/experiment.mjs';
import { rawServerFor } from '../support/raw-server.mjs';
import { LEGACY, MODERN } from '../support/server.mjs';

const progressOf = (server) => server.messages.filter(({ method }) => method === 'notifications/progress');

const execute = (server, { id }, command, _meta) =>
  server.send('tools/call', { name: 'execute_experiment', arguments: { experiment_id: id, command }, _meta });

async function assertNeverAnswered(server, id) {
  await server.end();
  assert.deepEqual(
    server.messages.filter((message) => message.id === id),
    [],
  );
}

for (const revision of [MODERN, LEGACY]) {
  test(`on ${revision} progress rises, goes only to a request with a token, and stops at its answer`, async (t) => {
    const server = await rawServerFor(t, { revision });
    const experiment = new Experiment(server, await server.call('create_experiment'));
    const silent = execute(server, experiment, gate());
    const watched = execute(server, experiment, `echo working; ${gate()}`, { progressToken: 'watched' });
    await server.until('progress is reported twice', () => progressOf(server).length >= 2);
    await experiment.open();
    await Promise.all([server.response(silent), server.response(watched)]);
    await server.end();

    const reports = progressOf(server).map(({ params }) => params);
    assert.deepEqual([...new Set(reports.map(({ progressToken }) => progressToken))], ['watched']);
    reports.slice(1).forEach(({ progress }, before) => assert.ok(progress > reports[before].progress));
    const afterAnswer = server.messages.slice(server.messages.findIndex(({ id }) => id === watched));
    assert.deepEqual(
      afterAnswer.filter(({ method }) => method),
      [],
    );
  });

  test(`on ${revision} a cancelled command is killed and its request gets no answer`, async (t) => {
    const server = await rawServerFor(t, { revision });
    const experiment = new Experiment(server, await server.call('create_experiment'));
    const requestId = execute(server, experiment, 'setsid sleep 600 & sleep 600 & wait');
    await experiment.untilProcesses('sleep 600', 2);

    server.notify('notifications/cancelled', { requestId });

    await eventually('the experiment is cancelled', async () => (await experiment.status()) === 'CANCELLED');
    assert.equal(await experiment.countProcesses('sleep 600'), 0);
    assert.equal((await experiment.resource('logs')).jobs[0].status, 'CANCELLED');
    assert.equal(await experiment.output('echo alive'), 'alive\n');
    await assertNeverAnswered(server, requestId);
  });
}

test('cancelling a wait for a background job leaves the job running', async (t) => {
  const server = await rawServerFor(t);
  const experiment = new Experiment(server, await server.call('create_experiment'));
  const job_id = await experiment.start(gate());
  const requestId = server.send('tools/call', { name: 'get_job_result', arguments: { job_id } });
  await server.call('get_job_status', { job_id });

  server.notify('notifications/cancelled', { requestId });

  await server.call('get_job_status', { job_id });
  await experiment.open();
  assert.equal((await server.call('get_job_result', { job_id })).exit_code, 0);
  await assertNeverAnswered(server, requestId);
});

for (const [when, isDue] of [
  ['once it is recorded', async (server) => (await server.call('list_experiments')).result.length > 0],
  [
    'during its setup',
    async (server) => {
      const [listed] = (await server.call('list_experiments')).result;
      return listed && (await new Experiment(server, listed).resource('logs')).jobs[0]?.status === 'RUNNING';
    },
  ],
]) {
  test(`a creation cancelled ${when} leaves no container and no network`, async (t) => {
    const server = await rawServerFor(t);
    const requestId = server.send('tools/call', {
      name: 'create_experiment',
      arguments: { network_mode: 'restricted', setup_commands: ['sleep 600'] },
    });
    await eventually('the creation is under way', () => isDue(server));

    server.notify('notifications/cancelled', { requestId });

    const { installation } = server;
    await eventually(
      'the creation is over',
      async () => (await server.call('list_experiments')).result[0].status !== 'CREATING',
    );
    await eventually('its container is gone', async () => (await installation.containers()).length === 0);
    await eventually('its network is gone', async () => (await installation.networks()).length === 0);
    await assertNeverAnswered(server, requestId);
    assert.deepEqual(await installation.containers(), []);
  });
}
