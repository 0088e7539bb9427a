// The build that is under test, installed as a user would install it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { binary, repository } from './paths.mjs';

export const RELEASE = join(repository, 'build/release');

const build = dirname(binary);
const run = (program, ...args) => execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' });

/** Returns the prefix. */
export function installByCMake(installation) {
  const prefix = installation.folder('local');
  run('cmake', '--install', build, '--prefix', prefix);
  return prefix;
}

/** A file that `./dev package` has made. */
export function releaseFile(pattern) {
  const names = readdirSync(RELEASE).filter((name) => pattern.test(name));
  assert.equal(names.length, 1, `${pattern} in ${RELEASE}`);
  return join(RELEASE, names[0]);
}

const architecture = { x64: 'amd64', arm64: 'arm64' }[process.arch];
export const tarball = () => releaseFile(new RegExp(`-linux-${architecture}\\.tar\\.gz$`));
export const debianPackage = () => releaseFile(new RegExp(`_${architecture}\\.deb$`));

/** Returns the prefix. */
export function unpackTarball(installation) {
  const prefix = installation.folder('unpacked');
  run('tar', '-xf', tarball(), '-C', prefix, '--strip-components=1');
  return prefix;
}

/** Returns the prefix. */
export function unpackDebianPackage(installation) {
  const root = installation.folder('root');
  run('dpkg-deb', '--extract', debianPackage(), root);
  return join(root, 'usr');
}
