import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import net from 'node:net';
import { pipeline } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { test } from 'node:test';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { stopContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { CERTIFICATE, originFor, serverAllowing } from '../support/origins.mjs';
import { runWithInput } from '../support/running-program.mjs';

const CURL = 'curl --silent --show-error --fail --cacert cert.pem';

async function withCurl(server, args) {
  const experiment = await server.createExperiment({
    base_image: 'sandbox-test/python',
    network_mode: 'allowlist',
    ...args,
  });
  await experiment.writeFile('cert.pem', CERTIFICATE);
  return experiment;
}

const countsOf = async (experiment) =>
  (await experiment.resource('network')).hosts
    .map(({ host, port, allowed, refused, failed }) => `${host}:${port} ${allowed} ${refused} ${failed}`)
    .sort();

test('listed hosts answer over HTTP and HTTPS, others are refused by name, and all is recorded', async (t) => {
  const [plain, secure, unlisted] = await Promise.all([
    originFor(t),
    originFor(t, undefined, { secure: true }),
    originFor(t),
  ]);
  const server = await serverAllowing(t, [plain.host, secure.host, unlisted.host]);
  const experiment = await withCurl(server, { network_mode: undefined, allowed_hosts: [plain.host, secure.host] });
  assertFields(experiment.created, { network_mode: 'allowlist', allowed_hosts: [plain.host, secure.host] });

  assertFields(await experiment.run(`${CURL} ${plain.url}/a?b ${secure.url}`), { stdout: 'hellohello', hint: null });
  assertFields(plain.seen[0], { url: '/a?b' });
  assert.equal(server.log.match(/looked_up/g).length, 2, 'one lookup for each connection');
  const refusal = new RegExp(`refused ${unlisted.host}\\. .*allowed_hosts`);
  assertFields(await experiment.run(`${CURL} ${unlisted.url}`), { exit_code: 22, hint: refusal });
  assertFields(await experiment.run(`${CURL} https://other.test || true`), {
    exit_code: 0,
    hint: /refused other\.test\./,
  });
  assertFields(await experiment.run('true'), { hint: null });

  assert.equal(unlisted.connections, 0);
  assert.doesNotMatch(server.log, /"looked_up":"other/, 'a name that is refused is not even looked up');
  await experiment.call('destroy_experiment');
  assert.deepEqual(
    await countsOf(experiment),
    [`${plain.host} 1 0 0`, `${secure.host} 1 0 0`, `${unlisted.host} 0 1 0`, 'other.test:443 0 1 0'].sort(),
  );
  assert.match((await runWithInput(server.installation, ['show', experiment.id])).stdout, /other\.test:443 +1 refused/);
});

test('there is no way but the proxy, and localhost is still the sandbox', async (t) => {
  const origin = await originFor(t);
  const experiment = await (await serverAllowing(t, [origin.host])).createExperiment({ network_mode: 'allowlist' });
  assert.equal(await experiment.output('tail -n +2 /proc/net/route'), '');
  assertFields(await experiment.run(`wget -Y off -qO- http://127.0.0.1:${origin.port}`), {
    exit_code: 1,
    stderr: /refused/,
  });
  assert.equal(await experiment.output('echo $no_proxy'), 'localhost,127.0.0.1,::1\n');
  assert.equal(origin.connections, 0);
});

test("a request only narrows the operator's list, which a later server checks again", async (t) => {
  const server = await serverAllowing(t, ['*.origin.test']);
  const refusal = (args) => server.refusal('create_experiment', args);
  assertCode(await refusal({ allowed_hosts: ['other.test'] }), 'POLICY_VIOLATION', { value: 'other.test' });
  assertCode(await refusal({ allowed_hosts: ['https://a.origin.test/'] }), 'INVALID_ARGUMENT');
  assertCode(await refusal({ allowed_hosts: ['a.origin.test'], network_mode: 'restricted' }), 'INVALID_ARGUMENT');
  const experiment = await server.createExperiment({ allowed_hosts: ['A.Origin.test'] });
  const stricter = await server.startAnother({ env: { SANDBOX_MCP_ALLOWED_HOSTS: 'b.origin.test' } });
  assertCode(await experiment.via(stricter).refusal('execute_experiment', { command: 'true' }), 'POLICY_VIOLATION');
});

test('the loopback is refused unless the operator named the host, and a wildcard names none', async (t) => {
  const origin = await originFor(t);
  for (const listed of [[], [`*.test:${origin.port}`]]) {
    const experiment = await (await serverAllowing(t, listed)).createExperiment({ allowed_hosts: [origin.host] });
    assertFields(await experiment.run(`wget -qO- ${origin.url}`), {
      stderr: /403/,
      hint: /loopback address.*ALLOWED_HOSTS/,
    });
  }
  assert.equal(origin.connections, 0);
  const literal = `127.0.0.1:${origin.port}`;
  const experiment = await withCurl(await serverAllowing(t, [literal]));
  assert.equal(await experiment.output(`${CURL} http://${literal}`), 'hello');
});

test("the server's own port is refused though it is listed", async (t) => {
  const { server: placeholder, port, host, url } = await originFor(t);
  await new Promise((resolve) => placeholder.close(resolve));
  const server = await serverAllowing(t, [host], { transport: 'http', args: ['--port', String(port)] });
  const experiment = await server.createExperiment({ network_mode: 'allowlist' });
  assertFields(await experiment.run(`wget -qO- ${url}/healthz`), { stderr: /403/, hint: /server's own port/ });
});

test('a tunnel or a request that names another host than the allowed one does not arrive so', async (t) => {
  const [plain, secure] = await Promise.all([originFor(t), originFor(t, undefined, { secure: true })]);
  const experiment = await withCurl(await serverAllowing(t, [plain.host, secure.host]));
  let hellos = 0;
  secure.server.on('secureConnection', () => hellos++);

  const job = await experiment.run(`${CURL} --connect-to other.test:443:${secure.host} https://other.test`);

  assertFields(job, { exit_code: 35, hint: /TLS hello named another server, 'other\.test'/ });
  assert.equal(hellos, 0);
  await experiment.output(`${CURL} -H 'Host: other.test' ${plain.url}`);
  assert.equal(plain.seen[0].headers.host, plain.host);
});

test('bodies pass whole both ways, side by side, and one that is cut short fails', async (t) => {
  const origin = await originFor(t, async (request, response) => {
    if (request.url !== '/cut') return response.end(await buffer(request));
    return response.write('part', () => request.socket.resetAndDestroy());
  });
  const experiment = await withCurl(await serverAllowing(t, [origin.host]));
  const echo = (options) => `${CURL} ${options} --data-binary @sent ${origin.url} | cmp - sent && echo same`;
  const all = ['', "-H 'Transfer-Encoding: chunked'", '--proxytunnel'].map((options) => `(${echo(options)}) &`);
  assert.equal(
    await experiment.output(`head -c 9000000 /dev/urandom >sent; ${all.join(' ')} wait`),
    'same\n'.repeat(3),
  );
  const many = `${CURL} --parallel --parallel-immediate --parallel-max 200 -d x '${origin.url}/[1-400]' | wc -c`;
  assert.equal(await experiment.output(many), '400\n');
  assert.notEqual((await experiment.run(`${CURL} ${origin.url}/cut`)).exit_code, 0);
});

test('a download that nobody reads holds its origin back, and commands pass it', async (t) => {
  const block = randomBytes(1 << 20);
  const BLOCKS = 200;
  let sent = 0;
  const origin = await originFor(t, (request, response) => {
    function* blocks() {
      for (; sent < BLOCKS; sent++) yield block;
    }
    pipeline(blocks, response, () => {});
  });
  const server = await serverAllowing(t, [origin.host]);
  const experiment = await withCurl(server);
  const job_id = await experiment.start(
    `${CURL} ${origin.url} | (until [ -e /tmp/gate ]; do sleep 0.05; done; md5sum)`,
  );
  await eventually('it has begun', () => sent > 0);
  for (let round = 0; round < 30; round++) assert.equal(await experiment.output('echo passed'), 'passed\n');
  assert.ok(sent < BLOCKS / 2, `${sent} MB were taken`);
  await experiment.open();
  const digest = createHash('md5');
  for (let count = 0; count < BLOCKS; count++) digest.update(block);
  assertFields(await server.call('get_job_result', { job_id }), { stdout: `${digest.digest('hex')}  -\n` });
});

test("the server's own proxy is used, with its login, which the sandbox never sees", async (t) => {
  const [secure, direct] = await Promise.all([originFor(t, undefined, { secure: true }), originFor(t)]);
  const upstream = await originFor(t, (request, response) => response.end('from the proxy '));
  upstream.server.on('connect', (request, peer) => {
    upstream.seen.push(request);
    peer.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(peer, net.connect((request.url === secure.host ? secure : direct).port, '127.0.0.1'), peer, () => {});
  });
  const proxy = `http://me:p%40ss@127.0.0.1:${upstream.port}`;
  const env = { http_proxy: proxy, HTTPS_PROXY: proxy, no_proxy: 'direct.test' };
  const experiment = await withCurl(
    await serverAllowing(t, ['far.invalid', secure.host, `direct.test:${direct.port}`], { env }),
  );

  const output = await experiment.output(
    `${CURL} http://far.invalid/x ${secure.url} http://direct.test:${direct.port}`,
  );

  assert.equal(output, 'from the proxy hellohello');
  const login = `Basic ${btoa('me:p@ss')}`;
  assert.deepEqual(
    upstream.seen.map(({ url, headers }) => [url, headers['proxy-authorization']]),
    [
      ['http://far.invalid/x', login],
      [secure.host, login],
    ],
  );
  assert.equal(direct.seen[0].headers['proxy-authorization'], undefined);
  assert.doesNotMatch(await experiment.output('env'), /p%40ss/);

  await experiment.output(`${CURL} --proxytunnel -H 'Host: other.test' http://far.invalid/tunnelled`);
  assert.equal(direct.seen[1].headers.host, 'far.invalid');
});

test('it holds in setup, after a stop, for another server, in a fork, in a run and on the command line', async (t) => {
  const origin = await originFor(t);
  const env = { SANDBOX_MCP_DEFAULT_NETWORK_MODE: 'allowlist' };
  const server = await serverAllowing(t, [origin.host], { env });
  const fetch = `wget -qO- ${origin.url}`;
  const experiment = await server.createExperiment({ setup_commands: [fetch] });
  assertFields(experiment.created.setup_jobs[0], { stdout: 'hello' });
  await stopContainer(await experiment.containerId());
  assert.equal(await experiment.output(fetch), 'hello');
  const [fork] = await experiment.fork('one');
  assert.equal(await fork.output(fetch), 'hello');
  const { final } = await server.call('run_sandbox', {
    identifier: server.installation.instanceId.slice(-36),
    commands: [{ shell: fetch }],
    options: { await_completion: true },
  });
  assertFields(final.commands[0], { stdout: 'hello' });
  await server.kill();
  assert.equal(await experiment.via(await server.startAnother()).output(fetch), 'hello');

  const { installation, launch } = server;
  const args = ['run', '--allow-host', origin.host, '--', `${fetch}; wget -qO- http://other.test`];
  const tried = await runWithInput(installation, args, { env: launch.env, cwd: installation.folder() });
  assertFields(tried, { status: 1, stdout: 'hello', stderr: /refused other\.test.*--allow-host/ });
});

test('a WebSocket carries bytes both ways once the server has agreed to it, and not before', async (t) => {
  const origin = await originFor(t);
  origin.server.on('upgrade', (request, socket) => {
    const status = request.url === '/yes' ? '101 Switching Protocols' : '403 Forbidden';
    socket.write(`HTTP/1.1 ${status}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n`);
    socket.pipe(socket);
  });
  const experiment = await withCurl(await serverAllowing(t, [origin.host]));
  await experiment.writeFile('talk.py', String.raw`import socket, sys
with socket.create_connection(("127.0.0.1", 61080)) as proxy:
    proxy.sendall(f"GET {sys.argv[1]} HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n".encode())
    head = b""
    while not head.endswith(b"\r\n\r\n"):
        head += proxy.recv(1)
    proxy.sendall(b"frame")
    proxy.shutdown(socket.SHUT_WR)
    print(head.split()[1].decode(), proxy.makefile().read())
`);
  assert.equal(await experiment.output(`python3 talk.py ${origin.url}/yes`), '101 frame\n');
  assert.equal(await experiment.output(`python3 talk.py ${origin.url}/no`), '403 \n');
});
