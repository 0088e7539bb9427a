// Both programs run with an empty /run and no network here, so no search can end at the machine's own engine.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { assertFields } from '../support/assertions.mjs';
import { dockerProgram } from '../support/docker-command.mjs';
import { PATIENCE_MS } from '../support/eventually.mjs';
import { installationFor } from '../support/installation.mjs';
import { binary } from '../support/paths.mjs';
import { link, writeTree } from '../support/project.mjs';

const isolation = fileURLToPath(new URL('../support/without-own-engine', import.meta.url));

class User {
  constructor(t) {
    this.installation = installationFor(t);
    this.home = this.installation.home;
  }

  /** Makes the test engine answer at this path under the home, and returns it as a host. */
  engineAt(path) {
    writeTree(this.home, { [path]: link(this.installation.dockerHost.slice('unix://'.length)) });
    return `unix://${join(this.home, path)}`;
  }

  docker(args, env) {
    const { status, stdout, stderr } = this.#run([dockerProgram, ...args], env);
    assert.equal(status, 0, stderr);
    return stdout.trim();
  }

  addContext(name, endpoint, env) {
    this.docker(['context', 'create', name, '--docker', `host=${endpoint}`], env);
  }

  check(env) {
    const { status, stdout, stderr } = this.#run([binary, '--check'], env);
    assert.ok(stdout, stderr);
    const report = JSON.parse(stdout);
    assert.equal(status, report.ok ? 0 : 1);
    return report;
  }

  assertFinds(docker_host, env) {
    assertFields(this.check(env), { ok: true, docker_host });
  }

  assertRefused(message, env) {
    assertFields(this.check(env).error ?? {}, { code: 'DOCKER_UNAVAILABLE', message });
  }

  #run(command, env) {
    const variables = Object.entries({ HOME: this.home, ...env }).map(([name, value]) => `${name}=${value}`);
    return spawnSync(isolation, [...variables, ...command], { encoding: 'utf8', timeout: PATIENCE_MS });
  }
}

for (const [product, path] of Object.entries({
  'Docker Desktop on macOS': '.docker/run/docker.sock',
  'Docker Desktop on Linux': '.docker/desktop/docker.sock',
  OrbStack: '.orbstack/run/docker.sock',
  Colima: '.colima/default/docker.sock',
  'Rancher Desktop': '.rd/docker.sock',
  'rootless Docker': 'runtime/docker.sock',
  Podman: 'runtime/podman/podman.sock',
})) {
  test(`the usual socket of ${product} is found`, (t) => {
    const user = new User(t);
    user.assertFinds(user.engineAt(path), { XDG_RUNTIME_DIR: join(user.home, 'runtime') });
  });
}

test('with no socket anywhere, the error lists each place', (t) => {
  new User(t).assertRefused(/Tried: unix:\/\/\/var\/run\/docker.sock, .*orbstack.*podman.sock \(No such file/);
});

test('a context is chosen as the docker command chooses it', (t) => {
  const user = new User(t);
  user.engineAt('.docker/run/docker.sock');
  const [current, named, direct, own] = ['current', 'named', 'direct', 'own'].map((name) => user.engineAt(name));
  user.addContext('current', current);
  user.addContext('named', named);
  user.docker(['context', 'use', 'current']);

  for (const [host, env] of [
    [current, {}],
    [named, { DOCKER_CONTEXT: 'named' }],
    [direct, { DOCKER_HOST: direct }],
    [direct, { DOCKER_HOST: direct, DOCKER_CONTEXT: 'named' }],
  ]) {
    assert.equal(user.docker(['context', 'inspect', '--format', '{{.Endpoints.docker.Host}}'], env), host);
    user.assertFinds(host, env);
  }
  // Empty is unset, as in later versions of the command. 20.10 takes an empty DOCKER_HOST for the default socket.
  user.assertFinds(current, { DOCKER_HOST: '', DOCKER_CONTEXT: '' });
  user.assertFinds(own, { SANDBOX_MCP_DOCKER_HOST: own, DOCKER_HOST: direct, DOCKER_CONTEXT: 'named' });
});

test('contexts are read from DOCKER_CONFIG', (t) => {
  const user = new User(t);
  const env = { DOCKER_CONFIG: join(user.home, 'elsewhere') };
  const host = user.engineAt('engine');
  user.addContext('colima', host, env);
  user.docker(['context', 'use', 'colima'], env);
  user.assertFinds(host, env);
});

test('a choice that cannot be followed is refused by name, though another engine answers', (t) => {
  const user = new User(t);
  const usual = user.engineAt('.docker/run/docker.sock');
  user.addContext('stopped', `unix://${user.home}/stopped.sock`);
  user.addContext('unverified', 'tcp://127.0.0.1:2376,skip-tls-verify=true');
  user.assertFinds(usual);

  for (const [DOCKER_CONTEXT, message] of Object.entries({
    stopped: /context 'stopped': unix:\S+stopped.sock \(No such file/,
    default: /context 'default': unix:\/\/\/var\/run\/docker.sock \(No such file/,
    unverified: /context 'unverified' \S+ is set to use TLS without verifying/,
    misspelt: /DOCKER_CONTEXT names Docker context 'misspelt', which is missing/,
  })) {
    user.assertRefused(message, { DOCKER_CONTEXT });
  }
  user.docker(['context', 'use', 'stopped']);
  user.assertRefused(/context 'stopped'/);
  writeTree(user.home, { '.docker/config.json': '{"currentContext": "stop' });
  user.assertRefused(/config.json cannot be used/);
});
