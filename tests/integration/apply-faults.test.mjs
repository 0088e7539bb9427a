// A fault is planted at each call that changes a file, one after the other, until none is left.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { numbered, Pair } from '../support/applying.mjs';
import { assertWarns } from '../support/assertions.mjs';
import { runProgram } from '../support/command-line.mjs';
import { PATIENCE_MS } from '../support/eventually.mjs';
import { binary } from '../support/paths.mjs';
import { link, named, writeTree } from '../support/project.mjs';
import { LEGACY, serverFor } from '../support/server.mjs';
import { installationFor } from '../support/installation.mjs';
import { describeTree } from '../support/tree-hash.mjs';

const SOURCE = fileURLToPath(new URL('preloaded/planted_fault.cpp', import.meta.url));
const TREE = { file: numbered({ 9: 'nine' }), link: link('base'), ...named(['into-folder', 'into-file/old']) };

/** A destroyed experiment with each kind of step to apply, and no server that could settle it first. */
async function prepare(t) {
  const server = await serverFor(t, { revision: LEGACY });
  const pair = await Pair.of(server, { ...TREE, file: numbered() });
  await pair.inSandbox(`sed -i 's/^2$/two/' file; ln -sf new link; rm -r into-folder into-file
    mkdir into-folder; echo new | tee into-folder/new into-file`);
  await pair.experiment.call('destroy_experiment');
  await server.stop();
  pair.write('file', TREE.file);
  const before = describeTree(pair.root);
  pair.apply();
  const after = describeTree(pair.root);
  pair.undo();
  return { server, pair, before, after };
}

let library;
test.before((t) => {
  library = join(installationFor(t).root, 'fault.so');
  execFileSync('g++', ['-shared', '-fPIC', '-o', library, SOURCE]);
});

/** Returns nothing if the program made fewer calls than that. */
function withFault({ installation, experiment }, verb, FAULT, at, env) {
  const args = verb === 'ls' ? [verb] : [verb, experiment.id, '--yes', '--json'];
  const run = spawnSync(binary, args, {
    env: installation.env({ LD_PRELOAD: library, FAULT, FAULT_AT: String(at), ...env }),
    encoding: 'utf8',
    timeout: PATIENCE_MS,
  });
  assert.ifError(run.error);
  return run.stderr.includes('the fault was planted') ? run : undefined;
}

/** Any start settles. Returns whether the record says that the host has the changes. */
function restart({ installation, experiment }) {
  const { status, stdout, stderr } = runProgram(installation, ['show', experiment.id, '--json']);
  assert.equal(status, 0, stderr);
  return /"host_working_tree":\s*"APPLIED"/.test(stdout);
}

for (const [verb, fault, env] of [
  ['apply', 'kill'],
  ['undo', 'kill'],
  ['apply', 'fail'],
  ['apply', 'kill', { NO_RENAME_FLAGS: '1' }],
]) {
  const where = env ? ', where renames take no flags' : '';
  test(`an ${verb} that meets a ${fault} at any step ends whole or not at all${where}`, async (t) => {
    const { pair, before, after } = await prepare(t);
    const seen = new Set();
    let isApplied = false;
    for (let at = 1; ; at++) {
      if (isApplied !== (verb === 'undo')) isApplied ? pair.undo() : pair.apply();
      const run = withFault(pair, verb, fault, at, env);
      if (!run) break;
      const left = describeTree(pair.root);
      isApplied = restart(pair);
      assert.deepEqual(describeTree(pair.root), isApplied ? after : before, `at call ${at}: ${run.stderr}`);
      if (fault === 'fail') {
        assert.equal(run.status, isApplied ? 0 : 1, `at call ${at}: ${run.stderr}`);
        if (!isApplied) assert.deepEqual(left, before, `at call ${at}: ${run.stderr}`);
        if (!isApplied) assert.match(run.stderr, /No space left|disk is full/);
      }
      const wasWhole = isDeepStrictEqual(left, describeTree(pair.root));
      seen.add(`${wasWhole ? 'left' : 'settled'} ${isApplied ? 'applied' : 'unapplied'}`);
    }
    const expected =
      fault === 'kill' ? ['settled applied', 'settled unapplied'] : ['left unapplied', 'settled applied'];
    for (const outcome of expected) assert.ok(seen.has(outcome), `${outcome} is not among ${[...seen]}`);
  });
}

/** Kills an apply once the host's files are all replaced, but before that counts. */
function killBeforeCommit(pair) {
  const hasHidden = (suffix) => readdirSync(pair.root).some((name) => name.endsWith(suffix));
  for (let at = 1; ; at++) {
    assert.ok(withFault(pair, 'apply', 'kill', at));
    if (hasHidden('.old') && !hasHidden('.new')) return at;
    assert.equal(restart(pair), false);
  }
}

