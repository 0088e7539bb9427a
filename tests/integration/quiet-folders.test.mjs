// A look passes over the folders that the guest has watched since the last one. No change may escape that.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { engineRequest } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { gate } from '../support/experiment.mjs';
import { makeProject, named } from '../support/project.mjs';
import { Random, WITH_SEED } from '../support/random.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { sha256 } from '../support/tree-hash.mjs';

const FOLDERS = 40;
const PATHS = Array.from({ length: FOLDERS }, (_, number) => [`d${number}/a`, `d${number}/in/b`]).flat();
const server = await sharedServer();
const project_path = makeProject(server, named(PATHS));

/** Resolves once the guest watches every file and folder. */
async function watched(t, command = 'true', args = {}) {
  const experiment = await server.createExperiment({ project_path, ...args });
  t.after(() => experiment.call('destroy_experiment'));
  await experiment.output(command);
  await eventually('all is watched', async () => {
    await experiment.changedPaths();
    const watches = await experiment.execDirectly('sh', '-c', 'cat /proc/1/fdinfo/* | grep -c ^inotify || true');
    return Number(watches) > PATHS.length + 2 * FOLDERS;
  });
  return experiment;
}

const changes = (some) => ({ created: [], modified: [], deleted: [], ...some });

test('a write shows that keeps size and date, comes through a link elsewhere, or comes from the engine', async (t) => {
  const experiment = await watched(t, 'mkdir node_modules; ln d2/a node_modules/link');
  const modified = [];
  const archive = execFileSync('tar', ['-c', '-C', makeProject(server, { a: 'uploaded' }), 'a']);
  for (const [path, write] of Object.entries({
    'd1/a': () => experiment.output('touch -r d1/a /tmp/date; echo D1/A >d1/a; touch -r /tmp/date d1/a'),
    'd2/a': () => experiment.output('echo more >>node_modules/link'),
    'd3/a': () => experiment.output('ln d3/a node_modules/late; echo more >>node_modules/late'),
    'd4/a': () => experiment.output('chmod +x d4/a'),
    'd5/a': async () => engineRequest('PUT', `/containers/${await experiment.containerId()}/archive?path=/workspace/d5`, archive),
    'd6/a': () => experiment.writeFile('d6/a', 'written'),
  })) {
    await write();
    modified.push(path);
    assert.deepEqual(await experiment.changedPaths(), changes({ modified }));
  }
});

test('a write through a mapping shows while its program runs, and afterwards', async (t) => {
  const experiment = await watched(t, 'true', { base_image: 'sandbox-test/python' });
  const mapping = (path) => `import mmap, os; file = open('${path}', 'r+b'); map = mmap.mmap(file.fileno(), 0); map[0] = 33`;
  await experiment.output(`python3 -c "${mapping('d1/a')}"`);
  assert.deepEqual(await experiment.changedPaths(), changes({ modified: ['d1/a'] }));
  await experiment.start(`python3 -c "${mapping('d2/a')}; os.system('touch /tmp/written; ${gate()}')"`);
  await experiment.execDirectly('sh', '-c', gate('written'));
  assert.deepEqual(await experiment.changedPaths(), changes({ modified: ['d1/a', 'd2/a'] }));
});

const asJob = (experiment, code) => experiment.start(`python3 -c "${code}"`).then((job_id) => () => server.call('get_job_result', { job_id }));

async function asEngine(experiment, code) {
  // After this no shell waits, so the guest has no child at all.
  await experiment.call('execute_experiment', { argv: ['true'] });
  const ended = experiment.execDirectly('python3', '-c', `import os; os.chdir('/workspace'); ${code}`);
  return () => ended;
}

for (const [who, start, hide = ''] of [
  ['a job', asJob],
  ['a job that has dropped root', asJob, 'os.setuid(1000)'],
  ["a program of the engine's", asEngine],
]) {
  test(`a second write to a mapped page by ${who} shows, though it leaves the times as they were`, async (t) => {
    const experiment = await watched(t, 'true', { base_image: 'sandbox-test/python' });
    const awaitEnd = await start(
      experiment,
      `import mmap, os
file = open('d1/a', 'r+b'); map = mmap.mmap(file.fileno(), 0); ${hide}
first = map[0]; map[0] = 33; os.system('sleep 0.05; touch /tmp/written; ${gate()}'); map[0] = first`,
    );
    await experiment.execDirectly('sh', '-c', gate('written'));
    assert.deepEqual(await experiment.changedPaths(), changes({ modified: ['d1/a'] }));
    await experiment.open();
    await awaitEnd();
    assert.deepEqual(await experiment.changedPaths(), changes({}));
  });
}

test('a change shows after more events than the kernel keeps', async (t) => {
  const experiment = await watched(t);
  await experiment.output(`
    left=$(cat /proc/sys/fs/inotify/max_queued_events)
    while [ $((left -= 1)) -gt 0 ]; do : >>d1/a; : >>d2/a; done
    echo more >>d9/in/b`);
  assert.deepEqual(await experiment.changedPaths(), changes({ modified: ['d9/in/b'] }));
});

test(`after random edits and moves of folders, a look agrees with checksums ${WITH_SEED}`, async (t) => {
  const experiment = await watched(t);
  const random = new Random('quiet folders');
  const folder = () => `d${random.between(0, 5)}${random.pick(['', '/in', '/new'])}`;
  const file = () => `${folder()}/${random.pick(['a', 'b'])}`;
  const edits = [
    () => `echo ${random.between(0, 99)} >>${file()}`,
    () => `echo ${random.between(0, 99)} >>${file()}`,
    () => `rm ${file()}`,
    () => `mv ${file()} ${file()}`,
    () => `ln -f ${file()} ${file()}`,
    () => `mkdir -p ${folder()}`,
    () => `rm -r ${folder()}`,
    () => `mv ${folder()} ${folder()}`,
    (one = folder(), other = folder()) => `mv ${one} swap && { mv ${other} ${one}; mv swap ${other}; }`,
  ];
  for (let round = 0; round < 60; round++) {
    const script = random.several(1, 3, () => random.pick(edits)()).join('; ');
    const sums = await experiment.output(`${script}; find . -type f -exec sha256sum {} +`);
    const now = new Map([...sums.matchAll(/^(\w+) {2}\.\/(.*)$/gm)].map(([, sum, path]) => [path, sum]));
    const expected = {
      created: [...now.keys()].filter((path) => !PATHS.includes(path)).sort(),
      modified: PATHS.filter((path) => now.has(path) && now.get(path) !== sha256(`${path}\n`)).sort(),
      deleted: PATHS.filter((path) => !now.has(path)).sort(),
    };
    assert.deepEqual(await experiment.changedPaths(), expected, `round ${round}: ${script}`);
    // The guest learns only of folders that have been still for a tick of the clock.
    if (random.chance(0.5)) assert.deepEqual(await experiment.changedPaths(), expected);
  }
});
