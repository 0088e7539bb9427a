// Each package, installed by its own tool in a Debian that has nothing else, gives a test result in two calls.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { Installation } from '../support/installation.mjs';
import { debianPackage, RELEASE, releaseFile, tarball } from '../support/installed.mjs';
import { example } from '../support/paths.mjs';
import { packagedProgram } from '../support/programs.mjs';
import { startServer } from '../support/server.mjs';
import { TWO_CALLS, TWO_CALLS_ENV } from './two-calls.mjs';

const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'sandbox-mcp');
const node = join(cache, 'node');
const asRoot = process.getuid() === 0 ? [] : ['sudo'];
const run = (...command) => execFileSync(command[0], command.slice(1), { stdio: 'pipe' });

const WAYS = {
  'the tarball': { install: () => ['tar', '-xf', tarball(), '-C', '/usr/local', '--strip-components=1'] },
  'the Debian package': { install: () => ['dpkg', '--install', debianPackage()] },
  'npx': {
    shown: [node],
    install: () => [
      ...['npm', 'install', '--offline', '--no-update-notifier', '--no-audit', '--prefix', '/opt'],
      ...[/^sandbox-mcp-[\d.]+\.tgz$/, new RegExp(`-linux-${process.arch}-.*\\.tgz$`)].map(releaseFile),
    ],
    start: ['npx', '--offline', '--no-update-notifier', '--prefix', '/opt'],
  },
};

async function assertTwoCalls(server) {
  const walk = { server };
  const [create, runTests] = TWO_CALLS;
  await create.take(walk);
  assert.deepEqual(await runTests.take(walk), ['40 passed, 0 failed']);
}

const [architecture, machine] = process.arch === 'arm64' ? ['amd64', 'x86_64'] : ['arm64', 'aarch64'];

test(`the tarball for ${architecture} works under emulation, on the C library of Debian bullseye`, async (t) => {
  const installation = new Installation();
  const root = installation.folder('system');
  run('tar', '-xf', join(cache, 'bare-foreign.tar'), '-C', root, '--exclude=./dev');
  run('tar', '-xf', releaseFile(new RegExp(`-linux-${architecture}\\.tar\\.gz$`)), '-C', root, '--strip-components=1');
  const wrapper = [packagedProgram(`qemu-${machine}-static`, 'qemu-user-static', 'qemu-user'), '-L', root];
  const server = await startServer({ installation, wrapper, program: join(root, 'bin/sandbox-mcp'), env: TWO_CALLS_ENV });
  t.after(() => server.close().finally(() => installation.remove()));
  await assertTwoCalls(server);
});

for (const suite of ['bullseye', 'trixie']) {
  for (const [way, { install, shown = [], start = [] }] of Object.entries(WAYS)) {
    test(`${way} works in a bare Debian ${suite}`, async (t) => {
      const installation = new Installation();
      const root = installation.folder('system');
      let server = null;
      t.after(async () => {
        await server?.close();
        run(...asRoot, 'rm', '-rf', '--one-file-system', root);
        await installation.remove();
      });
      run(...asRoot, 'tar', '-xf', join(cache, `bare-${suite}.tar`), '-C', root);
      const folders = [installation.root, dirname(installation.dockerHost.replace('unix://', ''))];
      const inside = [
        ...['bwrap', '--unshare-net', '--die-with-parent', '--bind', root, '/', '--dev', '/dev', '--proc', '/proc'],
        ...folders.flatMap((path) => ['--bind', path, path]),
        ...[RELEASE, example('node-upgrade').project, ...shown].flatMap((path) => ['--ro-bind', path, path]),
        ...['--setenv', 'PATH', `${node}/bin:/usr/local/bin:/usr/bin:/usr/sbin:/bin:/sbin`, '--chdir', '/'],
      ];
      run(...asRoot, ...inside, ...install());

      server = await startServer({ installation, wrapper: [...inside, ...start], program: 'sandbox-mcp', env: TWO_CALLS_ENV });
      await assertTwoCalls(server);
    });
  }
}
