// `apply` and `undo`, as a person meets them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { assertOnlyColours, jsonOf, outputOf, runProgram, UNRULY } from '../support/command-line.mjs';
import { gate } from '../support/experiment.mjs';
import { binary } from '../support/paths.mjs';
import { makeProject, writeTree } from '../support/project.mjs';
import { CTRL_C, CTRL_D, runOnTerminal, terminalFor } from '../support/pty.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { treeHash } from '../support/tree-hash.mjs';

const server = await sharedServer();
const { installation } = server;

async function changed(command = 'echo new >a.txt; echo more >b.txt') {
  const project = makeProject(server, { 'a.txt': 'old\n' });
  const experiment = await server.createExperiment({ project_path: project });
  await experiment.output(command);
  const read = (path) => readFileSync(join(project, path), 'utf8');
  return { project, experiment, id: experiment.id, before: treeHash(project), read };
}

async function answer(t, args, keys) {
  const terminal = terminalFor(t, installation, args);
  await terminal.until('[y/N] ');
  terminal.type(keys);
  return terminal.ended();
}

test('apply shows the files and asks, and so does undo, while the server has a job', async (t) => {
  const { project, experiment, id, before, read } = await changed(
    `echo new >a.txt; echo : >go.sh; chmod +x go.sh; ln -s ../elsewhere out; echo >'${UNRULY}'`,
  );
  await experiment.start(gate());

  const { status, text, raw } = await answer(t, ['apply', id.slice(4, 12)], 'y\n');

  assert.equal(status, 0, text);
  assert.ok(text.startsWith(`The changes of ${id} to ${project}:\n`), text);
  assert.match(text, /^ {2}modified +a\.txt +\+1 +-1$/m);
  assert.match(text, /^4 files changed, \+4 -1$/m);
  assert.match(text, /^New executables:\n {2}go\.sh$/m);
  assert.match(text, /^Links that point out of the project:\n {2}out -> \.\.\/elsewhere$/m);
  assert.ok(text.includes(`sandbox-mcp undo ${id}`), text);
  assertOnlyColours(raw);
  assert.equal(read('a.txt'), 'new\n');
  assert.match(outputOf(installation, ['apply', id]), /^Nothing to apply/);
  assert.match(outputOf(installation, ['show', id]), /^Applied +yes/m);

  assertFields(await answer(t, ['undo', id], 'YES\n'), { status: 0, text: /deleted +go\.sh[^]*Undone\./ });
  assert.equal(treeHash(project), before);
  assertFields(runProgram(installation, ['undo', id, '--yes']), { stderr: /undo/i });
});

test('nothing is written without a yes', async (t) => {
  const { project, id, before } = await changed();

  for (const keys of ['\n', 'n\n', 'yesterday\n', CTRL_D]) {
    assertFields(await answer(t, ['apply', id], keys), { status: 1, text: /Nothing was written/ });
  }
  assertFields(await answer(t, ['apply', id], CTRL_C), { status: 130 });
  assertFields(runProgram(installation, ['apply', id]), { status: 1, stdout: /a\.txt/, stderr: /Pass --yes/ });
  assert.equal(JSON.parse(runProgram(installation, ['apply', id, '--json']).stdout).status, 'NEEDS_APPROVAL');
  assertFields(await runOnTerminal(installation, ['apply', id, '--dry-run']), { status: 0, text: /b\.txt[^]*dry run/ });
  assertFields(jsonOf(installation, ['apply', id, '-n', '-y']), { status: 'DRY_RUN' });

  assert.equal(treeHash(project), before);
});

test('a yes that was typed before the question does not count', async (t) => {
  const { project, id, before } = await changed();
  const script = 'read -r line; exec "$0" "$@"';
  const terminal = terminalFor(t, installation, ['-c', script, binary, 'apply', id], { program: 'bash' });

  terminal.type('start\ny\n');
  await terminal.until('[y/N] ');
  terminal.type('\n');

  assert.equal((await terminal.ended()).status, 1);
  assert.equal(treeHash(project), before);
});

