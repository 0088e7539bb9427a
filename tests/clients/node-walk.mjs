// The main job, as an agent would do it: move a library to Node 22 without touching the host's copy.
// The tests and the demo both run this, so the demo cannot show what is not checked.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { example } from '../support/paths.mjs';
import { sha256, treeHash } from '../support/tree-hash.mjs';

const { project, readFix } = example('node-upgrade');

const BROKEN_ON_NODE_22 = [
  'seal hides the value',
  'unseal opens a cookie from version 1.0',
  'unseal returns what was sealed',
];

const counts = ({ total, passed, failed }) => ({ total, passed, failed });
const tally = ({ passed, failed }) => `${passed} passed, ${failed} failed`;
const linesMatching = (pattern, text) => text.split('\n').filter((line) => pattern.test(line));

async function run(experiment, command) {
  const job = await experiment.call('execute_experiment', { command });
  assert.equal(job.status, 'COMPLETED', JSON.stringify(job));
  return job;
}

const hasContainer = async ({ server, containerId }) =>
  (await server.installation.containers()).some(({ Id }) => Id === containerId);

async function create(walk) {
  walk.hashBefore = treeHash(project);
  walk.experiment = await walk.server.createExperiment({
    project_path: project,
    base_image: 'sandbox-test/node22',
    objective: 'Upgrade to Node 22',
  });
  const { created } = walk.experiment;
  assert.equal(created.network_mode, 'none');
  assert.equal(created.mount_strategy, 'COPY_TO_SANDBOX');
  assert.equal(created.files_copied, 13);
  walk.containerId = await walk.experiment.containerId();
  assert.ok(await hasContainer(walk));
  return [`${created.experiment_id}: ${created.files_copied} files copied into ${created.base_image}`];
}

async function lookAround({ server, experiment }) {
  const version = await run(experiment, 'node --version');
  assert.match(version.stdout, /^v22\./);
  // A pod has routes, and a NetworkPolicy that closes them.
  if (server.installation.namespace) {
    await run(experiment, 'test ! -e /var/run/secrets/kubernetes.io');
    return [`Node ${version.stdout.trim()}, and no token for the cluster`];
  }
  const [heading, ...routes] = (await run(experiment, 'cat /proc/net/route')).stdout.trim().split('\n');
  assert.match(heading, /^Iface/);
  assert.deepEqual(routes, []);
  return [`Node ${version.stdout.trim()}, and no route to any network`];
}

async function installFails({ experiment }) {
  const install = await run(experiment, 'npm install');
  assert.equal(install.exit_code, 1, install.stderr);
  assert.match(install.stderr, /EBADENGINE/);
  return [...linesMatching(/EBADENGINE|Required|Actual/, install.stderr), `exit code ${install.exit_code}`];
}

async function read(experiment, path) {
  const { result: text } = await experiment.call('read_sandbox_file', { path });
  assert.equal(text, readFileSync(join(project, path), 'utf8'));
  return text;
}

async function applyFix(experiment, path) {
  const { result } = await experiment.call('write_sandbox_file', { path, content: readFix(path) });
  assert.ok(result.includes(`/workspace/${path}`), result);
  return [result];
}

async function readManifest({ experiment }) {
  const { engines } = JSON.parse(await read(experiment, 'package.json'));
  return [`"engines": ${JSON.stringify(engines)}`];
}

async function installWorks({ experiment }) {
  const install = await run(experiment, 'npm install');
  assert.equal(install.exit_code, 0, install.stderr);
  return [install.stdout.trim()];
}

async function testsFail({ experiment }) {
  const { exit_code, framework, test_summary: summary } = await experiment.call('run_tests');
  assert.equal(exit_code, 1);
  assert.equal(framework, 'npm');
  assert.equal(summary.framework, 'node:test');
  assert.deepEqual(counts(summary), { total: 40, passed: 37, failed: 3 });
  assert.deepEqual(summary.failing_tests.toSorted(), BROKEN_ON_NODE_22);
  return [tally(summary), ...summary.failing_tests.map((name) => `✗ ${name}`)];
}

