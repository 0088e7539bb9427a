// Files that have a secret's name, but are no secret.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Pair } from '../support/applying.mjs';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { git, makeRepository, named, writeTree } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const block = (kind) => `-----BEGIN ${kind}-----\nbWFkZSB1cA==\n-----END ${kind}-----\n`;
const FIXTURES = ['testdata/.ssh/id_rsa', 'testdata/key.pem', 'tests/fixtures/.env'];
const ALL = ['certs/ca.pem', ...FIXTURES];

const server = await sharedServer();

function makeProject() {
  const root = makeRepository(server, {
    ...named([...FIXTURES, 'testdata/edited.key', 'testdata/staged.key', 'config/key.pem']),
    'certs/both.pem': block('CERTIFICATE') + block('PRIVATE KEY'),
  });
  writeTree(root, { 'testdata/edited.key': 'real', 'testdata/staged.key': 'real', 'certs/ca.pem': block('CERTIFICATE') });
  git(root, ['add', 'testdata/staged.key']);
  return writeTree(root, named(['testdata/untracked.pem', 'testdata/.ssh/config']));
}

test('committed, unchanged test data and certificates go in, also to a fork and a replay', async () => {
  const experiment = await server.createExperiment({ project_path: makeProject() });
  const [fork] = await experiment.fork('one');
  for (const each of [experiment, fork, await experiment.replay()]) assert.deepEqual(await each.files(), ALL);
  assert.equal(await fork.output('cat testdata/key.pem'), 'testdata/key.pem\n');
});

test('a fixture that the agent edits is applied and outlives a sync, but a real key does not come in', async () => {
  const pair = await Pair.from(server, makeProject());
  await pair.inSandbox('echo regenerated >testdata/key.pem');
  assertFields(pair.apply(), { status: 'APPLIED' });
  pair.write('tests/fixtures/.env', 'real');

  assertFields(await pair.sync(), { status: 'SYNCED', updated: [], deleted: [] });

  assert.equal(await pair.inSandbox('cat tests/fixtures/.env'), 'tests/fixtures/.env\n');
  await pair.inSandbox('echo again >testdata/key.pem');
  assert.deepEqual(await pair.experiment.changedPaths(), { created: [], modified: ['testdata/key.pem'], deleted: [] });
});

test('the operator can turn each off, and copies then refuse what has them', async () => {
  const project_path = makeProject();
  const earlier = await server.createExperiment({ project_path });
  for (const [name, kept] of [
    ['SANDBOX_MCP_COPY_FIXTURES', ['certs/ca.pem']],
    ['SANDBOX_MCP_COPY_CERTIFICATES', FIXTURES],
  ]) {
    const strict = await server.startAnother({ env: { [name]: 'false' } });
    assert.deepEqual(await (await strict.createExperiment({ project_path })).files(), kept);
    assertCode(await earlier.via(strict).refusal('replay_experiment'), 'POLICY_VIOLATION');
  }
});
