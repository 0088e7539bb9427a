'use strict';

const crypto = require('node:crypto');
const { sign, unsign } = require('./sign');

const ALGORITHM = 'aes-256-cbc';

/** Encrypts and signs a value, so that the browser can neither read nor change it. */
function seal(value, passphrase) {
  if (!passphrase) throw new TypeError('a passphrase is required');
  const cipher = crypto.createCipher(ALGORITHM, passphrase);
  const encrypted = Buffer.concat([cipher.update(value, 'utf8'), cipher.final()]);
  return sign(encrypted.toString('base64url'), passphrase);
}

/** Returns the sealed value, or null if it was not sealed with this passphrase. */
function unseal(sealed, passphrase) {
  const encrypted = unsign(sealed, passphrase);
  if (encrypted === null) return null;
  const decipher = crypto.createDecipher(ALGORITHM, passphrase);
  return Buffer.concat([decipher.update(encrypted, 'base64url'), decipher.final()]).toString('utf8');
}

module.exports = { seal, unseal };
