// Random edits, against a model that works on a list of characters in which a CRLF is one.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode } from '../support/assertions.mjs';
import { Random, WITH_SEED } from '../support/random.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const ROUNDS = 300;

const experiment = await (await sharedServer()).createExperiment();

const characters = (text) => text.match(/\r\n|[^]/gu) ?? [];
const isEnding = (character) => character.endsWith('\n');
const same = (one, other) =>
  one !== undefined && other !== undefined && (one === other || [one, other].every(isEnding));

function sharedStart(one, other) {
  let length = 0;
  while (same(one[length], other[length])) length++;
  return length;
}

/** The new content and the count, or nothing for an edit that must be refused. */
function model(content, { old_text, new_text, replace_all }) {
  const [file, old, wanted] = [content, old_text, new_text].map(characters);
  const head = sharedStart(old, wanted);
  const tail = sharedStart(old.slice(head).reverse(), wanted.slice(head).reverse());
  const starts = [...file.keys()].filter((start) => sharedStart(old, file.slice(start)) === old.length);
  const changesNothing = head === old.length && head === wanted.length;
  if (changesNothing || starts.length === 0 || (starts.length > 1 && !replace_all)) return undefined;

  const result = [...file];
  let [replacements, free] = [0, 0];
  for (const start of starts) {
    if (start < free) continue;
    const ending =
      file.slice(start + head).find(isEnding) ?? file.findLast(isEnding) ?? (new_text.includes('\r\n') ? '\r\n' : '\n');
    const middle = wanted.slice(head, wanted.length - tail).map((one) => (isEnding(one) ? ending : one));
    result.splice(start + head + result.length - file.length, old.length - head - tail, ...middle);
    replacements++;
    free = start + old.length;
  }
  return { content: result.join(''), replacements };
}

/** Applies a unified diff, trusting none of its numbers or context. */
function patched(content, diff) {
  const lines = content.match(/[^\n]*\n|[^\n]+/g) ?? [];
  for (const hunk of diff.split(/(?<=\n)@@ /).slice(1)) {
    const [header, ...body] = hunk.match(/[^\n]*\n(\\[^\n]*\n)?/g).map((line) => line.replace(/\n\\[^]*/, ''));
    const [, oldCount, newStart, newCount] = header.match(/\d+/g).map(Number);
    const [before, after] = ['+', '-'].map((other) =>
      body.filter(([mark]) => mark !== other).map((line) => line.slice(1)),
    );
    assert.deepEqual([before.length, after.length], [oldCount, newCount]);
    assert.deepEqual(lines.splice(Math.max(newStart - 1, 0), oldCount, ...after), before);
  }
  return lines.join('');
}

function randomCase(random) {
  const endings = random.pick([['\n'], ['\r\n'], ['\n', '\r\n']]);
  const pieces = ['a', 'a', 'b', ' ', '\t', 'é', 'è', '😀', '\rc', ...endings, ...endings, ...endings];
  const text = (most) => random.several(0, most, () => random.pick(pieces)).join('');
  const content = (random.chance(0.1) ? '\uFEFF' : '') + text(random.pick([6, 40, 250]));
  const start = random.between(0, Math.max(characters(content).length - 1, 0));
  const copied = characters(content).slice(start, start + random.between(1, 10));
  // A last CR has a rule of its own, which has its own test.
  const old = (random.chance(0.85) ? copied.join('') : text(8)).replace(/\r$/, '') || 'a';
  const kept = () => (random.chance(0.3) ? old : '');
  const sent = (given) => (random.chance(0.7) ? given.replaceAll('\r\n', '\n') : given);
  const edit = { old_text: sent(old), new_text: sent(kept() + text(4) + kept()), replace_all: random.chance(0.5) };
  return { content, edit };
}

test(`random edits do what the model does, and their diffs say so ${WITH_SEED}`, async () => {
  let made = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const { content, edit } = randomCase(new Random(`edit ${round}`));
    const story = JSON.stringify({ round, content, edit });
    const expected = model(content, edit);
    await experiment.writeFile('file', content);
    if (expected) {
      const { replacements, diff } = await experiment.call('edit_sandbox_file', { path: 'file', ...edit });
      assert.equal(replacements, expected.replacements, story);
      assert.equal(patched(content, diff), expected.content, story);
      made++;
    } else {
      assertCode(await experiment.refusal('edit_sandbox_file', { path: 'file', ...edit }), 'INVALID_ARGUMENT');
    }
    assert.equal(await experiment.readFile('file'), expected?.content ?? content, story);
  }
  assert.ok(made > ROUNDS / 3 && made < ROUNDS, `${made} of ${ROUNDS} edits were made`);
});
