'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { sign, unsign } = require('../src');

test('sign leaves the value readable', () => assert.match(sign('dark', 'key'), /^dark\.[\w-]{43}$/));

test('sign needs a key', () => assert.throws(() => sign('dark', ''), /key is required/));

test('unsign returns a value with dots in it', () => assert.equal(unsign(sign('1.2.3', 'key'), 'key'), '1.2.3'));

test('unsign refuses a changed value', () => {
  assert.equal(unsign(sign('dark', 'key').replace('dark', 'pale'), 'key'), null);
});

test('unsign refuses an unsigned value', () => assert.equal(unsign('dark', 'key'), null));
