import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { git, link, makeProject, makeRepository, withMode } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { describeTree } from '../support/tree-hash.mjs';

const PNG = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
const ODD_NAMES = ['with space.txt', 'é€.txt', 'quo"te', 'back\\slash', 'tab\there', 'new\nline', '-dash'];
const oddFiles = (folder, content) => Object.fromEntries(ODD_NAMES.map((name) => [`${folder}/${name}`, content]));

const BEFORE = {
  'text.txt': 'one\ntwo\n',
  'crlf.txt': 'one\r\ntwo\r\n',
  'unended.txt': 'no newline',
  'latin1.txt': Buffer.from('caf\xe9\n', 'latin1'),
  'late-latin1.txt': 'x\n'.repeat(5000),
  'image.png': PNG,
  'gone.png': PNG,
  'gone-empty': '',
  emptied: 'content\n',
  'gains.sh': 'true\n',
  'loses.sh': withMode(0o755, 'true\n'),
  retargeted: link('text.txt'),
  'link-to-file': link('text.txt'),
  'file-to-link': 'file\n',
  'file-to-folder': 'file\n',
  'folder-to-file/inner': 'inner\n',
  ...oddFiles('odd', 'old\n'),
};

const EDITS = String.raw`set -e
  echo three >>text.txt; printf 'one\r\n2\r\n' >crlf.txt; printf ' still' >>unended.txt
  printf 'th\351\n' >>latin1.txt; printf 'th\351\n' >>late-latin1.txt
  cp image.png new.png; printf '\000\377' >>image.png; rm gone.png gone-empty; : >emptied; : >new-empty
  chmod +x gains.sh; chmod -x loses.sh; echo false >>loses.sh; echo true >new.sh; chmod +x new.sh
  ln -sf crlf.txt retargeted; ln -s nowhere new-link; rm link-to-file; echo file >link-to-file; ln -sf text.txt file-to-link
  rm -r file-to-folder folder-to-file; mkdir file-to-folder; echo inner >file-to-folder/inner; echo file >folder-to-file
  for name in odd/*; do echo new >"$name"; done; cp -r odd odd-new`;

const AFTER = {
  'text.txt': 'one\ntwo\nthree\n',
  'crlf.txt': 'one\r\n2\r\n',
  'unended.txt': 'no newline still',
  'latin1.txt': Buffer.from('caf\xe9\nth\xe9\n', 'latin1'),
  'late-latin1.txt': Buffer.from(`${'x\n'.repeat(5000)}th\xe9\n`, 'latin1'),
  'image.png': Buffer.concat([PNG, Buffer.from([0, 255])]),
  'new.png': PNG,
  emptied: '',
  'new-empty': '',
  'gains.sh': withMode(0o755, 'true\n'),
  'loses.sh': 'true\nfalse\n',
  'new.sh': withMode(0o755, 'true\n'),
  retargeted: link('crlf.txt'),
  'new-link': link('nowhere'),
  'link-to-file': 'file\n',
  'file-to-link': link('text.txt'),
  'file-to-folder/inner': 'inner\n',
  'folder-to-file': 'file\n',
  ...oddFiles('odd', 'new\n'),
  ...oddFiles('odd-new', 'new\n'),
};

// Git gives the files that it writes the modes that this mask leaves.
process.umask(0o022);

const server = await sharedServer();

const inSubFolder = (tree) =>
  Object.fromEntries(Object.entries(tree).map(([path, entry]) => [`packages/my app/${path}`, entry]));

for (const [where, make] of [
  ['a plain folder', () => makeProject(server, BEFORE)],
  ['the top of a repository', () => makeRepository(server, BEFORE)],
  ['a sub-folder of a repository', () => join(makeRepository(server, inSubFolder(BEFORE)), 'packages/my app')],
]) {
  test(`git apply in ${where} reproduces every byte, mode and link, after a destroy too`, async () => {
    const project = make();
    const experiment = await server.createExperiment({ project_path: project });
    await experiment.output(EDITS);
    const patch = await experiment.resource('patch');
    await experiment.call('destroy_experiment');
    assert.equal(await experiment.resource('patch'), patch);

    git(project, ['apply'], patch);

    const entries = (root) => describeTree(root)[1].filter(([name]) => name !== '.git');
    assert.deepEqual(entries(project), entries(makeProject(server, AFTER)));
  });
}

test('with no changes the patch is empty', async () => {
  const experiment = await server.createExperiment({ project_path: makeProject(server, BEFORE) });
  assert.equal(await experiment.resource('patch'), '');
});

for (const [attributes, before, after] of [
  ['* text=auto', 'one\r\ntwo\r\n', 'one\r\n2\r\n'],
  ['* text eol=crlf', 'one\r\ntwo\r\n', 'one\r\n2\r\n'],
  ['* -text', 'one\r\ntwo\n', 'one\n2\r\n'],
  ['* binary', 'one\ntwo\n', 'one\n2\n'],
]) {
  test(`the patch keeps line endings in a repository whose attributes say ${attributes}`, async () => {
    const project_path = makeRepository(server, { '.gitattributes': `${attributes}\n`, file: before });
    const experiment = await server.createExperiment({ project_path });
    await experiment.writeFile('file', after);
    git(project_path, ['apply'], await experiment.resource('patch'));
    assert.equal(readFileSync(join(project_path, 'file'), 'utf8'), after);
  });
}

test('a name that git refuses is left out and named, so that the rest applies', async () => {
  const project_path = makeProject(server, { file: 'old\n' });
  const experiment = await server.createExperiment({ project_path });
  await experiment.output("echo new >file; mkdir 'GIT~1'; touch 'GIT~1/x' '.git .' 'a\\.git'; ln -s file .gitmodules");

  const patch = await experiment.resource('patch');

  assert.match(patch, /^# The patch leaves out 4 files with a name that git refuses/);
  git(project_path, ['apply'], patch);
  assert.deepEqual(readdirSync(project_path), ['file']);
});
