import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { outputOf } from '../support/command-line.mjs';
import { Installation, installationFor } from '../support/installation.mjs';
import { installByCMake, RELEASE, unpackDebianPackage, unpackTarball } from '../support/installed.mjs';
import { brokenLinks } from '../support/links.mjs';
import { serverFor } from '../support/server.mjs';
import { walkNodeUpgrade } from './node-walk.mjs';

const scratch = new Installation();
after(() => scratch.removeFiles());
const unpacked = unpackTarball(scratch);

for (const [how, prefix, zshFolder] of [
  ['cmake --install', installByCMake(scratch), 'site-functions'],
  ['the tarball', unpacked, 'site-functions'],
  ['the Debian package', unpackDebianPackage(scratch), 'vendor-completions'],
]) {
  test(`the program from ${how} walks the Node upgrade, outside the checkout`, async (t) => {
    const server = await serverFor(t, { program: join(prefix, 'bin/sandbox-mcp') });
    assert.equal(readFileSync(`/proc/${server.pid}/cmdline`, 'utf8'), `${prefix}/bin/sandbox-mcp\0`);
    assertFields(await walkNodeUpgrade(server, () => {}), { objective: 'Upgrade to Node 22' });
  });

  test(`${how} brings mcp-sandboxd, which takes that profile`, (t) => {
    const installation = installationFor(t);
    const options = { env: installation.env({ SANDBOX_IMAGE: 'sandbox-test/busybox' }), cwd: installation.home };
    const report = JSON.parse(execFileSync(join(prefix, 'bin/mcp-sandboxd'), ['--check'], options));
    assertFields(report, { ok: true, profile: 'sandboxd' });
  });

  test(`${how} brings a man page under both names, with every flag of every command`, () => {
    const help = (...command) => outputOf(scratch, [...command, '--help']);
    const commands = help()
      .split('Commands:')[1]
      .match(/(?<=^ {2})\w+/gm);
    assert.ok(commands.includes('prune'));
    for (const name of ['sandbox-mcp', 'mcp-sandboxd']) {
      const env = { PATH: process.env.PATH, MANPATH: join(prefix, 'share/man'), MANWIDTH: '120', LC_ALL: 'C.UTF-8' };
      const { status, stdout, stderr } = spawnSync('man', ['--warnings', name], { env, encoding: 'utf8' });
      assert.deepEqual([status, stderr], [0, '']);
      for (const command of commands) assert.match(stdout, new RegExp(`^ +${command} \\[OPTIONS\\]`, 'm'));
      for (const flag of [help(), ...commands.map((one) => help(one))].join().match(/--[a-z-]+/g))
        assert.ok(stdout.includes(flag), flag);
    }
  });

  test(`${how} puts the completions where the shells look`, () => {
    for (const path of [
      'bash-completion/completions/sandbox-mcp',
      `zsh/${zshFolder}/_sandbox-mcp`,
    ]) {
      assert.ok(existsSync(join(prefix, 'share', path)), path);
    }
  });

  test(`${how} brings the manual with all that it links to, and the examples' scripts ready to run`, () => {
    const manual = join(prefix, 'share/doc/sandbox-mcp');
    assert.deepEqual(brokenLinks(manual), []);
    assert.equal(statSync(join(manual, 'examples/db-migration/project/apply.sh')).mode & 0o777, 0o755);
  });
}

test("a release's program loads nothing but the C library, and comes with the licence of all that it holds", () => {
  const dynamic = execFileSync('readelf', ['--dynamic', join(unpacked, 'bin/sandbox-mcp')], { encoding: 'utf8' });
  const loaded = dynamic.match(/(?<=NEEDED.*\[).*(?=\])/g);
  assert.deepEqual(loaded.filter((name) => !/^(lib(c|m|dl|pthread|rt|resolv|util)\.so|ld-linux)/.test(name)), []);

  const licences = join(unpacked, 'share/doc/sandbox-mcp/licences');
  const held = readFileSync(join(licences, 'VERSIONS'), 'utf8').match(/^\S+/gm);
  assert.ok(held.includes('openssl'));
  for (const name of held) assert.match(readFileSync(join(licences, name), 'utf8'), /copyright/i, name);
});

test('SHA256SUMS vouches for every other file of a release', () => {
  const checked = execFileSync('sha256sum', ['--check', 'SHA256SUMS'], { cwd: RELEASE, encoding: 'utf8' });
  assert.deepEqual([...checked.match(/.+(?=: OK$)/gm), 'SHA256SUMS'].sort(), readdirSync(RELEASE).sort());
});
