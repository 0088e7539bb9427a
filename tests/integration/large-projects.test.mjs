import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { closeSync, linkSync, mkdirSync, openSync, statSync, utimesSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { MB, withinMemory } from '../support/memory.mjs';
import { serverOnOwnDisk } from '../support/own-disk.mjs';
import { git, makeProject, named, writeTree } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';

const FILES_PER_FOLDER = 100;

const diskBytes = (path) => 1024 * parseInt(execFileSync('du', ['-sk', path], { encoding: 'utf8' }));

/** Files named `src/N/M` beside an ignored tree. Those of one folder are hard links, which are quick to make. */
function projectOf(server, files) {
  const root = makeProject(server, {
    '.gitignore': 'node_modules/\n',
    'node_modules/a/index.js': '',
    'large.bin': randomBytes(2 * MB),
  });
  for (let number = 0; number < files / FILES_PER_FOLDER; number++) {
    const folder = join(root, 'src', `${number}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, '0'), `${number}\n`.padStart(200, 'x'));
    for (let name = 1; name < FILES_PER_FOLDER; name++) linkSync(join(folder, '0'), join(folder, `${name}`));
  }
  return root;
}

for (const [files, rounds] of [
  [100_000, 2],
  [500, 20],
]) {
  test(`${files} files go in ${rounds} times, no change is missed, and a round adds only its records`, async (t) => {
    // A busy engine can take minutes to delete this many files.
    const env = { SANDBOX_MCP_MAX_WAIT_SECONDS: '0', SANDBOX_MCP_DOCKER_TIMEOUT_SECONDS: '600' };
    const server = await serverFor(t, { env });
    const project_path = projectOf(server, files);
    const patient = { timeout: 600_000 };
    const used = [];
    for (let round = 0; round < rounds; round++) {
      const { experiment_id, files_copied } = await server.call('create_experiment', { project_path }, patient);
      const call = (tool, args) => server.call(tool, { experiment_id, ...args }, patient);
      assert.equal(files_copied, files + 2);
      const [edited, removed, added] = [`src/1/${round}`, `src/${files / FILES_PER_FOLDER - 1}/99`, 'src/2/new'];
      await call('execute_experiment', {
        command: `touch -r ${edited} /tmp/time; printf y | dd of=${edited} conv=notrunc; touch -r /tmp/time ${edited}
          rm ${removed}; mkdir node_modules; touch ${added} node_modules/new src/3/*`,
      });
      await call('destroy_experiment');
      assertFields(await call('inspect_changes'), {
        files_modified: [edited],
        files_deleted: [removed],
        files_created: [added],
      });
      used.push(diskBytes(server.installation.stateDir));
    }
    // SQLite's log takes a few megabytes before it starts to be reused.
    const [growth, allowed] = [used.at(-1) - used[0], (rounds - 1) * files * 200 + 8 * MB];
    assert.ok(growth <= allowed, `the state directory grew by ${growth} bytes, over ${allowed}`);
    assert.deepEqual(await server.installation.containers(), []);
  });
}

for (const isRepository of [false, true]) {
  test(`ignored and excluded folders are never listed, ${isRepository ? 'in' : 'outside'} a repository`, async (t) => {
    const { server, folder, reach } = await serverOnOwnDisk(t, 16 * MB);
    const folders = ['src', 'src/deep', 'cache', 'cache/deep', 'node_modules', 'node_modules/deep', 'src/node_modules'];
    const project = writeTree(server.installation.folder(), {
      '.gitignore': 'cache/\n',
      ...named(folders.map((name) => `${name}/file`)),
    });
    if (isRepository) git(project, ['init']);
    execFileSync('cp', ['-r', project, `${reach}/project`]);
    const onDisk = (name) => join(reach, 'project', name);
    for (const name of folders) utimesSync(onDisk(name), 0, 0);

    await server.createExperiment({ project_path: join(folder, 'project') });

    assert.deepEqual(folders.filter((name) => statSync(onDisk(name)).atimeMs > 0), ['src', 'src/deep']);
  });
}

test('an ignored tree in the sandbox is not walked, though it is too large to examine', async (t) => {
  const server = await serverFor(t, { env: { SANDBOX_MCP_MAX_PROJECT_FILES: '10' } });
  const experiment = await server.createExperiment({ project_path: makeProject(server, { '.gitignore': 'cache/\n' }) });
  await experiment.output('touch real; mkdir cache; (cd cache; touch $(seq 100)); cp -r cache node_modules');
  assert.deepEqual((await experiment.changedPaths()).created, ['real']);
  await experiment.output('mv cache counted');
  assertCode(await experiment.refusal('inspect_changes'), 'POLICY_VIOLATION', { field: 'MAX_PROJECT_FILES' });
});

test('a large file goes in, is examined, and comes out as an artifact, all in flat memory', async (t) => {
  const bytes = 200 * MB;
  const server = await serverFor(t, { env: { SANDBOX_MCP_MAX_ARTIFACT_BYTES: '1GB' } });
  const sparse = (path) => {
    const file = openSync(path, 'w');
    writeSync(file, 'x', bytes - 1);
    closeSync(file);
  };
  const project_path = makeProject(server, { large: sparse });
  await withinMemory(server.pid, 48 * MB, async () => {
    const experiment = await server.createExperiment({ project_path });
    await experiment.output('printf y | dd of=large conv=notrunc');
    assert.deepEqual((await experiment.changedPaths()).modified, ['large']);
    const { artifacts } = await experiment.call('collect_artifacts', { patterns: ['large'] });
    assert.equal(statSync(artifacts[0].host_path).size, bytes);
    await experiment.call('destroy_experiment');
  });
});

test('a patch of large files is written in flat memory, and git applies it', async (t) => {
  const server = await serverFor(t);
  const tree = { edited: randomBytes(12 * MB), removed: randomBytes(9 * MB), shrunk: Buffer.alloc(9 * MB, 'line\n') };
  const project_path = makeProject(server, tree);
  const experiment = await server.createExperiment({ project_path });
  const sums = await experiment.output(`rm removed; echo small >shrunk; echo more >>edited; chmod +x edited
    yes | head -c ${150 * MB} >added; sha256sum *`);

  const refusal = await withinMemory(server.pid, 48 * MB, () => experiment.resource('patch').catch((error) => error));

  git(project_path, ['apply', /Take it from (\S+)/.exec(refusal.message)[1]]);
  assert.equal(execFileSync('sh', ['-c', 'sha256sum *'], { cwd: project_path, encoding: 'utf8' }), sums);
});
