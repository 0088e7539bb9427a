import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';

export const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

/** The mode, and then a link's target, a file's digest, or a folder's `[name, description]` pairs. */
export function describeTree(path) {
  const stats = lstatSync(path);
  if (stats.isSymbolicLink()) return [stats.mode, readlinkSync(path)];
  if (stats.isFile()) return [stats.mode, sha256(readFileSync(path))];
  if (!stats.isDirectory()) return [stats.mode];
  return [stats.mode, readdirSync(path).sort().map((name) => [name, describeTree(join(path, name))])];
}

/** One digest of a tree's names, types, modes, link targets and bytes. Links are not followed. */
export const treeHash = (root) => sha256(JSON.stringify(describeTree(root)));
