import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { assertCode, assertWarns } from '../support/assertions.mjs';
import { MB, pidOfServer, withinMemory } from '../support/memory.mjs';
import { emptyFolder, link, makeProject } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const imageFile = (name) => readFileSync(new URL(`../unit/core/images/${name}`, import.meta.url));
const PNG = Buffer.concat([imageFile('widest.png'), Buffer.alloc(200_000, 7)]);

const server = await sharedServer();
const experiment = await server.createExperiment({
  project_path: makeProject(server, {
    'lines.txt': 'one\r\ntwo\nthree',
    'empty.txt': '',
    'picture.dat': PNG,
    'huge.png': Buffer.concat([PNG, Buffer.alloc(4 * MB)]),
    'cut.png': PNG.subarray(0, 60),
    'tall.jpeg': imageFile('too-tall.jpeg'),
    'text.png': 'GIF89a is a format',
    'data.bin': Buffer.from('PK\x03\x04\0\0'),
    'src/a.js': 'abc',
    'src/line\nbreak': '',
    'src/sub': emptyFolder,
    'src/up': link('..'),
    shortcut: link('src'),
  }),
});
const read = (path, args) => experiment.call('read_sandbox_file', { path, ...args });
const resultOf = (path) =>
  server.client.callTool({ name: 'read_sandbox_file', arguments: { experiment_id: experiment.id, path } });
const content = async (path) => (await resultOf(path)).content;

test('a range of lines comes back byte for byte', async () => {
  assert.equal((await read('lines.txt', { line_count: 1 })).result, 'one\r\n');
  assert.equal((await read('lines.txt', { start_line: 2 })).result, 'two\nthree');
  assert.equal((await read('lines.txt', { start_line: '3', line_count: 50 })).result, 'three');
  assert.equal((await read('empty.txt', { start_line: 1 })).result, '');
  const error = await experiment.refusal('read_sandbox_file', { path: 'lines.txt', start_line: 4 });
  assertCode(error, 'INVALID_ARGUMENT', { argument: 'start_line' });
  assert.match(error.text, /3 lines/);
});

test('a file too large to read whole is read in parts, in flat memory', async (t) => {
  const own = await serverFor(t);
  const large = await own.createExperiment();
  await large.output(
    'yes a line of some length | head -n 5000000 >log; echo last >>log; head -c 600000 /dev/zero | tr "\\0" x >wide',
  );
  const part = (path, args) => large.call('read_sandbox_file', { path, ...args });

  const whole = await large.refusal('read_sandbox_file', { path: 'log' });
  assertCode(whole, 'SANDBOX_BACKEND_ERROR', { size: 110_000_005 });
  assert.match(whole.text, /start_line/);
  const last = await withinMemory(pidOfServer(own), 30 * MB, () => part('log', { start_line: 5_000_001 }));
  assert.deepEqual(last, { result: 'last\n' });
  const cut = await part('log', { start_line: 1 });
  assertWarns(cut, new RegExp(`start_line ${cut.result.length / 22 + 1}\\b`));
  assertWarns(await part('wide', { line_count: 1 }), /Line 1 is cut/);
});

test('a folder gives its listing, also through a link', async () => {
  const listing = 'a.js (3B)\nline?break (0B)\nsub/\nup -> ..\n';
  for (const path of ['src', '/workspace/src/', 'shortcut']) assert.equal(await experiment.readFile(path), listing);
  assert.match(await experiment.readFile('.'), /^src\/$/m);
  assert.match(await experiment.readFile('src/sub'), /empty folder/);
});

test('a long listing says how to go on', async () => {
  await experiment.output('mkdir many; cd many; touch $(seq 1001 2001)');
  assertWarns(await read('many'), /1001 names.*start_line 1001/);
  assert.deepEqual(await read('many', { start_line: 1001 }), { result: '2001 (0B)\n' });
});

test('an image is image content, whatever its name', async () => {
  const [description, image] = await content('picture.dat');
  assert.match(description.text, /image\/png/);
  assert.deepEqual(image, { type: 'image', mimeType: 'image/png', data: PNG.toString('base64') });
  assert.equal(await experiment.readFile('text.png'), 'GIF89a is a format');
});

test('an image comes without structured content, for which clients would drop it', async () => {
  assert.equal((await resultOf('picture.dat')).structuredContent, undefined);
});

test('an image that a model would reject is described', async () => {
  for (const [path, reason] of [
    ['cut.png', /cut off/],
    ['tall.jpeg', /1 by 8001 pixels/],
  ]) {
    const [description, ...others] = await content(path);
    assert.match(description.text, reason);
    assert.deepEqual(others, []);
  }
});

test('text that is not UTF-8 is read with a warning, and cannot be written back', async () => {
  await experiment.output("printf 'caf\\351 au lait\\n' >latin");
  const seen = await read('latin');
  assertWarns(seen, /not UTF-8.*edit_sandbox_file/);
  const lossy = seen.result.replace('lait', 'rhum');
  const refusal = await experiment.refusal('write_sandbox_file', { path: 'latin', content: lossy });
  assertCode(refusal, 'INVALID_ARGUMENT');
  assert.match(refusal.text, /edit_sandbox_file/);
  await experiment.output("printf 'caf\\351 au lait\\n' | cmp - latin");

  await experiment.writeFile('unicode', lossy);
  await experiment.writeFile('unicode', lossy);
  assert.deepEqual(await read('unicode'), { result: lossy });
});

test('other binaries, and an image too large for a model, are described', async () => {
  assert.match(await experiment.readFile('data.bin'), /6B.*application\/zip.*collect_artifacts/);
  const blocks = await content('huge.png');
  assert.equal(blocks.length, 1);
  assert.match(blocks[0].text, /4\.19MB.*too large/);
});

test('a pipe is neither read nor taken for a folder', async () => {
  await experiment.output('mkfifo pipe');
  assertCode(await experiment.refusal('read_sandbox_file', { path: 'pipe' }), 'SANDBOX_BACKEND_ERROR');
  assertCode(await experiment.refusal('execute_experiment', { command: 'true', workdir: 'pipe' }), 'INVALID_ARGUMENT');
});
