// The real docker command and its credential helpers, kept to an installation's throwaway home.
import { execFile, execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { withMode, writeTree } from './project.mjs';

export const dockerProgram = execFileSync('sh', ['-c', 'command -v docker'], { encoding: 'utf8' }).trim();

/** Only the test's own helpers, so that a login cannot land in somebody's keychain. */
export const helperPath = ({ root }) => join(root, 'helpers');

/** Writes `docker-credential-NAME`, a shell script. */
export function writeHelper(installation, name, script) {
  const text = `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n`;
  writeTree(helperPath(installation), { [`docker-credential-${name}`]: withMode(0o755, text) });
}

/** A working helper, which keeps one login in a file beside itself. */
export const KEYCHAIN = `
  [ "$1" = store ] && exec cat >"$0.json"
  grep -sF "\\"ServerURL\\":\\"$(cat)\\"" "$0.json" && exit
  echo 'credentials not found in native keychain'
  exit 1`;

export const writeDockerConfig = ({ home }, config) =>
  writeTree(home, { '.docker/config.json': JSON.stringify(config) });

export function dockerLogin(installation, address, { username, password }, variables = {}) {
  const { home, dockerHost } = installation;
  const env = { HOME: home, PATH: helperPath(installation), DOCKER_HOST: dockerHost, ...variables };
  const args = ['login', '--username', username, '--password-stdin', address];
  const login = promisify(execFile)(dockerProgram, args, { env });
  login.child.stdin.end(password);
  return login;
}
