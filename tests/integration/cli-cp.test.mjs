// `sandbox-mcp cp`, both ways.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Pair } from '../support/applying.mjs';
import { runProgram } from '../support/command-line.mjs';
import { makeProject, withMode } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();
const cp = (...words) => runProgram(server.installation, ['cp', ...words]);
const BYTES = Buffer.from([0, 255, 10, 200]);

test('a folder goes in with its bytes and modes, without its secrets, and a replay has it', async () => {
  const { experiment } = await Pair.of(server, { 'tests/a': '' });
  const root = makeProject(server, { 'data/x.bin': BYTES, 'data/deep/run': withMode(0o755, 'echo ran'), 'data/.env': 'secret', 'data/.env.example': 'secret' });
  const { stdout, stderr } = cp(join(root, 'data'), `${experiment.id}:tests`);
  assert.deepEqual([stdout, /left out: .*\.env/.test(stderr)], ['Copied 2 files.\n', true]);
  const replay = await experiment.replay();
  assert.equal(await replay.output('cd tests/data && ls -A && base64 x.bin && deep/run'), `deep\nx.bin\n${BYTES.toString('base64')}\nran\n`);
  assert.match(cp(join(root, 'data/.env'), `${experiment.id}:x`).stderr, /is a secret/);
  assert.match(cp(join(root, 'data'), `${experiment.id}:../etc`).stderr, /inside the workspace/);
});

test('a folder comes out without links, secrets or hooks, and replaces nothing unasked', async () => {
  const { experiment } = await Pair.of(server, { a: '' });
  await experiment.output('mkdir -p out/.git out/sub && cd out && echo 1 | tee sub/tool .env .git/config && chmod +x sub/tool && ln -s /etc link');
  const target = server.installation.folder();
  assert.equal(cp(`${experiment.id}:out`, target).stdout, 'Copied 1 file.\n');
  assert.deepEqual(readdirSync(join(target, 'out')), ['sub']);
  assert.ok(statSync(join(target, 'out/sub/tool')).mode & 0o100);
  await experiment.output('echo 2 >out/sub/tool');
  assert.match(cp(`${experiment.id}:out`, target).stderr, /--force/);
  cp('--force', `${experiment.id}:out`, target);
  assert.equal(readFileSync(join(target, 'out/sub/tool'), 'utf8'), '2\n');

  const other = makeProject(server, { 'out/keep': '' });
  symlinkSync(target, join(other, 'out/sub'));
  assert.match(cp('--force', `${experiment.id}:out`, other).stderr, /in the way/);
});

test('a forced copy keeps your logins, and keeps a private file private', async () => {
  const { experiment } = await Pair.of(server, { '.npmrc': 'fund=false\n', notes: 'new' });
  const npmrc = '//npm.example.com/:_authToken=mock\n';
  const target = makeProject(server, { '.npmrc': npmrc, notes: withMode(0o600, 'old') });
  assert.match(cp('--force', `${experiment.id}:.`, target).stderr, /\.npmrc was not replaced/);
  assert.deepEqual(['.npmrc', 'notes'].map((it) => readFileSync(join(target, it), 'utf8')), [npmrc, 'new']);
  assert.equal(statSync(join(target, 'notes')).mode & 0o777, 0o600);
});
