// Repositories on the host, with sandboxes that have git.
import assert from 'node:assert/strict';
import { Pair } from './applying.mjs';
import { git, writeTree } from './project.mjs';

export function commit(root, message, tree = {}) {
  writeTree(root, tree);
  git(root, ['add', '--all', '--force']);
  git(root, ['commit', '--allow-empty', '--message', message]);
}

export function emptyRepository({ installation }, ...options) {
  const root = installation.folder();
  git(root, ['init', '--initial-branch=main', ...options]);
  return root;
}

/** It is destroyed when the test ends. */
export async function withGit(t, server, root, args) {
  const pair = await Pair.from(server, root, { base_image: 'sandbox-test/python', ...args });
  t.after(() => pair.experiment.call('destroy_experiment'));
  return pair;
}

export function toBranch(pair, name) {
  const { stdout, stderr } = pair.attempt('apply', ['--branch', name]);
  assert.ok(stdout, stderr);
  return JSON.parse(stdout);
}

/** All that an apply to a branch must leave as it is. */
export const checkoutOf = (root) =>
  [['symbolic-ref', 'HEAD'], ['rev-parse', 'HEAD'], ['ls-files', '--stage'], ['status', '--porcelain'], ['diff']].map((args) => git(root, args));
