import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode, assertFields, assertWarns } from '../support/assertions.mjs';
import { makeProject } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';
import { query } from '../support/state-directory.mjs';

const MAX_FILE_BYTES = 8 * 2 ** 20;
const SOURCE = `import math

def area(radius):
    """Of a circle."""
    return math.pi * radius ** 2

def volume(radius, height):
\tbase = area(radius)
\treturn base * height
`;

const server = await sharedServer();
const experiment = await server.createExperiment({
  project_path: makeProject(server, { '.gitignore': '*.out\n', 'src/shapes.py': SOURCE }),
});

const editOf = (old_text, new_text, more) => ({ path: 'file', old_text, new_text, ...more });
const edit = (...args) => experiment.call('edit_sandbox_file', editOf(...args));
const refusal = (...args) => experiment.refusal('edit_sandbox_file', editOf(...args));
const numbered = (count, line) => Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join('');

/** The error of an edit to a file with this content, which it must leave alone. */
async function mismatch(content, ...args) {
  await experiment.writeFile('file', content);
  const error = await refusal(...args);
  assertCode(error, 'INVALID_ARGUMENT');
  assert.equal(await experiment.readFile('file'), content);
  return error;
}

test('an edit gives the path, the count and the diff that inspect_changes shows', async () => {
  const result = await edit('radius ** 2', 'radius * radius', { path: '/workspace/src/../src/shapes.py' });
  const { changes } = await experiment.call('inspect_changes', { include_diff: true, paths: ['src'] });
  const diff = changes[0].diff.replace(/^(@@.*@@).*/m, '$1');
  assert.deepEqual(result, { path: 'src/shapes.py', replacements: 1, diff });
  assert.equal(await experiment.readFile('src/shapes.py'), SOURCE.replace('radius ** 2', 'radius * radius'));
});

for (const [what, before, old_text, new_text, after, replacements = 1] of [
  ['an empty new_text deletes', 'a\nb\nc\n', 'b\n', '', 'a\nc\n'],
  ['a file can be emptied', 'all\n', 'all\n', '', ''],
  ['no character is special', 'a.c abc', 'a.c', '$& \\1', '$& \\1 abc'],
  ['LF matches CRLF, and new lines take CRLF', 'a\r\nb\r\n', 'a\nb', 'x\ny\nz', 'x\r\ny\r\nz\r\n'],
  ['CRLF in either text suits a file with LF', 'a\nb\n', 'a\r\nb', 'x\r\ny', 'x\ny\n'],
  ['a CRLF is removed whole', 'a\r\nb\r\n', '\nb', '', 'a\r\n'],
  ['a line copied with its CR matches', 'a\r\nb\r\n', 'a\r', 'x\r', 'x\r\nb\r\n'],
  ['with mixed endings each match goes by its line', 'a\r\na\n', 'a', 'x\ny', 'x\r\ny\r\nx\ny\n', 2],
  ['lines given as context keep their mixed endings', 'a\r\nb\nc\r\n', 'a\nb\nc\n', 'a\nB\nc\n', 'a\r\nB\nc\r\n'],
  ['a last line with no ending goes by the one before, and gains none', 'a\r\nb', 'b', 'x\ny', 'a\r\nx\r\ny'],
  ["a file of one unended line takes new_text's endings", 'a', 'a', 'x\r\ny', 'x\r\ny'],
  ['a byte order mark stays', '\uFEFFa\n', 'a\n', 'b\n', '\uFEFFb\n'],
  ['replace_all goes from left to right', 'aaaaa', 'aa', 'b', 'bba', 2],
  ['replace_all does not search what it put in', 'a a', 'a', 'aa', 'aa aa', 2],
]) {
  test(what, async () => {
    await experiment.writeFile('file', before);
    assertFields(await edit(old_text, new_text, { replace_all: replacements > 1 }), { replacements });
    assert.equal(await experiment.readFile('file'), after);
  });
}

test('bytes that are not UTF-8 stay, and what they mean for an edit is said', async () => {
  await experiment.output("printf 'caf\\351 au lait\\n' >file");
  assert.match((await refusal('caf\uFFFD au', 'tea')).text, /U\+FFFD stands for bytes that are not UTF-8/);
  assertFields(await edit('lait', 'rhum'), { diff: /^\+caf\uFFFD au rhum$/m, warnings: undefined });
  assert.match((await refusal('rhum', 'thé')).text, /would mix two encodings/);
  await experiment.output("printf 'caf\\351 au rhum\\n' | cmp - file");
});

