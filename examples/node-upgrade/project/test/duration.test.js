'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { toSeconds } = require('../src');

for (const [duration, seconds] of [
  [90, 90],
  ['45s', 45],
  ['15m', 900],
  ['2h', 7200],
  ['1d', 86400],
  ['2w', 1209600],
  ['1h 30m', 5400],
]) {
  test(`toSeconds reads ${duration}`, () => assert.equal(toSeconds(duration), seconds));
}

for (const duration of [-1, 1.5, '3y']) {
  test(`toSeconds refuses ${duration}`, () => assert.throws(() => toSeconds(duration), /not a duration/));
}
