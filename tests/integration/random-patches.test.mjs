import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { git } from '../support/project.mjs';
import { RandomTree, readEntries } from '../support/random-tree.mjs';
import { Random, WITH_SEED } from '../support/random.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const ROUNDS = 4;

const server = await sharedServer();

function assertHolds(root, tree, what) {
  const found = readEntries(root);
  const paths = new Set([...found.keys(), ...tree.entries.keys()]);
  const differing = [...paths].filter((path) => !isDeepStrictEqual(found.get(path), tree.entries.get(path)));
  assert.deepEqual(differing, [], `${what} differs at ${JSON.stringify(differing)}`);
}

function layOut(tree, { isRepository, subFolder = '' }) {
  const top = server.installation.folder();
  const project = join(top, subFolder);
  mkdirSync(project, { recursive: true });
  tree.writeTo(project);
  if (isRepository) {
    git(top, ['init']);
    git(top, ['add', '.']);
  }
  return project;
}

async function editBoth(tree, experiment) {
  await experiment.writeFile('edits', tree.edit().toString('base64'));
  await experiment.output('base64 -d edits >/tmp/edits && rm edits && sh -e /tmp/edits');
}

/** By tar, which shares nothing with the way that a patch is made. */
async function copyOfWorkspace(experiment) {
  await experiment.output('tar -cf /tmp/all.tar . && mv /tmp/all.tar .');
  const { artifacts } = await experiment.call('collect_artifacts', { patterns: ['all.tar'] });
  await experiment.output('rm all.tar');
  const cwd = server.installation.folder();
  execFileSync('tar', ['-xf', artifacts[0].host_path], { cwd });
  return cwd;
}

for (const [where, layout] of Object.entries({
  'a plain folder': {},
  'a repository': { isRepository: true },
  'a sub-folder of a repository': { isRepository: true, subFolder: 'packages/my "é" app' },
})) {
  for (let round = 1; round <= ROUNDS; round++) {
    test(`in ${where}, the patch of random edits reproduces the sandbox, round ${round} ${WITH_SEED}`, async () => {
      const tree = new RandomTree(new Random(`${where} ${round}`), { textOnly: round === 1 });
      const [project_path, twin] = [layOut(tree, layout), layOut(tree, layout)];
      const experiment = await server.createExperiment({ project_path });
      assert.equal(await experiment.resource('patch'), '');

      await editBoth(tree, experiment);
      git(twin, ['apply', '--allow-empty'], await experiment.resource('patch'));
      assertHolds(twin, tree, 'the project, patched from a live sandbox,');

      await editBoth(tree, experiment);
      assertHolds(await copyOfWorkspace(experiment), tree, 'the sandbox');
      await experiment.call('destroy_experiment');
      git(project_path, ['apply', '--allow-empty'], await experiment.resource('patch'));
      assertHolds(project_path, tree, 'the project, patched after the destroy,');
    });
  }
}
