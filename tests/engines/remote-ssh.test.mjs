import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { assertCode } from '../support/assertions.mjs';
import { dockerHost } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { Installation } from '../support/installation.mjs';
import { freePort } from '../support/sandboxd.mjs';
import { serverFor } from '../support/server.mjs';
import { describeContract } from './contract.mjs';

const scratch = new Installation();
const path = (name) => join(scratch.root, name);
const which = (name) => execFileSync('sh', ['-c', 'command -v "$0"', name], { encoding: 'utf8' }).trim();
const port = await freePort();

for (const key of ['host', 'user']) execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', path(key)]);
writeFileSync(path('known'), `[127.0.0.1]:${port} ${readFileSync(path('host.pub'))}`);

// As root, sshd would want an account and a folder on the machine. This way it knows one made-up user.
const isRoot = process.getuid() === 0;
const [uid, gid] = isRoot ? [4321, 4321] : [process.getuid(), process.getgid()];
writeFileSync(path('passwd'), `tester:x:${uid}:${gid}::${scratch.home}:/bin/sh\n`);
writeFileSync(path('group'), `tester:x:${gid}:\n`);
const [program, ...args] = [
  ...(isRoot ? ['unshare', `--map-user=${uid}`, `--map-group=${gid}`] : []),
  ...[
    'env',
    'LD_PRELOAD=libnss_wrapper.so',
    `NSS_WRAPPER_PASSWD=${path('passwd')}`,
    `NSS_WRAPPER_GROUP=${path('group')}`,
  ],
  ...[process.env.SANDBOX_TEST_SSHD, '-De', '-f/dev/null', `-h${path('host')}`, `-oListenAddress=127.0.0.1:${port}`],
  ...[`-oAuthorizedKeysFile=${path('user.pub')}`, '-oStrictModes=no', '-oPidFile=none', '-oPerSourcePenalties=no'],
  `-oSetEnv=PATH=${dirname(which('docker'))}`,
];
const sshd = spawn(program, args, { stdio: ['ignore', 'ignore', 'pipe'], detached: true });
let log = '';
sshd.stderr.on('data', (text) => (log += text));
after(() => {
  sshd.kill();
  sshd.stderr.destroy();
  scratch.removeFiles();
});
await eventually('sshd listens', () => assert.equal(sshd.exitCode, null, log) ?? log.includes('listening'));

/** ssh takes its settings from the real home, whatever HOME says, so one in front of it names others. */
function withSsh(knownHosts) {
  const folder = scratch.folder('bin');
  const options = `-F none -oIdentitiesOnly=yes -i ${path('user')} -oUserKnownHostsFile=${knownHosts} -oControlPersist=2`;
  writeFileSync(join(folder, 'ssh'), `#!/bin/sh\nexec ${which('ssh')} ${options} "$@"\n`, { mode: 0o755 });
  return {
    PATH: `${folder}:${process.env.PATH}`,
    SANDBOX_MCP_DOCKER_HOST: `ssh://tester@127.0.0.1:${port}${dockerHost().slice('unix://'.length)}`,
  };
}

describeContract('Docker over ssh', { env: withSsh(path('known')) });

test("ssh's own complaint is passed on", async (t) => {
  const error = await (await serverFor(t, { env: withSsh('/dev/null') })).refusal('create_experiment');
  assertCode(error, 'DOCKER_UNAVAILABLE');
  assert.match(error.text, /Host key verification failed/);
});
