import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode } from '../support/assertions.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { sha256 } from '../support/tree-hash.mjs';

const MAX_READ_BYTES = 524_288;

const server = await sharedServer();
const experiment = await server.createExperiment();

test('a write makes its folders, and confirms the length and the absolute path', async () => {
  const { result } = await experiment.writeFile('new/deep/note.txt', 'twelve bytes');
  assert.match(result, /\b12\b/);
  assert.ok(result.includes('/workspace/new/deep/note.txt'), result);
  assert.equal(
    await experiment.output('stat -c %a new/deep new/deep/note.txt; cat new/deep/note.txt'),
    '755\n644\ntwelve bytes',
  );
});

test('text comes back exactly as it was written', async () => {
  for (const content of ['é € 😀\r\n\ttab \x1b[31m "quotes" $HOME\\\0 no newline', 'shorter', '']) {
    await experiment.writeFile('odd name -$(x)*é.txt', content);
    assert.equal(await experiment.readFile('odd name -$(x)*é.txt'), content);
  }
});

test('the text block of a read is the bare text', async () => {
  await experiment.writeFile('bare.txt', 'a "b"\n');
  const { content } = await server.client.callTool({
    name: 'read_sandbox_file',
    arguments: { experiment_id: experiment.id, path: 'bare.txt' },
  });
  assert.equal(content[0].text, 'a "b"\n');
});

test('a path may be relative or absolute, and is normalised', async () => {
  await experiment.writeFile('/workspace/plain.txt', 'found');
  for (const path of ['plain.txt', './plain.txt', 'missing/../plain.txt', '/workspace//plain.txt']) {
    assert.equal(await experiment.readFile(path), 'found');
  }
});

test('bytes that are not UTF-8 are read as U+FFFD', async () => {
  await experiment.output("printf 'caf\\351 au lait' >latin1.txt");
  assert.equal(await experiment.readFile('latin1.txt'), 'caf\uFFFD au lait');
});

test('a write keeps the mode and sets a current time', async () => {
  await experiment.output(
    'echo old >run.sh; chmod 750 run.sh; touch -t 200101010000 run.sh; touch -t 200201010000 built',
  );
  await experiment.writeFile('run.sh', 'echo new');
  assert.equal(await experiment.output('stat -c %a run.sh; test run.sh -nt built && ./run.sh'), '750\nnew\n');
});

test('a write of several megabytes arrives intact', async () => {
  const content = Array.from({ length: 600_000 }, (_, number) => number).join('\n');
  await experiment.writeFile('large.txt', content);
  assert.equal(await experiment.output('sha256sum <large.txt'), `${sha256(content)}  -\n`);
});

test('a file at the size limit is read, and one a byte larger is refused', async () => {
  await experiment.writeFile('fits', 'x'.repeat(MAX_READ_BYTES));
  await experiment.writeFile('too-big', 'x'.repeat(MAX_READ_BYTES + 1));
  assert.equal((await experiment.readFile('fits')).length, MAX_READ_BYTES);
  assertCode(await experiment.refusal('read_sandbox_file', { path: 'too-big' }), 'SANDBOX_BACKEND_ERROR', {
    size: MAX_READ_BYTES + 1,
  });
});

test('a missing file is named in the error', async () => {
  assertCode(await experiment.refusal('read_sandbox_file', { path: 'absent.txt' }), 'SANDBOX_BACKEND_ERROR', {
    path: /absent\.txt$/,
  });
});

test('a pipe or a loop of links is refused instead of waited on', async () => {
  await experiment.output('mkfifo pipe; ln -s loop loop');
  for (const path of ['pipe', 'loop']) {
    assert.match(
      (await experiment.refusal('read_sandbox_file', { path })).code,
      /^(SANDBOX_BACKEND_ERROR|UNAUTHORIZED_PATH)$/,
    );
  }
});

test('a write over a folder, or below a file, is refused and harms neither', async () => {
  await experiment.writeFile('folder/file', 'kept');
  for (const path of ['folder', 'folder/file/below']) {
    assertCode(await experiment.refusal('write_sandbox_file', { path, content: 'x' }), 'SANDBOX_BACKEND_ERROR');
  }
  assert.equal(await experiment.readFile('folder/file'), 'kept');
});

test('any bytes go in and come out as base64, and a replay has them', async () => {
  const fresh = await server.createExperiment();
  const content = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)).toString('base64');
  for (let round = 0; round < 2; round++) await fresh.call('write_sandbox_file', { path: 'bytes', content, encoding: 'base64' });
  const replay = await fresh.replay();
  assert.equal((await replay.call('read_sandbox_file', { path: 'bytes', encoding: 'base64' })).result, content);
  assert.match((await fresh.refusal('write_sandbox_file', { path: 'bytes', content: 'no!', encoding: 'base64' })).message, /is not base64/);
});
