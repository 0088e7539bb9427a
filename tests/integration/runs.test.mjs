import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { assertCode, assertFields, assertWarns, UTC_TIME } from '../support/assertions.mjs';
import { inspectContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { NamedSandbox } from '../support/runs.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { stateFilesHolding } from '../support/state-directory.mjs';

const NEVER = '0001-01-01T00:00:00Z';
const MIB = 1024 * 1024;

const server = await sharedServer();
const box = new NamedSandbox(server, `My_Chat-${process.pid}`);

const statuses = ({ commands }) => commands.map(({ status, exit_code }) => `${status} ${exit_code}`);

test('a run gives its handle, and its result when awaited', async () => {
  const result = await box.submit(['echo out; echo err >&2', { argv: ['printf', '%s', 'a b'] }], {
    await_completion: true,
  });
  const hash = createHash('sha256').update(box.identifier).digest('hex').slice(0, 8);
  assertFields(result, {
    tool: 'run_sandbox',
    run_id: /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/,
    events_url: `/mcp/events?run_id=${result.run_id}`,
    status_url: `/mcp/runs/${result.run_id}`,
    identifier: box.identifier,
    sandbox_name: `mcp-sbx-my-chat-${process.pid}-${hash}`,
    next: undefined,
  });
  const run = result.final;
  assertFields(run, {
    state: 'completed',
    error: undefined,
    artifacts: null,
    started_at: UTC_TIME,
    ended_at: UTC_TIME,
  });
  assertFields(run.commands[0], {
    index: 0,
    shell: 'echo out; echo err >&2',
    argv: undefined,
    cwd: '/workspace',
    status: 'completed',
    exit_code: 0,
    stdout: 'out\n',
    stderr: 'err\n',
    stdout_bytes: 4,
    stderr_bytes: 4,
    stdout_truncated: false,
    env: undefined,
  });
  assertFields(run.commands[1], {
    index: 1,
    shell: undefined,
    argv: ['printf', '%s', 'a b'],
    stdout: 'a b',
    stderr: undefined,
  });
  assert.deepEqual(await box.status(run), run);
  assert.equal((await inspectContainer(run.sandbox_container_id)).Name, `/${run.sandbox_name}`);
});

test('the text is a line that starts with the tool, then the same result indented', async () => {
  const args = { identifier: box.identifier, commands: [{ shell: 'true' }] };
  const { content, structuredContent } = await server.client.callTool({ name: 'run_sandbox', arguments: args });
  const [summary, ...json] = content[0].text.split('\n');
  assert.match(summary, /^run_sandbox/);
  assert.equal(json.join('\n'), JSON.stringify(structuredContent, null, 2));
  assert.ok(!('final' in structuredContent));
});

test('files and background processes last between runs, and identifiers keep them apart', async () => {
  await box.output('echo kept > note; sleep 1000 & echo $! > /tmp/lasting.pid');
  assert.equal(await box.output('cat note'), 'kept\n');
  assert.ok(await box.isAlive('lasting'));
  assert.equal(await new NamedSandbox(server).output('ls -A'), '');
});

test('commands run as 1000:1000 with no network, and as root on request', async () => {
  assert.equal(
    await box.output('stat -c %u:%g /workspace /artifacts; id -u; id -g'),
    '1000:1000\n1000:1000\n1000\n1000\n',
  );
  assert.equal(await box.output('id -u', { as_user: 'ROOT' }), '0\n');
  assert.equal(await box.output('id -u', { as_user: 'nobody' }), '1000\n');
  assert.equal(await box.output('ls /sys/class/net'), 'lo\n');
});

test('a failure stops the run, unless it is allowed or the run continues', async () => {
  const stopped = await box.run(['true', 'exit 3', 'true']);
  assertFields(stopped, { state: 'failed', error: 'command 1 failed with exit 3' });
  assert.deepEqual(statuses(stopped), ['completed 0', 'failed 3', 'queued 0']);
  assertFields(stopped.commands[2], { started_at: NEVER, ended_at: NEVER });

  const continued = await box.run(['exit 4', 'exit 5', 'true'], { continue_on_error: true });
  assertFields(continued, { state: 'failed', error: 'command 0 failed with exit 4' });
  assert.deepEqual(statuses(continued), ['failed 4', 'failed 5', 'completed 0']);

  const allowed = await box.run([{ shell: 'exit 6', allow_failure: true }, 'true']);
  assertFields(allowed, { state: 'completed', error: undefined });
  assert.deepEqual(statuses(allowed), ['failed 6', 'completed 0']);
});

test('a timeout is rounded up to seconds, kills the whole tree and keeps the output', async () => {
  const run = await box.run({
    shell: 'trap "" TERM; echo so far; sleep 1000 & echo $! > /tmp/slow.pid; wait',
    timeout_ms: 3001,
  });
  assertFields(run, { state: 'failed', error: 'command 0 timed out' });
  assertFields(run.commands[0], { status: 'timed_out', exit_code: 137, stdout: 'so far\n' });
  const { started_at, ended_at } = run.commands[0];
  assert.ok(Date.parse(ended_at) - Date.parse(started_at) > 4500, 'it had four seconds, and one of grace');
  assert.ok(!(await box.isAlive('slow')));
});

test('shell and argv are read as models send them', async () => {
  const run = await box.run([
    { shell: true, argv: ['echo', '$HOME'] },
    { shell: ' ', argv: ['echo', 'blank'] },
    { shell: 'bash', argv: ['echo', 'a', '|', 'tr', 'a', 'b'] },
  ]);
  assert.deepEqual(
    run.commands.map(({ stdout }) => stdout),
    ['$HOME\n', 'blank\n', 'b\n'],
  );
  const asText = {
    identifier: box.identifier,
    commands: '[{"shell": "echo x"}]',
    options: '{"await_completion": "true"}',
  };
  assert.equal((await server.call('run_sandbox', asText)).final.commands[0].stdout, 'x\n');
});

test('cwd may be anywhere, and one that is missing is named', async () => {
  const run = await box.run(['pwd', { shell: 'pwd', cwd: '/bin' }, { shell: 'pwd', cwd: '/missing' }], {
    default_cwd: '/tmp',
  });
  assert.deepEqual(
    run.commands.map(({ stdout }) => stdout),
    ['/tmp\n', '/bin\n', undefined],
  );
  assertFields(run.commands[2], { status: 'failed', stderr: /cannot enter \/missing/ });
});

test('variables reach the command, and neither the status, the store nor the log', async () => {
  const run = await box.run(
    [
      { shell: 'echo "$A $B $N" | rev', env: { B: 'own=b', N: 5 } },
      { argv: ['sh', '-c', 'echo $B$N | rev'], env: ['N=x', 'junk', 7] },
    ],
    { default_env: { A: 'marker-value', B: 'default' } },
  );
  assert.deepEqual(
    run.commands.map(({ stdout }) => stdout),
    ['5 b=nwo eulav-rekram\n', 'xtluafed\n'],
  );
  assert.deepEqual(Object.keys(run.commands[0].env), ['A', 'B', 'N']);
  assert.doesNotMatch(JSON.stringify(run) + server.log, /marker-value/);
  assert.deepEqual(stateFilesHolding(server.installation, 'marker-value'), []);
  assert.equal(await box.output('echo "[$A]"'), '[]\n');
});

test('a variable that looks like a credential is dropped, with a warning', async () => {
  const result = await box.submit(
    { shell: 'echo "[$API_TOKEN]"', env: { API_TOKEN: 'x' } },
    { await_completion: true },
  );
  assert.equal(result.final.commands[0].stdout, '[]\n');
  assertWarns(result, /API_TOKEN was dropped/);
  const default_env = Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`AWS_${n}`, '']));
  assert.equal((await box.submit('true', { default_env })).warnings.length, 21);
});

