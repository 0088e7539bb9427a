import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields, UTC_TIME } from '../support/assertions.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { sha256 } from '../support/tree-hash.mjs';

const server = await sharedServer();
const tree = await server.createExperiment({
  setup_commands: ['mkdir -p dist/deep folder.xml; touch a.xml b.txt dist/c.xml dist/deep/d.xml'],
});

const collect = (experiment, ...patterns) => experiment.call('collect_artifacts', { patterns });
const paths = ({ artifacts }) => artifacts.map(({ sandbox_path }) => sandbox_path.replace('/workspace/', '')).sort();

test('an artifact is copied out with its checksum, and outlives the sandbox', async () => {
  const experiment = await server.createExperiment({
    setup_commands: ["mkdir build; printf '\\000\\377\\r\\n' >build/out.bin"],
  });
  const bytes = Buffer.from([0, 255, 13, 10]);

  const { artifacts, ...rest } = await collect(experiment, 'build/out.bin');
  const { report } = await experiment.call('destroy_experiment');

  assertFields(rest, { experiment_id: experiment.id, skipped: [], total_bytes: 4 });
  assertFields(artifacts[0], {
    id: /^art_[0-9a-f]{12}$/,
    experiment_id: experiment.id,
    sandbox_path: '/workspace/build/out.bin',
    host_path: join(server.installation.stateDir, 'artifacts', experiment.id, 'build/out.bin'),
    size_bytes: 4,
    sha256: sha256(bytes),
    collected_at: UTC_TIME,
  });
  assert.deepEqual(readFileSync(artifacts[0].host_path), bytes);
  assert.deepEqual(await experiment.resource('artifacts'), { experiment_id: experiment.id, artifacts });
  assert.equal(report.artifacts, 1);
});

for (const [what, patterns, expected] of [
  ['a star matches files of one folder only', ['*.xml'], ['a.xml']],
  ['excluded folders can be collected from', ['dist/*'], ['dist/c.xml']],
  ['**/ matches a name at any depth', ['**/*.xml'], ['a.xml', 'dist/c.xml', 'dist/deep/d.xml']],
  ['a file that several patterns match is collected once', ['?.txt', '[ab].txt'], ['b.txt']],
]) {
  test(what, async () => assert.deepEqual(paths(await collect(tree, ...patterns)), expected));
}

test('empty, absolute and climbing patterns are skipped with a reason, and the rest collected', async () => {
  const result = await collect(tree, '', '/workspace/a.xml', '../workspace/a.xml', 'b.txt');
  assert.deepEqual(paths(result), ['b.txt']);
  assert.deepEqual(
    result.skipped.map((entry) => /^(.*?) ?\(.+\)$/.exec(entry)[1]),
    ['', '/workspace/a.xml', '../workspace/a.xml'],
  );
});

test('no match at all gives one entry in skipped', async () => {
  const { artifacts, skipped, total_bytes } = await collect(tree, '*.none', '**/nothing');
  assert.deepEqual([artifacts, skipped.length, total_bytes], [[], 1, 0]);
});

test('a pattern is never run as a command', async () => {
  assert.deepEqual(paths(await collect(tree, '$(touch ran)', '; touch ran')), []);
  assert.ok(!(await tree.files()).includes('ran'));
});

test('after collecting a file again, every listed checksum matches the disk', async () => {
  const experiment = await server.createExperiment();
  for (const content of ['first', 'second']) {
    await experiment.writeFile('report', content);
    await collect(experiment, 'report');
  }
  const { artifacts } = await experiment.resource('artifacts');
  assert.deepEqual(
    artifacts.map((artifact) => [artifact.sha256, readFileSync(artifact.host_path, 'utf8')]),
    [[sha256('second'), 'second']],
  );
});

test('artifacts may reach the limits on size and number, but not pass them', async (t) => {
  const small = await serverFor(t, {
    env: { SANDBOX_MCP_MAX_ARTIFACT_BYTES: '2000', SANDBOX_MCP_MAX_ARTIFACTS_PER_EXPERIMENT: '2' },
  });
  const experiment = await small.createExperiment({
    setup_commands: ['head -c 2000 /dev/zero >fits; head -c 2001 /dev/zero >over; touch x y'],
  });
  for (const [kept, left] of [
    ['fits', 'over'],
    ['x', 'y'],
  ]) {
    const result = await collect(experiment, kept, left);
    assert.deepEqual(paths(result), [kept]);
    assert.match(result.skipped.join('\n'), new RegExp(`^\\S*${left} \\(.+\\)$`));
  }
});
