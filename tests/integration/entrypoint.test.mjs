import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode, assertFields, assertWarns } from '../support/assertions.mjs';
import { eventually } from '../support/eventually.mjs';
import { gate } from '../support/experiment.mjs';
import { serverFor } from '../support/server.mjs';
import { imageFor } from '../support/service-image.mjs';

const SERVICE = 'echo start >>/starts; echo "ready in $PWD, run $(wc -l </starts)"; exec sleep 4321';

async function serviceFor(t, { script = SERVICE, env, ...args } = {}) {
  const server = await serverFor(t, { env });
  const base_image = await imageFor(t, { Entrypoint: ['sh', '-c'], Cmd: [script], WorkingDir: '/etc' });
  const experiment = await server.createExperiment({ base_image, run_entrypoint: true, ...args });
  const job_id = experiment.created.entrypoint_job_id;
  const look = (more, on = server) => on.call('get_job_result', { job_id, ...more });
  return { server, experiment, job_id, look };
}

test('the entrypoint is a job with no timeout, no slot and no hold on the experiment', async (t) => {
  const { experiment, job_id, look } = await serviceFor(t, {
    env: { SANDBOX_MCP_MAX_CONCURRENT_JOBS_PER_EXPERIMENT: '1' },
    timeout: 1,
  });
  assertFields(experiment.created, { setup_jobs: [], next: new RegExp(job_id) });
  assertFields(await look({ wait_for: 'ready' }), { matched: true, stdout: 'ready in /etc, run 1\n' });

  assertFields(await experiment.run('sleep 100'), { status: 'TIMEOUT' });
  await experiment.output('true');

  assertFields(await look(), { status: 'RUNNING', next: /wait_for/ });
  assertFields(await experiment.call('get_experiment'), {
    status: 'READY',
    commands_run: 2,
    entrypoint_job_id: job_id,
  });
  assertFields((await experiment.resource('logs')).jobs[0], { job_id, kind: 'entrypoint', status: 'RUNNING' });
});

test('setup commands run beside it', async (t) => {
  await serviceFor(t, { setup_commands: ['until [ -e /starts ]; do sleep 0.02; done'] });
});

test('it holds no lock, and outlives a server that dies with another job running', async (t) => {
  const { server, experiment, job_id, look } = await serviceFor(t);
  const second = await server.startAnother();
  await experiment.via(second).writeFile('file', '');
  const running = await experiment.start(gate());
  await server.untilJob(running, 'RUNNING');

  await server.kill();

  await second.untilJob(running, 'FAILED');
  assertFields(await look({ wait_for: 'ready' }, second), { status: 'RUNNING', stdout: 'ready in /etc, run 1\n' });
  assertFields(await second.call('cancel_job', { job_id }), { status: 'CANCELLED' });
  assert.equal(await experiment.via(second).countProcesses('sleep 4321'), 0);
});

test('it never waits for a reader, and a late one gets the start and the end of its output', async (t) => {
  const script = `touch /begun; ${gate()}; seq 1000000; exec sleep 4321`;
  const { server, experiment, look } = await serviceFor(t, { script });
  await eventually('it has begun', async () => (await experiment.execDirectly('ls', '/')).includes('begun'));
  await server.kill();
  await experiment.open();
  await experiment.untilProcesses('sleep 4321', 1);

  const job = await look({ wait_for: '^1000000$' }, await server.startAnother());

  assertFields(job, { matched: true, stdout: /^1\n2\n[^]*bytes omitted/, stdout_bytes: 6_888_896 });
});

test('it does not keep the sandbox awake, is asked to end, and starts again on waking', async (t) => {
  const { experiment, look } = await serviceFor(t, {
    script: `trap 'echo clean >/ended; exit' TERM; ${SERVICE.replace('exec sleep 4321', 'sleep 4321 & wait')}`,
    env: { SANDBOX_MCP_IDLE_MINUTES: '0.05' },
  });
  await eventually('it has stopped', async () => !(await experiment.container()).State.Running);

  await eventually('it shows as stopped', async () => (await look()).warnings.some((text) => /has stopped/.test(text)));
  assert.equal((await experiment.container()).State.Running, false);

  const job = await experiment.run('cat /ended');

  assertFields(job, { stdout: 'clean\n' });
  assertWarns(job, /entrypoint starts anew/);
  assertFields(await look({ wait_for: 'ready' }), { status: 'RUNNING', stdout: 'ready in /etc, run 2\n' });
});

