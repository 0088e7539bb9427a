import assert from 'node:assert/strict';
import { test } from 'node:test';
import { engineRequest } from '../support/engine.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { stateFilesHolding } from '../support/state-directory.mjs';
import { sha256 } from '../support/tree-hash.mjs';

const server = await sharedServer({
  FORWARDED: 'from the server',
  NOT_ASKED_FOR: 'withheld',
  GITHUB_TOKEN: 'withheld',
});

test('only the variables asked for go in: by name from the server, or as literals', async () => {
  const awkward = 'a=b "c" $HOME\né';
  const experiment = await server.createExperiment({
    environment_allowlist: [`LITERAL=${awkward}`, 'FORWARDED', 'EMPTY='],
    setup_commands: ['echo $FORWARDED'],
  });
  assert.deepEqual(experiment.created.environment_passed, ['EMPTY', 'FORWARDED', 'LITERAL']);
  assert.equal(experiment.created.setup_jobs[0].stdout, 'from the server\n');
  assert.equal(await experiment.output('printf "%s|%s" "$LITERAL" "${EMPTY-unset}"'), `${awkward}|`);
  assert.doesNotMatch(await experiment.output('env'), /withheld|SANDBOX_MCP_/);
});

test('values survive restarts of the server and the container, yet no store, log or engine record has them', async (t) => {
  const first = await serverFor(t, { args: ['--log-level', 'DEBUG'], env: { FORWARDED: 'unrecorded-1' } });
  const experiment = await first.createExperiment({
    environment_allowlist: ['FORWARDED', 'LITERAL=unrecorded-2'],
    objective: 'recorded-3',
  });
  // Output is stored as it is, so only a digest is printed.
  const assertIntact = async (through) =>
    assert.equal(
      await through.output('echo $FORWARDED $LITERAL | sha256sum'),
      `${sha256('unrecorded-1 unrecorded-2\n')}  -\n`,
    );
  await assertIntact(experiment);
  const containerId = await experiment.containerId();

  await first.kill();
  const second = await first.startAnother({ env: {} });
  await assertIntact(experiment.via(second));

  await second.kill();
  await engineRequest('POST', `/containers/${containerId}/restart?t=0`);
  const third = await first.startAnother({ env: {} });
  await assertIntact(experiment.via(third));

  assert.doesNotMatch(first.log + second.log + third.log, /unrecorded/);
  assert.doesNotMatch(JSON.stringify(await experiment.container()), /unrecorded/);
  assert.deepEqual(stateFilesHolding(first.installation, 'unrecorded'), []);
  assert.notDeepEqual(stateFilesHolding(first.installation, 'recorded-3'), []);
});
