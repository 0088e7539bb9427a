import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, rmSync } from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { after, test } from 'node:test';
import { assertCode } from '../support/assertions.mjs';
import { Installation } from '../support/installation.mjs';
import { useOwnEngine } from '../support/own-engine.mjs';
import { serverFor } from '../support/server.mjs';
import { describeContract } from './contract.mjs';

const scratch = new Installation();
after(() => scratch.removeFiles());

/** A folder with a new authority, and one certificate of it that serves both ends. */
function certificates() {
  const cwd = scratch.folder('certificates');
  const make = (options) =>
    execFileSync('openssl', `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes ${options}`.split(' '), {
      cwd,
      stdio: 'pipe',
    });
  make('-subj /CN=authority -keyout ca-key.pem -out ca.pem');
  make('-subj /CN=peer -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca-key.pem -addext subjectAltName=IP:127.0.0.1');
  return cwd;
}

const trusted = certificates();
const { inside } = await useOwnEngine([
  '--host=tcp://127.0.0.1:2376',
  '--tlsverify',
  ...Object.entries({ cacert: 'ca', cert: 'cert', key: 'key' }).map(
    ([flag, name]) => `--tls${flag}=${trusted}/${name}.pem`,
  ),
]);

// The engine has a network of its own, so its port comes out through a socket file. TLS is end to end.
const hop = join(scratch.root, 'hop.sock');
const INNER_HOP = `
  net.createServer({ allowHalfOpen: true }, (peer) =>
    stream.pipeline(peer, net.connect({ host: '127.0.0.1', port: 2376, allowHalfOpen: true, noDelay: true }), peer, () => {}),
  ).listen({ path: process.argv[1], writableAll: true }, () => console.log('listening'));
  process.stdin.resume().on('end', process.exit);`;
const inner = spawn(inside[0], [...inside.slice(1), process.execPath, '-e', INNER_HOP, hop]);
after(() => inner.stdin.end());
await once(inner.stdout, 'data');
const outer = net.createServer({ allowHalfOpen: true, noDelay: true }, (peer) =>
  pipeline(peer, net.connect({ path: hop, allowHalfOpen: true }), peer, () => {}),
);
await once(outer.listen(0, '127.0.0.1').unref(), 'listening');
const { port } = outer.address();

const env = { SANDBOX_MCP_DOCKER_HOST: `tcp://127.0.0.1:${port}`, DOCKER_TLS_VERIFY: '1', DOCKER_CERT_PATH: trusted };

describeContract('Docker over TLS', { env });

async function refusalWith(t, changes) {
  const error = await (await serverFor(t, { env: { ...env, ...changes } })).refusal('create_experiment');
  assertCode(error, 'DOCKER_UNAVAILABLE');
  return error.text;
}

test('an engine of another authority or name is not trusted, and one that wants a certificate says so', async (t) => {
  assert.match(await refusalWith(t, { DOCKER_CERT_PATH: certificates() }), /certificate/);
  assert.match(await refusalWith(t, { SANDBOX_MCP_DOCKER_HOST: `tcp://localhost:${port}` }), /mismatch/);
  const anonymous = certificates();
  copyFileSync(join(trusted, 'ca.pem'), join(anonymous, 'ca.pem'));
  for (const name of ['cert.pem', 'key.pem']) rmSync(join(anonymous, name));
  assert.match(await refusalWith(t, { DOCKER_CERT_PATH: anonymous }), /certificate/);
});
