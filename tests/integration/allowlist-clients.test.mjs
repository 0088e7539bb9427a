// Real programs find the proxy by themselves. npm has an example of its own.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { installationFor } from '../support/installation.mjs';
import { CERTIFICATE, filesIn, originFor, serverAllowing } from '../support/origins.mjs';
import { git, makeProject, makeRepository } from '../support/project.mjs';

/** Serves the folder in both ways, and has `check` try each from a sandbox that trusts the certificate. */
async function overHttpAndHttps(t, root, base_image, check) {
  const origins = await Promise.all([false, true].map((secure) => originFor(t, filesIn(root), { secure })));
  const server = await serverAllowing(
    t,
    origins.map(({ host }) => host),
  );
  const experiment = await server.createExperiment({ base_image, network_mode: 'allowlist' });
  await experiment.writeFile('cert.pem', CERTIFICATE);
  for (const origin of origins) await check(experiment, origin);
}

test('git clones', async (t) => {
  const root = makeRepository({ installation: installationFor(t) }, { file: 'cloned\n' });
  git(root, ['update-server-info']);
  await overHttpAndHttps(t, root, 'sandbox-test/python', async (experiment, { url, port }) => {
    assert.equal(
      await experiment.output(`GIT_SSL_CAINFO=$PWD/cert.pem git clone -q ${url}/.git ${port} && cat ${port}/file`),
      'cloned\n',
    );
    assertFields(await experiment.run('git clone https://other.test/x'), { exit_code: 128, hint: /other\.test/ });
  });
});

test('pip installs', async (t) => {
  const wheel = 'tiny-1.0-py3-none-any.whl';
  const root = makeProject(
    { installation: installationFor(t) },
    {
      'simple/tiny/index.html': `<!DOCTYPE html><a href="/${wheel}">${wheel}</a>`,
      'tiny.py': 'print("installed")\n',
      'tiny-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n',
      'tiny-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      'tiny-1.0.dist-info/RECORD': '',
    },
  );
  execFileSync('/usr/bin/python3', ['-m', 'zipfile', '-c', wheel, 'tiny.py', 'tiny-1.0.dist-info'], { cwd: root });
  await overHttpAndHttps(t, root, 'sandbox-test/python', async (experiment, { url, port }) => {
    const trust = url.startsWith('https') ? '' : '--trusted-host origin.test';
    const install = `pip install -q --no-cache-dir ${trust} --index-url ${url}/simple --target ${port} tiny`;
    // Where the host has authorities of its own, this variable is set, and an older pip prefers it to --cert.
    const command = `REQUESTS_CA_BUNDLE=cert.pem ${install} && python ${port}/tiny.py`;
    assert.equal(await experiment.output(command), 'installed\n');
  });
});

test("Node's fetch fetches", async (t) => {
  const root = makeProject({ installation: installationFor(t) }, { file: 'fetched' });
  await overHttpAndHttps(t, root, 'sandbox-test/node22', async (experiment, { url }) => {
    const fetch = (target) =>
      experiment.run(
        `NODE_EXTRA_CA_CERTS=cert.pem node -e 'fetch("${target}").then((it) => it.text()).then(console.log)'`,
      );
    assertFields(await fetch(`${url}/file`), { stdout: 'fetched\n', stderr: '' });
    assertFields(await fetch('https://other.test/'), { exit_code: 1, hint: /refused other\.test/ });
  });
});

test("Node's own warnings still show, beside the options that were asked for", async (t) => {
  const server = await serverAllowing(t, ['origin.test']);
  const experiment = await server.createExperiment({
    base_image: 'sandbox-test/node22',
    network_mode: 'allowlist',
    environment_allowlist: ['NODE_OPTIONS=--title=mine'],
  });
  const job = await experiment.run(`node -p 'process.emitWarning("old"), process.title'`);
  assertFields(job, { stdout: 'mine\n', stderr: /^\(node:\d+\) Warning: old\n/ });
});

test('a client that keeps its connection is never reset by a server that closes without a word', async (t) => {
  const origin = await originFor(t, ({ socket }) => socket.end('HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok'));
  const server = await serverAllowing(t, [origin.host]);
  const experiment = await server.createExperiment({ base_image: 'sandbox-test/python', network_mode: 'allowlist' });
  const program = `
import http.client
connection = http.client.HTTPConnection('127.0.0.1', 61080)
for _ in range(200):
    connection.request('GET', '${origin.url}/')
    assert connection.getresponse().read() == b'ok'`;
  await experiment.output(undefined, { argv: ['python', '-c', program] });
  assert.equal(origin.seen.length, 200);
});
