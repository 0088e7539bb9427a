import assert from 'node:assert/strict';
import { test } from 'node:test';
import { breaksBetween } from './breaks.mjs';
import { ASKED, namesOf, readInterface } from './interface.mjs';
import { releases } from './releases.mjs';

const askedIn = (record) => Object.fromEntries(ASKED.map((kind) => [kind, namesOf(record, kind)]));

/** By release, the breaks for which CHANGELOG.md has an upgrade step. */
const ANNOUNCED = {
  '0.1.0': ['result read_sandbox_file is gone', 'result read_sandbox_file.result is gone'],
};

for (const { version, read } of releases()) {
  test(`all that ${version} offered is still there, and no narrower`, async () => {
    const old = JSON.parse(read('interface.json'));
    assert.deepEqual(breaksBetween(old, await readInterface(askedIn(old))), ANNOUNCED[version] ?? []);
  });
}

test('a word, a variable or a route that the server lacks is missed', async () => {
  const now = await readInterface({
    words: ['stdout|gone'],
    variable: ['SANDBOX_MCP_GONE'],
    'bare-variable': ['GONE'],
    route: ['GET /gone'],
  });
  assert.deepEqual(askedIn(now), askedIn({}));
});

for (const [name, wide, narrow] of [
  ['argument a.b', { type: ['string', 'null'] }, { type: 'string' }],
  ['argument a.b', { type: 'number' }, { type: 'integer' }],
  ['argument a.b', { default: 1 }, {}],
  ['argument a.b', { enum: ['x', 'y'] }, { enum: ['x'] }],
  ['argument a.b', {}, { enum: ['x'] }],
  ['argument a.b', { maximum: 9 }, { maximum: 8 }],
  ['argument a.b', {}, { minItems: 1 }],
  ['argument a.b', {}, { required: true }],
  ['argument a', {}, { closed: true }],
  ['result a.b', { required: true }, {}],
  ['result a.b', { enum: ['x'] }, {}],
  ['result a.b', { type: 'string' }, { type: ['string', 'null'] }],
  ['result a.b', { enum: ['x', 'y'] }, { enum: ['x'] }],
]) {
  test(`${name} may go from ${JSON.stringify(narrow)} to ${JSON.stringify(wide)}, and not back`, () => {
    assert.deepEqual(breaksBetween({ [name]: narrow }, { [name]: wide }), []);
    assert.equal(breaksBetween({ [name]: wide }, { [name]: narrow }).length, 1);
  });
}

test('a removal, another default and a new demand are breaks, and other additions are not', () => {
  const old = { 'argument a': {}, 'argument a.b': { default: 1 }, 'command a.--json': {}, 'result a': {} };
  const required = { required: true };
  const added = { 'argument a.c': required, 'argument a.d': {}, 'argument a.d.e': required, 'result a.f': required };
  assert.deepEqual(breaksBetween(old, { 'argument a': {}, 'argument a.b': { default: 2 }, 'result a': {}, ...added }), [
    'argument a.b: default was 1, and is 2',
    'command a.--json is gone',
    'argument a.c is new, and required',
  ]);
});
