/** Each project has a test of `add`, which is in `source`, and a test of `greet`. */
export const project = (source, files, lockfile) => ({
  files,
  lockfile,
  tests: 2,
  fault: { path: source, from: 'a + b', to: 'a - b' },
});

export const jsonFile = (value, indent = 2) => `${JSON.stringify(value, null, indent)}\n`;
