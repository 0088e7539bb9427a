const assert = require('node:assert/strict');
const { test } = require('node:test');
const shout = require('shout');

test('a greeting is loud', () => assert.equal(shout('hello'), 'HELLO!'));
