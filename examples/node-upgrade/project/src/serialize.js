'use strict';

const { toSeconds } = require('./duration');

const NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const PATH = /^\/[ -:<-~]*$/;
const SAME_SITE = ['Strict', 'Lax', 'None'];

/** Writes the value of a Set-Cookie header. */
function serialize(name, value, { maxAge, path, sameSite, secure, httpOnly } = {}) {
  if (!NAME.test(name)) throw new TypeError(`not a cookie name: ${name}`);
  if (path && !PATH.test(path)) throw new TypeError(`not a cookie path: ${path}`);
  if (sameSite && !SAME_SITE.includes(sameSite)) throw new TypeError(`unknown SameSite: ${sameSite}`);
  if (sameSite === 'None' && !secure) throw new TypeError('SameSite=None needs secure');
  return [
    `${name}=${encodeURIComponent(value)}`,
    maxAge !== undefined && `Max-Age=${toSeconds(maxAge)}`,
    path && `Path=${path}`,
    sameSite && `SameSite=${sameSite}`,
    secure && 'Secure',
    httpOnly && 'HttpOnly',
  ].filter(Boolean).join('; ');
}

module.exports = { serialize };