test('a flood keeps its head in whole characters, and its job has the tail', async () => {
  const run = await box.run('printf x; yes éé | tr -d "\\n" | head -c 5000000; echo; echo the end');
  const [command] = run.commands;
  assertFields(command, { stdout_truncated: true, stderr_truncated: false, stdout_bytes: MIB - 1 });
  assert.equal(command.stdout, `x${'é'.repeat(MIB / 2 - 1)}`);
  assert.match((await server.call('get_job_result', { job_id: command.job_id })).stdout, /the end\n$/);
});

test('more output than a message can hold is cut, and says so', async () => {
  const run = await box.run(Array(3).fill('head -c 1000000 /dev/zero'));
  for (const command of run.commands)
    assertFields(command, { status: 'completed', stdout_bytes: 1e6, stdout_truncated: true });
});

test('a run keeps 16 MiB of output in all', async () => {
  const { commands } = await box.run(Array(18).fill(`yes | head -c ${MIB}`));
  assert.deepEqual(
    commands.map(({ stdout_bytes }) => stdout_bytes),
    [...Array(16).fill(MIB), 0, 0],
  );
  assertFields(commands[17], { status: 'completed', stdout_truncated: true });
});

test('bad arguments are named, and make no sandbox', async () => {
  const identifier = 'never-made';
  const commands = [{ shell: 'true' }];
  for (const [args, argument] of [
    [{ commands }, 'identifier'],
    [{ identifier: 'a/b', commands }, 'identifier'],
    [{ identifier: 'x'.repeat(37), commands }, 'identifier'],
    [{ identifier, commands: [] }, 'commands'],
    [{ identifier, commands: ['ls'] }, 'commands[0]'],
    [{ identifier, commands: [...commands, {}] }, 'commands[1]'],
    [{ identifier, commands: [{ command: 'ls' }] }, 'commands[0].command'],
    [{ identifier, commands: [{ shell: 'true', cwd: 'sub' }] }, 'commands[0].cwd'],
    [{ identifier, commands: [{ shell: 'true', timeout_ms: 86_400_001 }] }, 'commands[0].timeout_ms'],
    [{ identifier, commands: [{ shell: 'true', env: { 'A=secret': '' } }] }, 'commands[0].env'],
    [{ identifier, commands: [{ shell: 'x'.repeat(130_000) }] }, 'commands[0]'],
    [{ identifier, commands, options: { ttl: 5 } }, 'options.ttl'],
    [{ identifier, commands, options: { default_cwd: '.' } }, 'options.default_cwd'],
  ]) {
    const error = await server.refusal('run_sandbox', args);
    assertCode(error, 'INVALID_ARGUMENT', { argument });
    assert.doesNotMatch(error.text, /secret/);
  }
  const { result } = await server.call('list_experiments', { limit: 100 });
  assert.ok(result.length > 0 && !result.some(({ project_name }) => project_name === identifier));
});

