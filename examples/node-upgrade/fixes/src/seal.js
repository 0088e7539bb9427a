'use strict';

const crypto = require('node:crypto');
const { sign, unsign } = require('./sign');

const ALGORITHM = 'aes-256-cbc';

// The derivation that createCipher used (OpenSSL's EVP_BytesToKey). It is weak, but cookies
// that browsers already hold must still open.
function keyAndIv(passphrase) {
  const after = (block) => crypto.createHash('md5').update(block).update(passphrase).digest();
  const first = after('');
  const second = after(first);
  return [Buffer.concat([first, second]), after(second)];
}

/** Encrypts and signs a value, so that the browser can neither read nor change it. */
function seal(value, passphrase) {
  if (!passphrase) throw new TypeError('a passphrase is required');
  const cipher = crypto.createCipheriv(ALGORITHM, ...keyAndIv(passphrase));
  const encrypted = Buffer.concat([cipher.update(value, 'utf8'), cipher.final()]);
  return sign(encrypted.toString('base64url'), passphrase);
}

/** Returns the sealed value, or null if it was not sealed with this passphrase. */
function unseal(sealed, passphrase) {
  const encrypted = unsign(sealed, passphrase);
  if (encrypted === null) return null;
  const decipher = crypto.createDecipheriv(ALGORITHM, ...keyAndIv(passphrase));
  return Buffer.concat([decipher.update(encrypted, 'base64url'), decipher.final()]).toString('utf8');
}

module.exports = { seal, unseal };