test('what changes during the question is shown, and asked about again', async (t) => {
  const { project, experiment, id, before, read } = await changed();
  const terminal = terminalFor(t, installation, ['apply', id]);
  await terminal.until('[y/N] ');

  await experiment.output('echo unseen >c.txt');
  terminal.type('y\n');

  await terminal.until(/changed meanwhile[^]*c\.txt[^]*\[y\/N\] /);
  assert.equal(treeHash(project), before);
  terminal.type('y\n');
  assert.equal((await terminal.ended()).status, 0);
  assert.equal(read('c.txt'), 'unseen\n');
});

test('after rm, a script applies some paths, and conflicts exit with 1 and name the file', async () => {
  const { project, id, read } = await changed();
  outputOf(installation, ['rm', id]);
  writeTree(project, { 'a.txt': 'mine\n' });

  const conflict = { status: 1, stdout: /^Conflicts:\n {2}a\.txt: /m, stderr: /Nothing was written/ };
  assertFields(runProgram(installation, ['apply', id, '--yes']), conflict);
  const { status, files } = jsonOf(installation, ['apply', id, '--yes', '--', 'b.txt']);

  assert.deepEqual([status, files.map(({ path }) => path)], ['APPLIED', ['b.txt']]);
  assert.deepEqual([read('a.txt'), read('b.txt')], ['mine\n', 'more\n']);
  writeTree(project, { 'b.txt': 'later\n' });
  assertFields(runProgram(installation, ['undo', id, '--yes']), { status: 1, stdout: /^Conflicts:\n {2}b\.txt: /m });
  assert.equal(read('b.txt'), 'later\n');
});

test("a PATH means the same to diff and apply, also where it is named as the sandbox's workspace is", async () => {
  const project = makeProject(server, {});
  const experiment = await server.createExperiment({ project_path: project });
  await experiment.run('mkdir workspace; echo 1 >workspace/a; echo 2 >b');
  for (const [typed, path] of [
    ['./workspace', 'workspace/a'],
    [join(project, 'workspace'), 'workspace/a'],
    ['/workspace/b', 'b'],
  ]) {
    const chosen = [experiment.id, '--', typed];
    assert.deepEqual(jsonOf(installation, ['diff', ...chosen]).files_created, [path]);
    assert.deepEqual(outputOf(installation, ['diff', ...chosen]).match(/(?<=^\+\+\+ b\/).*/gm), [path]);
    assert.deepEqual(
      jsonOf(installation, ['apply', '--dry-run', ...chosen]).files.map((file) => file.path),
      [path],
    );
  }
});

test('ls and show tell an apply of a part from one of all', async () => {
  const { id } = await server.createExperiment({
    project_path: makeProject(server, {}),
    setup_commands: ['touch a b'],
  });
  const row = () =>
    outputOf(installation, ['ls'])
      .split('\n')
      .find((line) => line.startsWith(id));
  outputOf(installation, ['apply', id, '--yes', '--', 'a']);
  assert.match(row(), /-0 partly applied/);
  assert.match(outputOf(installation, ['show', id]), /Applied:? +partly;/);
  outputOf(installation, ['apply', id, '--yes']);
  assert.match(row(), /-0 applied/);
});

test('a patch arrives whole through a pipe that does not block, and is full', async () => {
  const { id } = await server.createExperiment({ setup_commands: ['seq 100000 >long'] });
  const reader = `
import array, fcntl, os, subprocess, sys, termios
out, into = os.pipe()
os.set_blocking(into, False)
child = subprocess.Popen(sys.argv[1:], stdout=into)
os.close(into)
held = array.array('i', [0])
while held[0] < 60000 and child.poll() is None: fcntl.ioctl(out, termios.FIONREAD, held)
sys.stdout.buffer.write(os.fdopen(out, 'rb').read())`;
  const patch = execFileSync('/usr/bin/python3', ['-c', reader, binary, 'diff', id], {
    env: installation.env(),
    encoding: 'utf8',
  });
  assert.ok(patch.endsWith('+100000\n'), patch.slice(-100));
});
