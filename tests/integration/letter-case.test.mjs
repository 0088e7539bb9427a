// A project on a disk that ignores letter case, as those of macOS and Windows do. This one is exFAT.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { Pair } from '../support/applying.mjs';
import { assertFields } from '../support/assertions.mjs';
import { runProgram } from '../support/command-line.mjs';
import { git, writeTree } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';

function asRoot(...command) {
  const [program, ...args] = process.getuid() === 0 ? command : ['sudo', ...command];
  return execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' }).trim();
}

const disk = mkdtempSync(join(tmpdir(), 'sandbox-mcp-disk-'));
asRoot('truncate', '--size=32M', `${disk}.img`);
asRoot('mkfs.exfat', `${disk}.img`);
const device = asRoot('losetup', '--find', '--show', `${disk}.img`);
asRoot('mount.exfat-fuse', '-o', `uid=${process.getuid()},gid=${process.getgid()}`, device, disk);
after(() => {
  asRoot('umount', disk);
  asRoot('losetup', '--detach', device);
  asRoot('rm', `${disk}.img`);
  rmSync(disk, { recursive: true });
});

const projectOf = (tree) => writeTree(mkdtempSync(join(disk, 'project-')), tree);
const namesIn = ({ root }) => readdirSync(root, { recursive: true }).sort();

test('names that change only in letter case are applied, and undone', async (t) => {
  const pair = await Pair.from(await serverFor(t), projectOf({ 'Src/a.js': 'a', 'Readme.md': 'r' }));
  await pair.inSandbox('mv Src src; mv Readme.md README.md');
  assertFields(pair.apply(), { status: 'APPLIED' });
  assert.deepEqual(namesIn(pair), ['README.md', 'src', 'src/a.js']);
  assert.deepEqual([pair.read('src/a.js'), pair.read('README.md')], ['a', 'r']);
  pair.undo();
  assert.deepEqual(namesIn(pair), ['Readme.md', 'Src', 'Src/a.js']);
});

test('a new file whose name the disk takes for another is a conflict, and nothing is written', async (t) => {
  const pair = await Pair.from(await serverFor(t), projectOf({ 'Makefile': 'mine', 'Src/a.js': 'a' }));
  for (const [path, clash] of [['makefile', 'makefile'], ['src/a.js', 'src'], ['src/new.js', 'src']]) {
    const fork = await pair.fork();
    await fork.inSandbox(`mkdir -p src; echo new >${path}; echo new >b.txt`);
    const foreseen = await fork.experiment.call('apply_changes', { dry_run: true });
    for (const { conflicts } of [foreseen, fork.apply()]) assertFields(conflicts[0], { path: clash, reason: /letter case/ });
    assert.deepEqual(namesIn(pair), ['Makefile', 'Src', 'Src/a.js']);
    assert.deepEqual([pair.read('Makefile'), pair.read('Src/a.js')], ['mine', 'a']);
  }
});

test('two new files whose names the disk takes for one are a conflict, and neither is written', async (t) => {
  const pair = await Pair.from(await serverFor(t), projectOf({ 'a.js': 'a' }));
  await pair.inSandbox('echo 1 >NEW; echo 2 >new');
  assertFields(pair.apply().conflicts[0], { path: 'new', reason: /letter case/ });
  assert.deepEqual(namesIn(pair), ['a.js']);
});

test('a sync sees that the host has changed a name in letter case', async (t) => {
  const pair = await Pair.from(await serverFor(t), projectOf({ 'Readme.md': 'r' }));
  renameSync(pair.path('Readme.md'), pair.path('between'));
  renameSync(pair.path('between'), pair.path('README.md'));
  await pair.sync();
  assert.equal(await pair.inSandbox('ls'), 'README.md\n');
});

test('no copied file and no artifact replaces its namesake', async (t) => {
  const target = projectOf({});
  const env = { SANDBOX_MCP_STATE_DIR: join(projectOf({}), 'state') };
  const server = await serverFor(t, { env });
  const experiment = await server.createExperiment();
  await experiment.output('mkdir out; echo 1 >out/A.txt; echo 2 >out/a.txt');
  const copied = runProgram(server.installation, ['cp', '--force', `${experiment.id}:out`, target], env);
  assertFields(copied, { status: 2, stderr: /the same name as another/ });
  const { artifacts, skipped } = await experiment.call('collect_artifacts', { patterns: ['out/*'] });
  assert.deepEqual([artifacts.length, skipped.length], [1, 1]);
});

test('in a folder of repositories, ignore rules hold in any letter case', async (t) => {
  const project_path = projectOf({ 'api/.gitignore': 'logins.yml\n', 'api/Logins.YML': '' });
  git(join(project_path, 'api'), ['init']);
  assert.deepEqual(await (await (await serverFor(t)).createExperiment({ project_path })).files(), ['api/.gitignore']);
});

test('a protected folder is kept out under any spelling', async (t) => {
  const project_path = projectOf({ 'Private/notes.txt': 'secret', 'a.txt': 'a' });
  const server = await serverFor(t, { env: { SANDBOX_MCP_DENIED_PROJECT_ROOTS: join(project_path, 'private') } });
  await assert.rejects(server.createExperiment({ project_path: join(project_path, 'PRIVATE') }), { code: 'UNAUTHORIZED_PATH' });
  assert.equal(await (await server.createExperiment({ project_path })).output('find . -type f'), './a.txt\n');
});