test('an edit goes through a link that stays inside, keeps the mode and sets a current time', async () => {
  await experiment.output('echo "echo old" >run; chmod 750 run; ln -s run alias; touch -t 200101010000 run built');
  await edit('old', 'new', { path: 'alias' });
  assert.equal(
    await experiment.output('stat -c %a run; readlink alias; test run -nt built && ./run'),
    '750\nrun\nnew\n',
  );
});

test('several matches are shown with their numbers and neighbours', async () => {
  const error = await mismatch(
    numbered(12, (line) => ([2, 3, 9].includes(line) ? 'twin' : `l${line}`)),
    'twin',
    'x',
  );
  assertFields(error.details, { argument: 'old_text', path: '/workspace/file', matches: 3 });
  assert.ok(error.text.includes(':\n1|l1\n2|twin\n3|twin\n4|l4\n...\n8|l8\n9|twin\n10|l10\n'), error.text);
  assert.match(error.text, /replace_all/);
});

test('matches that overlap are several', async () => {
  assert.match((await mismatch('}\n}\n}\n', '}\n}\n', '}\n')).text, /overlap/);
});

for (const [what, old_text, expected] of [
  [
    'spaces for a tab',
    '    return base * height',
    /indentation of line 9 is 1 tab, not 4 spaces:.*^9\|\treturn base/ms,
  ],
  ['a later line less indented', 'def area(radius):\n  """Of', /indentation of line 4 is 4 spaces, not 2 spaces/],
  ['a space at the end of a line', 'import math \n', /Only whitespace differs, first at line 1:\n1\|import math\n/],
  ['a blank line left out', '** 2\ndef volume', /Only whitespace differs, first at line 6/],
  ['a wrong word', 'return math.tau * radius ** 2', /most similar place.*^5\| {4}return math.pi/ms],
  ['the wrong case', 'DEF VOLUME', /most similar place.*^7\|def volume/ms],
  ['text from another file', 'SELECT 1 FROM users', /Nothing there is like it/],
]) {
  test(`no match, for ${what}, is explained`, async () => {
    const error = await mismatch(SOURCE, old_text, 'x', { replace_all: true });
    assert.match(error.text, expected);
    assert.equal(error.details.matches, 0);
  });
}

test('no match names a missing final newline, an empty file, and an edit that was made already', async () => {
  assert.match((await mismatch('a\nlast', 'last\n', 'x')).text, /no final newline/);
  assert.match((await mismatch('', 'a', 'x')).text, /empty.*write_sandbox_file/);
  assert.match(
    (await mismatch(SOURCE, 'def size(radius):', 'def area(radius):')).text,
    /Line 3 has 'new_text' already/,
  );
});