test('when the wait runs out, final is null and the run goes on', async () => {
  const result = await box.submit('until [ -e /tmp/late ]; do sleep 0.02; done; echo done', {
    await_completion: true,
    await_timeout_ms: 50,
  });
  assertFields(result, { final: null, next: new RegExp(`sandbox://runs/${result.run_id}`) });
  await box.release('late');
  assert.equal((await box.untilEnded(result)).commands[0].stdout, 'done\n');
});

test('locking runs take turns in order, and others overlap with them', async () => {
  const first = await box.hold('lock', { lock_sandbox: true });
  const later = await Promise.all(
    [1, 2, 3, 4].map((n) => box.submit([`echo ${n}a >> order`, `echo ${n}b >> order`], { lock_sandbox: true })),
  );
  assert.equal(await box.output('cat order 2>/dev/null; echo free'), 'free\n');
  assertFields(await box.status(later[0]), { state: 'queued', started_at: NEVER });
  await box.release('lock');
  await Promise.all([first, ...later].map((run) => box.untilEnded(run)));
  assert.equal(await box.output('xargs < order'), '1a 1b 2a 2b 3a 3b 4a 4b\n');
});

test('an awaited run reports progress, and cancelling the call ends it', async () => {
  const abort = new AbortController();
  const call = box.submit(
    ['echo $$ > /tmp/busy.pid; echo busy; sleep 1000', 'touch after'],
    { await_completion: true },
    {
      signal: abort.signal,
      onprogress: ({ message }) => message.includes('busy') && abort.abort(),
    },
  );
  await assert.rejects(call);
  const [newest] = (await server.read('sandbox://runs')).runs;
  assertFields(await box.untilEnded(newest), { state: 'failed', error: /cancelled/ });
  assert.ok(!(await box.isAlive('busy')));
  assert.equal(await box.output('ls after || true'), '');
});

test('the sandbox is an experiment, whose tools work on it', async () => {
  const own = new NamedSandbox(server);
  const { experiment_id } = await own.run('echo hello > made.txt');
  assert.deepEqual((await server.call('inspect_changes', { experiment_id })).files_created, ['made.txt']);
  await server.call('write_sandbox_file', { experiment_id, path: 'given.txt', content: 'hi' });
  assert.equal(await own.output('echo ! >> given.txt; cat given.txt'), 'hi!\n');
  await server.call('destroy_experiment', { experiment_id });
  assert.equal(await own.output('ls -A'), '');
});

test('runs show among the actors, under their manager', async () => {
  const held = await box.hold('actors');
  const { actors } = await server.read('sandbox://actors');
  assertFields(
    actors.find(({ id }) => id === held.run_id),
    { kind: 'run', parent: 'run_manager', state: 'running' },
  );
  await box.release('actors');
  await eventually(
    'it has left',
    async () => !(await server.read('sandbox://actors')).actors.some(({ kind }) => kind === 'run'),
  );
});

test('shell text gets a login bash where the image has one, and argv needs no shell', async (t) => {
  const [debian, empty] = await Promise.all(
    ['debian', 'empty'].map(
      async (name) =>
        new NamedSandbox(await serverFor(t, { env: { SANDBOX_MCP_DEFAULT_BASE_IMAGE: `sandbox-test/${name}` } })),
    ),
  );
  assert.equal(await debian.output('shopt -q login_shell && echo login'), 'login\n');
  assertFields((await empty.run('true')).commands[0], { exit_code: 127, hint: 'Pass argv instead of shell.' });
});

test('--tools offers one family, and an operator’s user rules out root', async (t) => {
  const runs = await serverFor(t, { args: ['--tools', 'runs'], env: { SANDBOX_MCP_SANDBOX_USER: '1234' } });
  assert.deepEqual(
    runs.tools.map(({ name }) => name),
    ['run_sandbox', 'delete_sandbox', 'restart_sandbox'],
  );
  assert.doesNotMatch(runs.client.getInstructions(), /create_experiment/);
  const own = new NamedSandbox(runs);
  assert.equal(await own.output('id -u'), '1234\n');
  await assert.rejects(own.run('true', { as_user: 'root' }), { code: 'POLICY_VIOLATION' });

  const experiments = await serverFor(t, { args: ['--tools', 'experiments'] });
  assert.deepEqual(
    experiments.tools.map(({ name }) => name),
    server.tools.slice(0, -3).map(({ name }) => name),
  );
});
