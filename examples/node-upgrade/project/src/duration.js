'use strict';

const SECONDS_PER_UNIT = { s: 1, m: 60, h: 3600, d: 86400, w: 604800 };

/** Turns `90`, `'15m'` or `'1h 30m'` into whole seconds. */
function toSeconds(duration) {
  if (Number.isInteger(duration) && duration >= 0) return duration;
  if (typeof duration !== 'string' || !/^(\d+[smhdw] ?)+$/.test(duration)) {
    throw new TypeError(`not a duration: ${duration}`);
  }
  return [...duration.matchAll(/(\d+)([smhdw])/g)]
    .reduce((sum, [, count, unit]) => sum + Number(count) * SECONDS_PER_UNIT[unit], 0);
}

module.exports = { toSeconds };
