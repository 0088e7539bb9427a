'use strict';

function decode(raw) {
  const value = raw.replace(/^"(.*)"$/, '$1');
  try {
    return decodeURIComponent(value);
  } catch {
    // Other software sets cookies too, and may use a bare percent sign.
    return value;
  }
}

/** Reads a Cookie header into a Map. Browsers send the most specific cookie first, so it wins. */
function parse(header = '') {
  const cookies = new Map();
  for (const pair of header.split(';')) {
    const equals = pair.indexOf('=');
    if (equals < 0) continue;
    const name = pair.slice(0, equals).trim();
    if (name && !cookies.has(name)) cookies.set(name, decode(pair.slice(equals + 1).trim()));
  }
  return cookies;
}

module.exports = { parse };
