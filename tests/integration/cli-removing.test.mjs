// `rm` and `prune`.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { jsonOf, outputOf, runProgram } from '../support/command-line.mjs';
import { inspectContainer, startContainer, stopContainer } from '../support/engine.mjs';
import { gate } from '../support/experiment.mjs';
import { makeProject } from '../support/project.mjs';
import { terminalFor } from '../support/pty.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { query, stateEntries } from '../support/state-directory.mjs';

const shared = await sharedServer();

const DAY_MS = 86_400_000;

async function changed(server, text = 'work') {
  const experiment = await server.createExperiment({ project_path: makeProject(server, { base: `${text} base\n` }) });
  await experiment.output(`echo ${text} >file`);
  return experiment;
}

async function destroyed(server, text, daysAgo) {
  const experiment = await changed(server, text);
  await experiment.call('collect_artifacts', { patterns: ['file'] });
  await experiment.call('destroy_experiment');
  query(
    server.installation,
    `UPDATE transitions SET at = at - ${daysAgo * DAY_MS} WHERE experiment_id = '${experiment.id}'`,
  );
  return experiment;
}

test('rm destroys each sandbox that it can, and says that the patch is kept', async () => {
  const { installation } = shared;
  const [first, second] = await Promise.all([changed(shared), shared.createExperiment()]);

  const { status, stdout, stderr } = runProgram(installation, ['rm', first.id, 'nothing', second.id]);

  assert.equal(status, 1);
  assert.match(
    stdout,
    new RegExp(`^${first.id} is destroyed\\. Its patch is kept.*\\n${second.id} is destroyed\\.\\n$`),
  );
  assert.match(stderr, /^error: There is no experiment 'nothing'.*\n$/);
  assert.deepEqual([await first.container(), await second.container()], [null, null]);
  assert.match(outputOf(installation, ['diff', first.id]), /^\+work$/m);
  assertFields(jsonOf(installation, ['rm', first.id])[0], { experiment_id: first.id, already_destroyed: true });
});

test("rm refuses while a server's command runs, and --force kills it but still saves the patch", async () => {
  const { installation } = shared;
  const busy = await changed(shared);
  const job_id = await busy.start(gate());

  assertFields(runProgram(installation, ['rm', busy.id]), { status: 1, stderr: new RegExp(`rm --force ${busy.id}`) });
  assert.equal(await busy.status(), 'RUNNING');
  outputOf(installation, ['rm', '--force', busy.id]);

  assert.equal(await busy.container(), null);
  assertFields(await shared.call('get_job_status', { job_id }), { status: 'CANCELLED' });
  assert.match(outputOf(installation, ['diff', busy.id]), /^\+work$/m);
});

test('rm keeps a sandbox whose patch cannot be saved, and names the flag that discards it', async () => {
  const { installation } = shared;
  const crowded = await shared.createExperiment();
  await crowded.output('touch a b c d e f g h');
  const env = { SANDBOX_MCP_MAX_PROJECT_FILES: '1' };

  const { status, stderr } = runProgram(installation, ['rm', crowded.id], env);

  assert.equal(status, 1);
  assert.match(stderr, /The sandbox was kept.*run `sandbox-mcp rm --force/);
  assertFields(runProgram(installation, ['rm', '-f', crowded.id], env), { status: 0, stderr: /discarded/ });
  assert.equal(await crowded.container(), null);
});

test('prune shows and asks, then takes what is stopped, old or orphaned, and nothing else', async (t) => {
  const server = await serverFor(t);
  const { installation } = server;
  await server.untilSwept();
  const [live, stopped, recent, old] = await Promise.all([
    changed(server, 'live'),
    changed(server, 'stopped'),
    destroyed(server, 'recent', 6),
    destroyed(server, 'old', 8),
  ]);
  await stopContainer(await stopped.containerId());
  const orphan = await startContainer({
    Image: 'sandbox-test/busybox',
    Cmd: ['sleep', '600'],
    HostConfig: { NetworkMode: 'none' },
    Labels: {
      'sandbox-mcp.managed': 'true',
      'sandbox-mcp.id': 'exp_000000000000',
      'sandbox-mcp.instance': installation.instanceId,
    },
  });

  const planned = { destroyed: [stopped.id], forgotten: [old.id], orphans: 1 };
  assertFields(jsonOf(installation, ['prune', '--dry-run']), { status: 'DRY_RUN', ...planned });
  assertFields(jsonOf(installation, ['prune', '-n', '--older-than', '30d']), { destroyed: [], forgotten: [] });
  assertFields(runProgram(installation, ['prune']), { status: 1, stderr: /Pass --yes/ });
  const terminal = terminalFor(t, installation, ['prune']);
  await terminal.until(new RegExp(`${stopped.id} +STOPPED[^]*never applied are lost with ${old.id}\\.[^]*\\[y/N\\]`));
  terminal.type('y\n');

  assertFields(await terminal.ended(), { status: 0, text: /Destroyed 1 sandbox\. Forgot 1 .* 1 orphan\. Freed \d/ });
  assert.deepEqual([await inspectContainer(orphan), await stopped.container()], [null, null]);
  assert.deepEqual(
    outputOf(installation, ['ls', '-aq']).trim().split('\n').sort(),
    [live.id, stopped.id, recent.id].sort(),
  );
  assert.match(outputOf(installation, ['diff', stopped.id]), /^\+stopped$/m);
  assert.match(outputOf(installation, ['diff', recent.id]), /^\+recent$/m);
  assert.equal(await live.output('cat file'), 'live\n');
  assert.equal(outputOf(installation, ['prune']), 'Nothing to prune.\n');

  outputOf(installation, ['rm', live.id]);
  assert.equal(jsonOf(installation, ['prune', '--yes', '--older-than', '0']).forgotten.length, 3);
  assert.deepEqual(
    stateEntries(installation).filter((path) => /\/(contents|artifacts)\/./.test(path)),
    [],
  );
  assert.deepEqual(query(installation, 'SELECT 1 FROM trees UNION ALL SELECT 1 FROM jobs'), []);
});

test('prune takes nothing that came after its question, and spares a recent apply', async (t) => {
  const server = await serverFor(t);
  const { installation } = server;
  const [applied, late] = await Promise.all([destroyed(server, 'applied', 8), changed(server)]);
  outputOf(installation, ['apply', '--yes', applied.id]);
  assert.deepEqual(jsonOf(installation, ['prune', '--yes']).forgotten, []);

  const terminal = terminalFor(t, installation, ['prune', '--older-than', '0']);
  await terminal.until(new RegExp(`no longer be undone, for ${applied.id}[^]*\\[y/N\\]`));
  await late.call('destroy_experiment');
  terminal.type('y\n');

  assert.doesNotMatch((await terminal.ended()).text, /never applied/);
  assert.equal(outputOf(installation, ['ls', '-aq']), `${late.id}\n`);
});
