import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertWarns } from '../support/assertions.mjs';
import { link, makeProject, makeRepository, named, writeTree } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { stateFilesHolding } from '../support/state-directory.mjs';

const SECRET = 'made-up-secret-for-a-test';
const SECRET_PATHS = [
  '.env',
  '.env.production',
  'tls.pem',
  'tls.key',
  'store.p12',
  'store.pfx',
  'id_rsa',
  'id_ed25519.pub',
  '.netrc',
  '.git-credentials',
  '.ssh/config',
  '.aws/config',
  '.gnupg/ring',
  '.kube/config',
  'credentials.json',
  'service-account-prod.json',
  'deep/down/.env',
  'upper/.ENV',
  'upper/TLS.Pem',
  'upper/ID_RSA',
  'upper/.SSH/config',
  'upper/Credentials.JSON',
];
const LOOKALIKES = ['.environment', 'env.js', 'keys.js', 'pem.md'];
const TREE = { ...Object.fromEntries(SECRET_PATHS.map((path) => [path, SECRET])), ...named(LOOKALIKES) };
const NPMRC = `engine-strict=true\n//registry.example.invalid/:_authToken=${SECRET}\n_auth = ${SECRET}\n_password=${SECRET}\nfund=false\n`;

const server = await sharedServer();

const bind = (project_path) => server.createExperiment({ project_path, mount_strategy: 'READ_ONLY_BIND_MOUNT' });

/** All that can be read in the workspace, through links too. */
const everything = async (experiment) => (await experiment.run('find -L . -type f -exec cat {} +')).stdout;

for (const [where, make] of [
  ['a plain folder', makeProject],
  ['a repository that tracks them', makeRepository],
]) {
  test(`secrets in any letter case are not copied from ${where}, nor stored`, async () => {
    const experiment = await server.createExperiment({ project_path: make(server, TREE) });
    assert.deepEqual(await experiment.files(), LOOKALIKES);
    assertWarns(experiment.created, new RegExp(`\\b${SECRET_PATHS.length}\\b.*\\.env`));
    assert.equal(experiment.created.skipped.find(({ reason }) => /secret/i.test(reason)).count, SECRET_PATHS.length);
    assert.deepEqual(await experiment.changedPaths(), { created: [], modified: [], deleted: [] });
    assert.deepEqual(stateFilesHolding(server.installation, SECRET), []);
  });
}

test('a link to a secret brings nothing of it in', async () => {
  const experiment = await server.createExperiment({
    project_path: makeProject(server, { '.env': SECRET, a: 'seen', config: link('.env') }),
  });
  assert.equal(await everything(experiment), 'seen');
});

test('an example of an env file goes in only if it is tracked', async () => {
  const examples = ['.env.example', '.env.sample', '.env.template'];
  const project_path = writeTree(makeRepository(server, named(examples)), named(['untracked/.env.example']));
  assert.deepEqual(await (await server.createExperiment({ project_path })).files(), examples);
});

test('.npmrc loses its credential lines, with a warning, and that is no change', async () => {
  const experiment = await server.createExperiment({
    project_path: makeProject(server, { '.npmrc': NPMRC, 'app/.npmrc': NPMRC }),
  });
  for (const path of ['.npmrc', 'app/.npmrc'])
    assert.equal(await experiment.readFile(path), 'engine-strict=true\nfund=false\n');
  assertWarns(experiment.created, /\.npmrc/);
  assert.deepEqual((await experiment.changedPaths()).modified, []);
  assert.deepEqual(stateFilesHolding(server.installation, SECRET), []);
});

test('an .npmrc without credentials goes in whole, with no warning', async () => {
  const experiment = await server.createExperiment({ project_path: makeProject(server, { '.npmrc': 'fund=false\n' }) });
  assert.equal(await experiment.readFile('.npmrc'), 'fund=false\n');
  assert.doesNotMatch(experiment.created.warnings.join(), /npmrc/);
});

test('a bind mount hides secrets, in folders that a copy would leave out too', async () => {
  const experiment = await bind(makeProject(server, { ...TREE, 'node_modules/x/.env': SECRET, config: link('.env') }));
  assert.deepEqual((await everything(experiment)).split('\n').filter(Boolean).sort(), LOOKALIKES);
});

test('a bind mount hides the credentials in .npmrc', async () => {
  const seen = await everything(await bind(makeProject(server, { '.npmrc': NPMRC, a: 'visible' })));
  assert.match(seen, /visible/);
  assert.ok(!seen.includes(SECRET), seen);
});
