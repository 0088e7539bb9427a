'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { parse } = require('../src');

for (const [behaviour, header, cookies] of [
  ['reads one cookie', 'theme=dark', { theme: 'dark' }],
  ['reads several cookies', 'a=1; b=2', { a: '1', b: '2' }],
  ['accepts a missing header', undefined, {}],
  ['trims spaces', '  a = 1 ', { a: '1' }],
  ['decodes escapes', 'q=a%20b', { q: 'a b' }],
  ['keeps a broken escape', 'off=50%', { off: '50%' }],
  ['drops quotes', 'a="1"', { a: '1' }],
  ['keeps an equals sign in a value', 'a=b=c', { a: 'b=c' }],
  ['prefers the first of two cookies', 'a=1; a=2', { a: '1' }],
  ['skips what is not a pair', 'flag; =1; a=1', { a: '1' }],
]) {
  test(`parse ${behaviour}`, () => assert.deepEqual(Object.fromEntries(parse(header)), cookies));
}
