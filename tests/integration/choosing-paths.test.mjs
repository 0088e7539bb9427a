import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertCode, assertFields, assertWarns } from '../support/assertions.mjs';
import { git, makeProject, makeRepository, named, writeTree } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

const TRACKED = ['.gitignore', 'README.md', 'app/[id].tsx', 'docs/big.mp4', 'docs/guide.md', 'src/a.js', 'src/b.ts'];
const project_path = writeTree(
  makeRepository(server, { ...named(TRACKED), '.gitignore': 'node_modules/\ngenerated/\n*.local\n' }),
  named([
    'node_modules/pkg/index.js',
    'node_modules/pkg/test.pem',
    'generated/deep/keep.json',
    'generated/deep/drop.txt',
    'src/settings.local',
    '.env',
  ]),
);
const create = (args) => server.createExperiment({ project_path, ...args });

for (const [glob, gone] of [
  ['docs/', ['docs/big.mp4', 'docs/guide.md']],
  [join(project_path, 'docs'), ['docs/big.mp4', 'docs/guide.md']],
  ['docs/**', ['docs/big.mp4', 'docs/guide.md']],
  ['*.md', ['README.md', 'docs/guide.md']],
  ['**/*.md', ['README.md', 'docs/guide.md']],
  ['./*.md', ['README.md']],
  ['src/*.{js,ts}', ['src/a.js', 'src/b.ts']],
  ['app/[id].tsx', ['app/[id].tsx']],
]) {
  test(`exclude ${glob.replace(project_path, 'PROJECT')} leaves out tracked files`, async () => {
    const experiment = await create({ exclude: [glob] });
    assert.deepEqual(
      await experiment.files(),
      TRACKED.filter((path) => !gone.includes(path)),
    );
    assert.ok(experiment.created.skipped.some(({ reason, examples }) => reason === 'excluded' && examples.length > 1));
  });
}

for (const [include, added] of [
  [['node_modules'], ['node_modules/pkg/index.js']],
  [
    ['generated/deep/keep.json', '*.local'],
    ['generated/deep/keep.json', 'src/settings.local'],
  ],
  [['**/*.json'], ['generated/deep/keep.json']],
  [['.env', '.git', '*.pem'], []],
]) {
  test(`include ${include} brings in ignored files, and no secrets`, async () => {
    assert.deepEqual(await (await create({ include })).files(), [...TRACKED, ...added].sort());
  });
}

test("exclude, and the operator's excludes, win over include", async (t) => {
  const own = await serverFor(t, { env: { SANDBOX_MCP_SNAPSHOT_EXCLUDES: 'node_modules' } });
  const experiment = await own.createExperiment({
    project_path,
    include: ['*'],
    exclude: ['generated', 'src'],
  });
  assert.deepEqual(
    await experiment.files(),
    TRACKED.filter((path) => !path.startsWith('src/')),
  );
});

test('what came in over an ignore rule, or was excluded, is no change; the rest is', async () => {
  const experiment = await create({ include: ['node_modules', '*.local'], exclude: ['docs'] });
  await experiment.output(`
    echo x >>node_modules/pkg/index.js; echo x >node_modules/new.js; rm src/settings.local
    mkdir docs src/build; echo x >docs/guide.md; echo x >>src/a.js; echo x >src/build/new.go`);
  assert.deepEqual(await experiment.changedPaths(), {
    created: ['src/build/new.go'],
    modified: ['src/a.js'],
    deleted: [],
  });
  assert.match((await experiment.writeFile('src/settings.local', '')).result, /no diff or patch/);
});

test('a star stays within one name', async () => {
  assert.deepEqual(
    await (await create({ exclude: ['d*.md', 'a*/*.js'], include: ['generated/*.json'] })).files(),
    TRACKED,
  );
});

test('a name that stayed on the host cannot be created by a patch, which still applies', async () => {
  const root = makeProject(server, named(['cmd/go.mod', 'src/setup.py', 'src/build/a.py', 'src/build/host.py', 'src/build/sub/x']));
  const experiment = await server.createExperiment({ project_path: root, include: ['src/build/a.py'] });
  await experiment.output(
    'mkdir -p cmd/build; echo x >cmd/build/main.go; cd src/build; mkdir sub; echo x | tee host.py new.py sub/x',
  );
  assert.match((await experiment.writeFile('src/build/host.py', 'y')).result, /no diff or patch/);

  assert.deepEqual(await experiment.changedPaths(), { created: ['src/build/new.py'], modified: [], deleted: [] });
  git(root, ['apply'], await experiment.resource('patch'));
  assertWarns((await experiment.call('destroy_experiment')).report, /in no patch: cmd\/build\//);
});

test('artifacts take braces, and names with brackets', async () => {
  const { artifacts } = await (
    await create()
  ).call('collect_artifacts', { patterns: ['app/[id].tsx', 'src/*.{js,ts}'] });
  assert.deepEqual(
    artifacts.map(({ sandbox_path }) => sandbox_path),
    ['app/[id].tsx', 'src/a.js', 'src/b.ts'].map((path) => `/workspace/${path}`),
  );
});

test('a glob that matches nothing is warned of, and one that misleads is refused', async () => {
  const experiment = await create({ include: ['nod_modules'], exclude: ['dcos', 'docs'] });
  assertWarns(experiment.created, /'include'.*nod_modules$/);
  assertWarns(experiment.created, /'exclude'.*dcos$/);
  assert.equal(await experiment.output('ls'), 'README.md\napp\nsrc\n');
  for (const args of [
    { exclude: ['!src'] },
    { exclude: ['../other'] },
    { exclude: ['{a,b}'.repeat(40)] },
  ]) {
    assertCode(await server.refusal('create_experiment', { project_path, ...args }), 'INVALID_ARGUMENT', {
      argument: 'exclude',
    });
  }
});

test('paths narrows what inspect_changes shows, and the totals stay whole', async () => {
  const experiment = await server.createExperiment({ project_path: makeProject(server, named(TRACKED)) });
  await experiment.output('echo x >>src/a.js; rm src/b.ts; seq 8000 >docs/guide.md; echo x >new.md');
  const inspect = (paths) => experiment.call('inspect_changes', { paths, include_diff: true });

  const source = await inspect(['/workspace/src/']);
  assertFields(source, { files_modified: ['src/a.js'], files_deleted: ['src/b.ts'], files_created: [], insertions: 1 });
  assertFields(source.totals, { files_changed: 4, insertions: 8002 });
  const one = await inspect(['docs/*.md']);
  assertFields(one, { truncated: false });
  assert.match(one.changes[0].diff, /\+8000\n$/);
  assertFields(await inspect(['nothing']), { changes: [], note: /0 of 4/ });
});
