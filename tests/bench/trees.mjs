import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const FILES_PER_FOLDER = 25;

export const pathOf = (number) => `folder-${Math.floor(number / FILES_PER_FOLDER)}/file-${number}.txt`;

/** A project of `count` text files, no two alike. */
export function makeTree(installation, count, bytes = 13_000) {
  const root = installation.folder();
  for (let number = 0; number < count; number++) {
    if (number % FILES_PER_FOLDER === 0) mkdirSync(join(root, pathOf(number), '..'));
    writeFileSync(join(root, pathOf(number)), randomText(bytes));
  }
  return root;
}

export const randomText = (bytes) =>
  randomBytes(bytes / 2)
    .toString('hex')
    .replace(/(.{63})./g, '$1\n');

export const archiveOf = (root) => execFileSync('tar', ['-cf', '-', '-C', root, '.'], { maxBuffer: 2 ** 31 });