async function readSource({ experiment }) {
  const calls = linesMatching(/create(Dec|C)ipher\(/, await read(experiment, 'src/seal.js'));
  assert.equal(calls.length, 2);
  return [...calls.map((line) => line.trim()), 'Node 22 has neither function'];
}

async function testsPass({ experiment }) {
  const { exit_code, stdout, test_summary: summary } = await experiment.call('run_tests');
  assert.equal(exit_code, 0, stdout);
  assert.deepEqual(counts(summary), { total: 40, passed: 40, failed: 0 });
  assert.deepEqual(summary.failing_tests, []);
  return [tally(summary)];
}

async function inspect({ experiment }) {
  const found = await experiment.call('inspect_changes', { include_diff: true });
  assert.deepEqual(found.files_modified, ['package.json', 'src/seal.js']);
  assert.deepEqual(found.files_created, ['package-lock.json']);
  assert.deepEqual(found.files_deleted, []);
  const diffOf = (path) => found.changes.find((change) => change.path === path).diff;
  assert.match(diffOf('package.json'), /^- +"node": "20\.x"\n\+ +"node": ">=20"$/m);
  assert.match(diffOf('src/seal.js'), /^-.*createCipher\(.*\n\+.*createCipheriv\(/m);
  return [
    ...found.changes.map((change) => `${change.change_type} ${change.path} (+${change.insertions} -${change.deletions})`),
    ...found.files_modified.flatMap((path) => ['', ...diffOf(path).trimEnd().split('\n')]),
  ];
}

async function collect({ experiment }) {
  const { artifacts, skipped } = await experiment.call('collect_artifacts', {
    patterns: ['package.json', '**/seal.js'],
  });
  assert.deepEqual(skipped, []);
  assert.equal(artifacts.length, 2);
  for (const path of ['package.json', 'src/seal.js']) {
    const artifact = artifacts.find(({ sandbox_path }) => sandbox_path === `/workspace/${path}`);
    assert.equal(readFileSync(artifact.host_path, 'utf8'), readFix(path));
    assert.equal(artifact.sha256, sha256(readFix(path)));
  }
  return artifacts.map((file) => `${file.sandbox_path}: ${file.size_bytes} bytes, SHA-256 ${file.sha256.slice(0, 12)}…`);
}

async function destroy(walk) {
  const { status, container_removed, report } = await walk.experiment.call('destroy_experiment');
  assert.equal(status, 'DESTROYED');
  assert.equal(container_removed, true);
  assert.equal(await hasContainer(walk), false);
  assert.equal(report.sandbox, 'DESTROYED');
  assert.equal(report.host_working_tree, 'UNCHANGED');
  assert.equal(report.commands_run, 6);
  assert.equal(report.failed_commands, 2);
  assert.deepEqual(counts(report.test_summary), { total: 40, passed: 40, failed: 0 });
  assert.equal(report.changes.files_changed, 3);
  assert.equal(report.artifacts, 2);
  walk.report = report;
  return ['the engine no longer has the container'];
}

function compareHostTree({ hashBefore }) {
  assert.equal(treeHash(project), hashBefore);
  return [`names, modes and bytes hash to ${hashBefore.slice(0, 12)}…, as before`];
}

const STEPS = [
  { title: 'Copy the project onto Node 22', tool: 'create_experiment', take: create },
  { title: 'Look around', tool: 'execute_experiment', take: lookAround },
  { title: 'npm install fails', tool: 'execute_experiment', take: installFails },
  { title: 'Read package.json', tool: 'read_sandbox_file', take: readManifest },
  { title: 'Allow Node 22', tool: 'write_sandbox_file', take: (walk) => applyFix(walk.experiment, 'package.json') },
  { title: 'npm install works', tool: 'execute_experiment', take: installWorks },
  { title: 'Three tests fail', tool: 'run_tests', take: testsFail },
  { title: 'Find the cause', tool: 'read_sandbox_file', take: readSource },
  { title: 'Use createCipheriv', tool: 'write_sandbox_file', take: (walk) => applyFix(walk.experiment, 'src/seal.js') },
  { title: 'All tests pass', tool: 'run_tests', take: testsPass },
  { title: 'See what changed', tool: 'inspect_changes', take: inspect },
  { title: 'Keep the fixed files', tool: 'collect_artifacts', take: collect },
  { title: 'Destroy the sandbox', tool: 'destroy_experiment', take: destroy },
  { title: "The host's copy is untouched", take: compareHostTree },
];

/**
 * Takes every step, after any `firstSteps`, rejects at the first that goes wrong, and resolves to the final report.
 * `onStep` gets `{ number, title, tool, lines, milliseconds }` after each.
 */
export async function walkNodeUpgrade(server, onStep, firstSteps = []) {
  const walk = { server };
  for (const [index, { title, tool, take }] of [...firstSteps, ...STEPS].entries()) {
    const start = performance.now();
    const lines = await take(walk);
    await onStep({ number: index + 1, title, tool, lines, milliseconds: performance.now() - start });
  }
  return walk.report;
}
