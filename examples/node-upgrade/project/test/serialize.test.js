'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { serialize } = require('../src');

test('serialize escapes the value', () => assert.equal(serialize('q', 'a;b'), 'q=a%3Bb'));

test('serialize refuses a bad name', () => assert.throws(() => serialize('a b', '1'), /not a cookie name/));

for (const [options, attributes] of [
  [{ maxAge: '1h' }, 'Max-Age=3600'],
  [{ maxAge: 0 }, 'Max-Age=0'],
  [{ path: '/shop' }, 'Path=/shop'],
  [{ sameSite: 'Lax' }, 'SameSite=Lax'],
  [{ secure: true, httpOnly: true }, 'Secure; HttpOnly'],
]) {
  test(`serialize writes ${attributes}`, () => assert.equal(serialize('a', '1', options), `a=1; ${attributes}`));
}

for (const [mistake, options, message] of [
  ['an attribute hidden in the path', { path: '/; Secure' }, /not a cookie path/],
  ['an unknown SameSite', { sameSite: 'Loose' }, /unknown SameSite/],
  ['SameSite=None without Secure', { sameSite: 'None' }, /needs secure/],
]) {
  test(`serialize refuses ${mistake}`, () => assert.throws(() => serialize('a', '1', options), message));
}
