// The locale, home, cores and PATH that a command finds.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { NamedSandbox } from '../support/runs.mjs';
import { serverFor } from '../support/server.mjs';
import { imageFor } from '../support/service-image.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const DEBIAN = 'sandbox-test/debian';
const server = await sharedServer();

const installTool = (folder, name) =>
  `mkdir -p ${folder} && printf '#!/bin/sh\\necho ${folder}\\n' >${folder}/${name} && chmod +x ${folder}/${name}`;

test('text is UTF-8, unless the image sets a locale', async (t) => {
  const count = 'printf é | wc -m';
  assert.equal(await (await server.createExperiment({ base_image: DEBIAN })).output(count), '1\n');
  const base_image = await imageFor(t, { Image: DEBIAN, Env: ['LANG=C'] });
  assert.equal(await (await server.createExperiment({ base_image })).output(count), '2\n');
});

test('programs see as many cores as cpu_limit gives', async () => {
  const experiment = await server.createExperiment({ base_image: 'sandbox-test/node22', cpu_limit: 0.9 });
  assert.equal(await experiment.output(`nproc; node -p 'os.availableParallelism()'`), '1\n1\n');
  assert.equal((await experiment.call('run_tests', { command: "node -p 'os.cpus().length'" })).stdout, '1\n');
});

test('a user with no home gets one of their own, which a fork keeps', async () => {
  const experiment = await server.createExperiment({ user: '4321' });
  assert.equal(await experiment.output('echo kept >~/cache; stat -c "%n %u" ~'), '/home/sandbox-4321 4321\n');
  const [fork] = await experiment.fork('home');
  assert.equal(await fork.output('cat ~/cache'), 'kept\n');
});

test("tools that start-up files put on the PATH are found after the image's, and the shell is asked once", async () => {
  const experiment = await server.createExperiment({ base_image: DEBIAN });
  await experiment.output(
    [
      installTool('/usr/local/bin', 'shared'),
      installTool('/opt/profile', 'shared'),
      installTool('/opt/profile', 'first'),
      installTool('/opt/bashrc', 'second'),
      `echo 'export PATH=/opt/profile:$PATH FIRST_HOME=/opt; echo noise; echo >>/asked' >/etc/profile.d/first.sh`,
      `printf '[ -z "$PS1" ] && return\\nPATH=/opt/bashrc:$PATH\\n' >~/.bashrc`,
    ].join(' && '),
  );
  assert.equal(
    await experiment.output('shared; first; second; echo $FIRST_HOME'),
    '/usr/local/bin\n/opt/profile\n/opt/bashrc\n/opt\n',
  );
  assert.equal(await experiment.output(undefined, { argv: ['second'] }), '/opt/bashrc\n');
  assert.equal(await experiment.output('wc -l </asked'), '1\n');
});

test("a run's login shell keeps the image's PATH, behind one that is given", async (t) => {
  const image = await imageFor(t, { Image: DEBIAN, Env: ['PATH=/opt/image:/usr/local/bin:/usr/bin:/bin'] });
  const sandbox = new NamedSandbox(await serverFor(t, { env: { SANDBOX_MCP_SANDBOX_IMAGE: image } }));
  const folders = ['/opt/given', '/opt/image', '/usr/local/bin'];
  await sandbox.output(folders.map((folder) => installTool(folder, 'tool')).join(' && '), { as_user: 'root' });
  assert.equal(await sandbox.output('tool'), '/opt/image\n');
  assert.equal(await sandbox.output({ shell: 'tool', env: { PATH: '/opt/given' } }), '/opt/given\n');
});

test('a failure before a pipe counts in test and setup commands, and in no others', async () => {
  const failed = await server.call('create_experiment', { setup_commands: ['false | tee log'] });
  assertFields(failed, { status: 'FAILED' });

  const experiment = await server.createExperiment({ base_image: DEBIAN, setup_commands: ['yes | head -n 1'] });
  const command = String.raw`(printf 'TAP version 13\nok 1 a\n1..1\n' && kill -SEGV $BASHPID) | tee log`;
  const run = await experiment.call('run_tests', { command });
  assertFields(run, { exit_code: 139 });
  assertFields(run.test_summary, { outcome: 'error' });
  await experiment.output('false | tee log');
});

test('the paths of certificates pass', async () => {
  const environment_allowlist = ['SSL_CERT_FILE=/etc/ssl/firm.pem', 'NODE_EXTRA_CA_CERTS=/etc/ssl/firm.pem'];
  const experiment = await server.createExperiment({ environment_allowlist });
  assert.equal(await experiment.output('echo $SSL_CERT_FILE $NODE_EXTRA_CA_CERTS'), '/etc/ssl/firm.pem /etc/ssl/firm.pem\n');
});
