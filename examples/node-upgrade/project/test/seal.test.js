'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { seal, unseal } = require('../src');

const PASSPHRASE = 'open sesame';
const SEALED_BY_1_0 = 'OYKzHLh77lgKUyQrWT6uIw.SUE2zNCTEKKjjzCv_dvPsX09fZ2uE7XX5F55n1ZUIVU';

test('seal hides the value', () => assert.doesNotMatch(seal('cart=42', PASSPHRASE), /cart/));

test('seal needs a passphrase', () => assert.throws(() => seal('cart=42', ''), /passphrase is required/));

test('unseal returns what was sealed', () => {
  assert.equal(unseal(seal('crème brûlée', PASSPHRASE), PASSPHRASE), 'crème brûlée');
});

test('unseal opens a cookie from version 1.0', () => assert.equal(unseal(SEALED_BY_1_0, PASSPHRASE), 'cart=42'));

test('unseal refuses another passphrase', () => assert.equal(unseal(SEALED_BY_1_0, 'open barley'), null));
