// The build that is under test, installed as a user would install it.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { binary } from './paths.mjs';

const build = dirname(binary);
const run = (program, ...args) => execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' });

/** Returns the prefix. */
export function installByCMake(installation) {
  const prefix = installation.folder('local');
  run('cmake', '--install', build, '--prefix', prefix);
  return prefix;
}

/** Returns the package's file, and the prefix in its unpacked tree. */
export function unpackPackage(installation) {
  const [output, root] = [installation.folder('output'), installation.folder('root')];
  run('cpack', '--config', join(build, 'CPackConfig.cmake'), '-B', output);
  const file = join(
    output,
    readdirSync(output).find((name) => name.endsWith('.deb')),
  );
  run('dpkg-deb', '--extract', file, root);
  return { file, prefix: join(root, 'usr') };
}
