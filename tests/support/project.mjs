// Throwaway projects on the host.
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const link = (target) => (path) => symlinkSync(target, path);

export const emptyFolder = (path) => mkdirSync(path);

export const withMode = (mode, content) => (path) => {
  writeFileSync(path, content);
  chmodSync(path, mode);
};

/** `tree` maps each path to its content, or to one of the makers above. Returns `root`. */
export function writeTree(root, tree) {
  for (const [name, entry] of Object.entries(tree)) {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    (typeof entry === 'function' ? entry : withMode(0o644, entry))(path);
  }
  return root;
}

/** A tree in which each of these files holds its own name. */
export const named = (paths) => Object.fromEntries(paths.map((path) => [path, `${path}\n`]));

export const makeProject = ({ installation }, tree, name) => writeTree(installation.folder(name), tree);

/** Runs git with none of the user's configuration. */
export function git(cwd, args, input) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
  const settings = ['user.name=test', 'user.email=test@example.invalid', 'maintenance.auto=false'];
  const options = settings.flatMap((setting) => ['-c', setting]);
  return execFileSync('git', [...options, ...args], { cwd, env, input, encoding: 'utf8', stdio: 'pipe' });
}

/** A repository in which all of `tree` is committed, whatever its ignore files say. */
export function makeRepository(server, tree, name) {
  const root = makeProject(server, tree, name);
  git(root, ['init']);
  git(root, ['add', '--force', '.']);
  git(root, ['commit', '--message', 'Start']);
  return root;
}