test('a roll-back that is killed itself is taken up again, by a server too', async (t) => {
  const { server, pair, before } = await prepare(t);
  const step = killBeforeCommit(pair);
  let at = 1;
  for (; withFault(pair, 'ls', 'kill', at); at++) {
    assert.equal(restart(pair), false);
    assert.deepEqual(describeTree(pair.root), before, `at call ${at}`);
    withFault(pair, 'apply', 'kill', step);
  }
  assert.ok(at > 10);

  withFault(pair, 'apply', 'kill', step);
  assert.notDeepEqual(describeTree(pair.root), before);
  const next = await server.startAnother();
  await next.untilSwept();
  assert.deepEqual(describeTree(pair.root), before);
  assertWarns(await pair.experiment.via(next).call('get_experiment'), /cut short, and has been rolled back/);
});

test('a file that is edited between a kill and the next start is kept, with its old version beside it', async (t) => {
  const { pair } = await prepare(t);
  killBeforeCommit(pair);
  pair.write('file', 'mine\n');
  pair.write('into-folder/new', 'mine too\n');

  const { stderr } = runProgram(pair.installation, ['ls']);

  assert.equal(pair.read('file'), 'mine\n');
  assert.equal(pair.read('into-folder/new'), 'mine too\n');
  assert.equal(pair.read(/kept as '(file\.kept-\w+)'/.exec(stderr)[1]), TREE.file);
  assert.equal(pair.read(/kept as '(into-folder\.kept-\w+)'/.exec(stderr)[1]), 'into-folder\n');
  assert.equal(pair.read('into-file/old'), 'into-file/old\n');
});

async function assertNoEditIsLost(t, env) {
  const { pair } = await prepare(t);
  const seen = new Set();
  for (let at = 1; ; at++) {
    const run = withFault(pair, 'apply', 'edit', at, { FAULT_FILES: pair.path('file'), ...env });
    if (!run) break;
    const { status } = JSON.parse(run.stdout);
    seen.add(status);
    const names = readdirSync(pair.root);
    const versions = names
      .filter((name) => name.startsWith('file'))
      .map((name) => readFileSync(pair.path(name), 'utf8'));
    const expected = status === 'APPLIED' ? numbered({ 2: 'two', 9: 'nine' }) : TREE.file;
    // In the instant when its name is free, an editor makes a new file.
    assert.ok(
      [[`${expected}mine\n`], ['mine\n', expected], [`${numbered({ 2: 'two', 9: 'nine' })}mine\n`, expected]].some(
        (allowed) => isDeepStrictEqual(versions, allowed),
      ),
      `at call ${at}, ${status}: ${JSON.stringify(versions)}`,
    );
    assert.deepEqual(
      names.filter((name) => name.startsWith('.')),
      [],
    );

    for (const name of names) rmSync(pair.path(name), { recursive: true });
    writeTree(pair.root, TREE);
    if (status === 'APPLIED') assert.deepEqual(pair.undo().files, []);
  }
  assert.deepEqual([...seen].sort(), ['APPLIED', 'CONFLICT']);
}

test('an edit that is saved at any step of an apply is never lost', (t) => assertNoEditIsLost(t));

test('nor is it lost where renames take no flags', (t) => assertNoEditIsLost(t, { NO_RENAME_FLAGS: '1' }));

const hiddenIn = (pair) => readdirSync(pair.root).filter((name) => name.startsWith('.sandbox-mcp-'));

test('a roll-back takes no file away that the apply never put there', async (t) => {
  const server = await serverFor(t);
  const pair = await Pair.of(server, {});
  await pair.inSandbox('echo a >a; echo b >b');
  await pair.experiment.call('destroy_experiment');
  await server.stop();
  for (let at = 1; hiddenIn(pair).length === 0; at++) {
    restart(pair);
    assert.ok(withFault(pair, 'apply', 'kill', at));
  }
  pair.write('b', 'b\n');

  assert.equal(restart(pair), false);

  assert.deepEqual(readdirSync(pair.root), ['b']);
});

test('a roll-back is whole though someone has cleaned the hidden files away', async (t) => {
  const { pair, before } = await prepare(t);
  const step = killBeforeCommit(pair);
  for (let at = 1, isKilled = true; isKilled; at++) {
    for (const name of hiddenIn(pair)) rmSync(pair.path(name));
    isKilled = withFault(pair, 'ls', 'kill', at);
    assert.equal(restart(pair), false);
    assert.deepEqual(describeTree(pair.root), before, `at call ${at}`);
    withFault(pair, 'apply', 'kill', step);
  }
});

test('an apply that was cut short in a project that has gone is given up by prune', async (t) => {
  const { pair } = await prepare(t);
  killBeforeCommit(pair);
  rmSync(pair.root, { recursive: true });
  assert.match(runProgram(pair.installation, ['ls']).stderr, /cannot be rolled back yet.*sandbox-mcp prune/);
  runProgram(pair.installation, ['prune', '--yes', '--older-than', '0']);
  assert.equal(runProgram(pair.installation, ['ls']).stderr, '');
});
