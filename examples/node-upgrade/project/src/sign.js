'use strict';

const crypto = require('node:crypto');

/** Appends a signature, so that the browser can read the value but not change it. */
function sign(value, key) {
  if (!key) throw new TypeError('a key is required');
  return `${value}.${crypto.createHmac('sha256', key).update(value).digest('base64url')}`;
}

/** Returns the signed value, or null if the signature is wrong. */
function unsign(signed, key) {
  const value = signed.slice(0, Math.max(signed.lastIndexOf('.'), 0));
  const given = Buffer.from(signed);
  const expected = Buffer.from(sign(value, key));
  return given.length === expected.length && crypto.timingSafeEqual(given, expected) ? value : null;
}

module.exports = { sign, unsign };