test('one that ends shows why, and leaves the experiment usable', async (t) => {
  const { experiment, look } = await serviceFor(t, { script: 'echo broken >&2; exit 7' });
  assertFields(await look({ wait_for: 'ready' }), {
    status: 'COMPLETED',
    exit_code: 7,
    stderr: 'broken\n',
    matched: false,
  });
  assert.equal(await experiment.status(), 'READY');
});

test('a destroy ends it, through whichever server, and answers whoever waits', async (t) => {
  const { server, experiment, look } = await serviceFor(t);
  const second = await server.startAnother();
  await look({ wait_for: 'ready' });
  const waiting = look({ wait_for: 'never' });

  await experiment.via(second).call('destroy_experiment');

  assertFields(await waiting, { status: 'CANCELLED', stdout: /ready/ });
});

for (const discard_changes of [false, true]) {
  test(`the server that follows it can destroy the sandbox, with discard_changes ${discard_changes}`, async (t) => {
    const { experiment, look } = await serviceFor(t);
    await look({ wait_for: 'ready' });
    assertFields(await experiment.call('destroy_experiment', { discard_changes }), { status: 'DESTROYED' });
    assertFields(await look(), { status: 'CANCELLED', stdout: /ready/ });
  });
}

test('a cancel is a cancel to every server that follows it', async (t) => {
  const { server, job_id, look } = await serviceFor(t);
  const second = await server.startAnother();
  await Promise.all([look({ wait_for: 'ready' }), look({ wait_for: 'ready' }, second)]);
  const results = await Promise.all([look({ wait_for: 'never' }), second.call('cancel_job', { job_id })]);
  assert.deepEqual(
    [...results, await look()].map(({ status }) => status),
    Array(3).fill('CANCELLED'),
  );
});

test('its output can be read while a setup command still waits', async (t) => {
  const server = await serverFor(t, { env: { SANDBOX_MCP_MAX_WAIT_SECONDS: '1' } });
  const base_image = await imageFor(t, { Entrypoint: ['sh', '-c'], Cmd: [SERVICE] });
  const { experiment_id } = await server.call('create_experiment', {
    base_image,
    run_entrypoint: true,
    setup_commands: [gate()],
  });
  const job_id = await eventually(
    'it has started',
    async () => (await server.call('get_experiment', { experiment_id })).entrypoint_job_id,
  );
  for (const on of [server, await server.startAnother()]) {
    await eventually(
      'it is ready',
      async () => (await on.call('get_job_result', { job_id, wait_for: 'ready' })).matched,
    );
  }
});

test('an image with nothing to run is refused, and nothing is left', async (t) => {
  const server = await serverFor(t);
  const base_image = await imageFor(t, { Entrypoint: [''], Cmd: [''] });
  assertCode(await server.refusal('create_experiment', { base_image, run_entrypoint: true }), 'INVALID_IMAGE');
  assert.deepEqual(await server.installation.containers(), []);
});

test('a database that wants a password says how to do without', async (t) => {
  const own = await serverFor(t);
  const database = { base_image: 'sandbox-test/postgres', run_entrypoint: true, environment_allowlist: ['POSTGRES_PASSWORD=x'] };
  const { created } = await own.createExperiment(database);
  assertWarns(created, /POSTGRES_PASSWORD was dropped/);
  const job = await own.call('get_job_result', { job_id: created.entrypoint_job_id, wait_for: 'ready to accept' });
  assertFields(job, { status: 'COMPLETED', matched: false, hint: /POSTGRES_HOST_AUTH_METHOD=trust/ });
});