test('a long old_text is shown where it stops matching', async () => {
  const content = numbered(5000, (line) => `call(${line}, ${line ** 2});`);
  const old_text = content.split('\n').slice(3000, 3100).join('\n').replace('call(3080', 'cell(3080');
  assert.match((await mismatch(content, old_text, 'x')).text, /is:\n3072\|.*^3080\|call\(3080.*^3088\|[^\n]*\nCopy/ms);
});

test('a long line is shown around the place that matters, in errors and in the diff', async () => {
  const filler = 'é=0;'.repeat(40_000);
  const { text } = await mismatch(`${filler}launch(rocket,now);${filler}\n`, 'launch(rocket,later)', 'x');
  assert.match(text, /^1\|….*launch\(rocket,now\).*…$/m);
  const result = await edit('now', 'later');
  assert.match(result.diff, /^-….*rocket,now.*…\n\+….*rocket,later.*…$/m);
  assertWarns(result, /diff is cut/);
  for (const shown of [text, result.diff]) assert.ok(shown.length < 1500 && !/\uFFFD|\\x/.test(shown), shown);
});

test('a diff too long for a result is cut at a line, and says so', async () => {
  await experiment.writeFile(
    'file',
    numbered(5000, (line) => (line % 10 ? line : 'old')),
  );
  const result = await edit('old', 'new', { replace_all: true });
  assertFields(result, { replacements: 500, diff: /^-old\n\+new\n.*\n\[\.\.\. diff cut \.\.\.\]\n$/ms });
  assert.ok(result.diff.length < 9000);
  assertWarns(result, /diff is cut.*whole edit/);
  assert.equal(await experiment.output('grep -c new file'), '500\n');
});

test('a file at the size limit that repeats itself is searched and edited, but cannot grow', async () => {
  await experiment.output(`{ yes a | head -c ${MAX_FILE_BYTES - 4}; echo end; } >file`);
  const run = 'a\n'.repeat(200_000);
  for (const [old_text, matches] of [
    ['a', MAX_FILE_BYTES / 2 - 2],
    [`${run}b`, 0],
    [run, 20],
  ]) {
    const error = await refusal(old_text, 'x');
    assert.equal(error.details.matches, matches);
    assert.ok(error.text.length < 1000, error.text);
  }
  assert.match((await edit('end', 'END')).diff, /^@@ -4194300,4 \+4194300,4 @@\n a\n a\n a\n-end\n\+END\n$/m);
  for (const args of [
    ['END', 'ENDS'],
    ['a', run, { replace_all: true }],
  ]) {
    assertCode(await refusal(...args), 'INVALID_ARGUMENT', { argument: 'new_text' });
  }
  assertFields(await edit('a', 'b', { replace_all: true }), { replacements: MAX_FILE_BYTES / 2 - 2, diff: /diff cut/ });
  await experiment.output('echo >>file');
  assertCode(await refusal('END', 'end'), 'SANDBOX_BACKEND_ERROR', { size: MAX_FILE_BYTES + 1 });
});

test('an edit that says nothing, or would change nothing, is refused', async () => {
  assert.match((await mismatch('a\r\n', '', 'x')).text, /'old_text' is empty/);
  assert.match((await mismatch('a\r\n', 'a', 'a')).text, /nothing would change/);
  assert.match((await mismatch('a\r\n', 'a\r\n', 'a\n')).text, /only in line endings/);
});

test('what is not a text file is refused, with the reason', async () => {
  await experiment.output("mkfifo pipe; printf '\\377\\376a\\0b\\0' >wide; gzip <wide >packed");
  for (const [path, reason] of Object.entries({
    absent: 'does not exist',
    src: 'is a folder',
    pipe: 'is not a regular file',
    wide: /binary.*utf-16/,
    packed: /binary.*gzip/,
  })) {
    assertCode(await refusal('a', 'b', { path }), 'SANDBOX_BACKEND_ERROR', { path: `/workspace/${path}`, reason });
  }
  await experiment.output('test ! -e absent');
});

test('an edit to a path that will be in no patch warns as a write does', async () => {
  const { result } = await experiment.writeFile('a.out', 'a');
  const { warnings } = await edit('a', 'b', { path: 'a.out' });
  assert.deepEqual(warnings, [result.split('\n')[1]]);
  assert.match(warnings[0], /no diff or patch/);
});

test('edits that arrive together are all made', async () => {
  await experiment.writeFile(
    'file',
    numbered(20, (line) => `<${line}>`),
  );
  await Promise.all(Array.from({ length: 20 }, (_, index) => edit(`<${index + 1}>`, `[${index + 1}]`)));
  assert.equal(
    await experiment.readFile('file'),
    numbered(20, (line) => `[${line}]`),
  );
});

test('an edit is on record as it was asked for, and a refused one is not', async () => {
  await experiment.writeFile('recorded', 'a\r\nb\r\n');
  await edit('a\n', '', { path: 'recorded', replace_all: true });
  await refusal('a', 'b', { path: 'recorded' });
  await edit('b', 'c\nd', { path: 'recorded' });
  const columns = 'CAST(old_text AS TEXT) AS old_text, CAST(content AS TEXT) AS content, replace_all';
  assert.deepEqual(
    query(server.installation, `SELECT ${columns} FROM file_writes WHERE path = 'recorded' ORDER BY number`),
    [
      { old_text: null, content: 'a\r\nb\r\n', replace_all: null },
      { old_text: 'a\n', content: '', replace_all: 1 },
      { old_text: 'b', content: 'c\nd', replace_all: 0 },
    ],
  );
});
