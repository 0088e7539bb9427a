import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertWarns } from '../support/assertions.mjs';
import { engineRequest } from '../support/engine.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { stateFilesHolding } from '../support/state-directory.mjs';
import { sha256 } from '../support/tree-hash.mjs';

const DENIED = [
  'MY_SECRET',
  'db_password',
  'PASSWD',
  'GITHUB_TOKEN',
  'MY_CREDENTIAL',
  'SESSION_ID',
  'COOKIE',
  'BASIC_AUTH',
  'SIGNING_KEY',
  'TLS_CERT',
  'SSH_AGENT_PID',
  'GPG_KEY',
  'APIKEY',
  'My_Api_Key',
  'ACCESS_KEY',
  'PRIVATE_KEY',
  'DATABASE_URL',
  'AZURE_CLIENT_ID',
  'AWS_PROFILE',
  'AWS_REGION',
];

const server = await sharedServer({
  FORWARDED: 'from the server',
  NOT_ASKED_FOR: 'withheld',
  ...Object.fromEntries(DENIED.map((name) => [name, 'withheld'])),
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

for (const [how, entry] of [
  ['by name', (name) => name],
  ['as literals', (name) => `${name}=withheld`],
]) {
  test(`credential-like names are dropped with a warning when asked for ${how}`, async () => {
    const experiment = await server.createExperiment({ environment_allowlist: DENIED.map(entry) });
    assert.deepEqual(experiment.created.environment_passed, []);
    for (const name of DENIED) assertWarns(experiment.created, new RegExp(`\\b${name}\\b`));
    assert.doesNotMatch(JSON.stringify(experiment.created) + (await experiment.output('env')), /withheld/);
  });
}

test('short parts of the denylist match whole words only', async () => {
  const names = ['CERTAINTY', 'GIT_AUTHOR_NAME', 'KEYBOARD'];
  const { created } = await server.createExperiment({ environment_allowlist: names.map((name) => `${name}=x`) });
  assert.deepEqual(created.environment_passed, names);
});

test('unset and malformed names are dropped with a warning', async () => {
  const { created } = await server.createExperiment({
    environment_allowlist: ['NEVER_SET', '1ST=x', 'TWO WORDS=x', '=x'],
  });
  assert.deepEqual(created.environment_passed, []);
  assertWarns(created, /NEVER_SET/);
  assert.equal(created.warnings.filter((warning) => warning.includes('malformed')).length, 3);
});

test('the operator can turn the denylist off', async (t) => {
  const lax = await serverFor(t, { env: { SANDBOX_MCP_STRICT_ENV_DENYLIST: 'false' } });
  const experiment = await lax.createExperiment({ environment_allowlist: ['MY_TOKEN=passed'] });
  assert.equal(await experiment.output('echo $MY_TOKEN'), 'passed\n');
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
