import assert from 'node:assert/strict';

export const UTC_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|\+00:00)$/;

/** Compares only the fields that `expected` names, since results may gain others. A RegExp must match. */
export function assertFields(actual, expected) {
  const shown = (key) => {
    const matches =
      expected[key] instanceof RegExp && typeof actual[key] === 'string' && expected[key].test(actual[key]);
    return matches ? expected[key] : actual[key];
  };
  const fields = Object.fromEntries(Object.keys(expected).map((key) => [key, shown(key)]));
  try {
    assert.deepEqual(fields, expected);
  } catch (error) {
    error.whole = JSON.stringify(actual).slice(0, 2000);
    throw error;
  }
}

/** Checks a refusal's code and, if given, some of its details. */
export function assertCode(error, code, details) {
  assert.equal(error.code, code, error.text);
  if (details) assertFields(error.details ?? {}, details);
}

export function assertWarns({ warnings }, pattern) {
  assert.ok(
    warnings.some((warning) => pattern.test(warning)),
    `${pattern} is not among ${JSON.stringify(warnings)}`,
  );
}
