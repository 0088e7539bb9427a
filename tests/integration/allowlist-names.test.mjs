// Programs that ignore the proxy variables reach allowed hosts by name.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { TOOLCHAINS_IMAGE } from '../support/environments.mjs';
import { installationFor } from '../support/installation.mjs';
import { CERTIFICATE, originFor, serverAllowing, trustingOrigins } from '../support/origins.mjs';
import { makeProject } from '../support/project.mjs';

const fetching = (url) => `env -i PATH=$PATH NODE_EXTRA_CA_CERTS=$NODE_EXTRA_CA_CERTS \
  node -e 'fetch("${url}").then((it) => it.text()).then(console.log, (error) => console.log(error.cause.code))'`;

async function sandboxAllowing(t, hosts, base_image, options) {
  const server = await serverAllowing(t, hosts, options);
  return server.createExperiment({ base_image, network_mode: 'allowlist' });
}

test('an allowed name leads to its host, and another fails at once and is named', async (t) => {
  const origin = await originFor(t);
  const server = await serverAllowing(t, [origin.host]);
  const experiment = await server.createExperiment({ base_image: 'sandbox-test/node20', network_mode: 'allowlist' });
  assertFields(await experiment.run(fetching(origin.url)), { stdout: 'hello\n', hint: null });
  assertFields(await experiment.run(fetching('https://other.test')), {
    stdout: 'ENOTFOUND\n',
    hint: /refused other\.test\./,
  });
  assertFields(await experiment.run(fetching('https://origin.test')), { stdout: 'ECONNREFUSED\n' });
  assert.doesNotMatch(server.log, /"looked_up":"other/);
});

test('Java reaches an allowed name over HTTP and HTTPS, and no other', async (t) => {
  const origins = await Promise.all([false, true].map((secure) => originFor(t, undefined, { secure })));
  const experiment = await sandboxAllowing(t, origins.map(({ host }) => host), TOOLCHAINS_IMAGE, { env: trustingOrigins });
  const program = `class Fetch {
    public static void main(String[] urls) throws Exception {
      for (var url : urls) java.net.URI.create(url).toURL().openConnection(java.net.Proxy.NO_PROXY).getInputStream().transferTo(System.out);
    }
  }`;
  await experiment.writeFile('Fetch.java', program);
  const java = 'env -i PATH=$PATH JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS" java';
  assertFields(await experiment.run(`${java} Fetch.java ${origins.map(({ url }) => url).join(' ')} https://other.test`), {
    stdout: 'hellohello',
    stderr: /UnknownHostException: other\.test/,
    hint: /refused other\.test/,
  });
});

test('a server that speaks first is heard, and one that is down resets the connection', async (t) => {
  const database = net.createServer((peer) => peer.pipe(peer).write('ready\n'));
  await once(database.listen(0, '127.0.0.1'), 'listening');
  t.after(() => database.close());
  const { port } = database.address();
  const experiment = await sandboxAllowing(t, [`db.test:${port}`], 'sandbox-test/python');
  const talk = `exec 3<>/dev/tcp/DB.test/${port} && read -r a <&3 && echo again >&3 && read -r b <&3 && echo $a $b`;
  assert.equal(await experiment.output(talk), 'ready again\n');
  await once(database.close(), 'close');
  assertFields(await experiment.run(talk), { exit_code: 1, stderr: /reset/, hint: /db\.test/ });
});

test("the project's servers can have the usual ports, and the loopback but for its allowed ones", async (t) => {
  const mirror = await originFor(t);
  const hosts = ['origin.test', `localhost:${mirror.port}`];
  // The tests' resolver does not know localhost.
  const experiment = await sandboxAllowing(t, hosts, 'sandbox-test/python', { env: { LD_PRELOAD: undefined } });
  assert.match(await experiment.output('getent hosts origin.test'), /^127\./);
  await experiment.writeFile('file', ' own');
  const fetch = `curl -sS --retry 9 --retry-connrefused http://localhost:${mirror.port} http://localhost/file`;
  assert.equal(await experiment.output(`python -m http.server 80 >&2 & ${fetch}`), 'hello own');
  assert.equal(await experiment.output(`curl -sS --noproxy '*' http://127.0.0.1:${mirror.port}`), 'hello');
});

test('an authority that the host has added is trusted', async (t) => {
  const origin = await originFor(t, undefined, { secure: true });
  const folder = makeProject({ installation: installationFor(t) }, { 'corp.pem': CERTIFICATE });
  const env = { NODE_EXTRA_CA_CERTS: join(folder, 'corp.pem') };
  const node = await sandboxAllowing(t, [origin.host], 'sandbox-test/node20', { env });
  assert.equal(await node.output(fetching(origin.url)), 'hello\n');
  const python = await sandboxAllowing(t, [origin.host], 'sandbox-test/python', { env });
  const open = `from urllib.request import urlopen; print(urlopen("${origin.url}").read().decode())`;
  assert.equal(await python.output(`curl -sS ${origin.url}; python -c '${open}'`), 'hellohello\n');
  const wary = await sandboxAllowing(t, [origin.host], 'sandbox-test/node20');
  assert.match(await wary.output(fetching(origin.url)), /SELF_SIGNED/);
});
