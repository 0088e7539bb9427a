import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { serverWithMirror, TOKEN } from '../support/mirrors.mjs';
import { originFor, serverAllowing, trustingOrigins } from '../support/origins.mjs';
import { runWithInput } from '../support/running-program.mjs';

const CURL = 'curl --silent --show-error --fail-with-body';
const secure = { secure: true };

const downloading = (server, args) =>
  server.createExperiment({ base_image: 'sandbox-test/python', network_mode: 'downloads', ...args });

const pathsOf = (origin) => origin.seen.map(({ url }) => url);

for (const options of [secure, {}]) {
  test(`over ${options.secure ? 'HTTPS' : 'HTTP'}, a fetch passes and nothing else does`, async (t) => {
    const large = randomBytes(3_000_000);
    const serve = ({ url }, response) => {
      if (url !== '/npm/large') return response.end('hello');
      response.write(large);
      response.end();
    };
    const [mirror, other] = await Promise.all([originFor(t, serve, options), originFor(t, serve, options)]);
    const experiment = await downloading(await serverWithMirror(t, mirror));
    assert.equal(await experiment.output('echo $npm_config_registry'), `${mirror.url}/npm/\n`);

    const headers = "-H 'X-Data: 1' -H 'Cookie: a=1' -H 'Upgrade: websocket' -H 'Host: other.test' -H 'Accept: a/b'";
    assert.equal(await experiment.output(`${CURL} ${headers} ${mirror.url}/npm/a?b ${mirror.url}/npm/c`), 'hellohello');
    assert.equal(mirror.connections, 1, 'one connection serves both');
    assert.deepEqual(Object.keys(mirror.seen[0].headers).sort(), ['accept', 'authorization', 'host', 'user-agent']);
    assertFields(mirror.seen[0].headers, { host: mirror.host, accept: 'a/b' });
    for (const version of ['--http1.1', '--http1.0']) {
      const digest = await experiment.output(`${CURL} ${version} ${mirror.url}/npm/large | sha256sum`);
      assert.equal(digest, `${createHash('sha256').update(large).digest('hex')}  -\n`);
    }
    assert.match(await experiment.output(`${CURL} --head ${mirror.url}/npm/a`), /200 OK/);

    const served = mirror.seen.length;
    await experiment.output('head -c 5000000 /dev/zero >big');
    const uploads = ['-d a', "-H Expect: -T big", '-X DELETE', '-X GET -d a', "-X GET -d a -H 'Transfer-Encoding: chunked'"];
    for (const upload of uploads) {
      assertFields(await experiment.run(`${CURL} ${upload} ${mirror.url}/npm/a`), {
        stderr: /403/,
        stdout: /only GET and HEAD/,
        hint: /only GET and HEAD/,
      });
    }
    assertFields(await experiment.run(`${CURL} -d a ${mirror.url}/a/git-upload-pack`), { stdout: /not a git fetch/ });
    assertFields(await experiment.run(`${CURL} ${mirror.url}/example.com/a/@v/list`), { stdout: /Go module proxy/ });
    assertFields(await experiment.run(`${CURL} ${other.url}`), { stderr: /403/, hint: /refused origin.*set_network/ });
    assert.equal(mirror.seen.length, served);
    assert.equal(other.connections, 0);
    const { hosts } = await experiment.resource('network');
    assertFields(hosts.find(({ port }) => port === mirror.port), { refused: uploads.length + 2 });
  });
}

test('the token reaches the mirror, and neither the sandbox, the state, the log nor another host', async (t) => {
  const files = await originFor(t, (request, response) => response.end('from afar'), secure);
  const mirror = await originFor(t, ({ url }, response) => {
    const Location = { '/npm/away': `${files.url}/file?signed=a%2Fb`, '/npm/near': '/npm/a' }[url];
    response.writeHead(Location ? 302 : 200, { 'Set-Cookie': `login=${TOKEN}`, ...(Location && { Location }) }).end();
  }, secure);
  const server = await serverWithMirror(t, mirror, {
    SANDBOX_MCP_ALLOWED_HOSTS: `${mirror.host},${files.host}`,
    SANDBOX_MCP_LOG_LEVEL: 'debug',
  });
  const experiment = await downloading(server);

  const urls = ['npm/a', 'files/a-1.0.0.tgz', 'admin'].map((path) => `${mirror.url}/${path}`);
  await experiment.output(`${CURL} --include --user own:login ${urls.join(' ')} >answers`);
  assert.deepEqual(mirror.seen.map(({ headers }) => headers.authorization), [`Bearer ${TOKEN}`, `Bearer ${TOKEN}`, undefined]);
  assert.equal(await experiment.output(`${CURL} ${mirror.url}/npm/away`), 'from afar');
  assertFields(files.seen[0], { url: '/file?signed=a%2Fb' });
  assert.equal(files.seen[0].headers.authorization, undefined);
  assert.equal(await experiment.output(`${CURL} -w '%{http_code}' ${mirror.url}/npm/near`), '302');

  const seen = await experiment.output(
    'env; cat answers /proc/[0-9]*/environ 2>/dev/null; grep -rhsa -e token-of-the -e "BEGIN PRIVATE KEY" ~ /.sandbox-mcp*/*/ /tmp; true',
  );
  assert.match(seen, /200 OK/);
  assert.doesNotMatch(seen + server.log, new RegExp(`${TOKEN}|PRIVATE KEY`));
  const stored = readdirSync(server.installation.stateDir, { recursive: true, withFileTypes: true }).filter((one) => one.isFile());
  assert.ok(stored.some(({ parentPath }) => parentPath.endsWith('downloads')));
  for (const { parentPath, name } of stored) assert.ok(!readFileSync(join(parentPath, name)).includes(TOKEN), name);
});

test('a redirect leads to no private address, and a mirror must have a certificate that the host trusts', async (t) => {
  const inner = await originFor(t, undefined, secure);
  const mirror = await originFor(t, (request, response) => response.writeHead(302, { Location: inner.url }).end(), secure);
  const server = await serverWithMirror(t, mirror);
  assertFields(await (await downloading(server)).run(`${CURL} ${mirror.url}/npm/a`), { stdout: /loopback address/ });
  assert.equal(inner.connections, 0);

  const wary = await serverWithMirror(t, mirror, { SSL_CERT_FILE: undefined });
  assertFields(await (await downloading(wary)).run(`${CURL} ${mirror.url}/npm/a`), { stderr: /502/, hint: /not trusted/ });
  assert.equal(mirror.seen.length, 1);
});

test('whole immutable files serve a second sandbox from the cache, until prune', async (t) => {
  const mirror = await originFor(t, ({ url }, response) => {
    if (!url.includes('cut')) return response.end(`bytes of ${url}`);
    response.writeHead(200, { 'Content-Length': 100 }).write('half', () => response.destroy());
  }, secure);
  const server = await serverWithMirror(t, mirror);
  const [kept, ...others] = ['/npm/a/-/a-1.0.0.tgz', '/npm/a', '/npm/cut/-/cut-1.0.0.tgz'];
  const fetchAll = async (experiment) => {
    mirror.seen.length = 0;
    const job = await experiment.run(`${CURL} ${[kept, ...others].map((path) => mirror.url + path).join(' ')}`);
    assertFields(job, { exit_code: 18, stdout: `bytes of ${kept}bytes of /npm/ahalf` });
    return pathsOf(mirror);
  };
  const first = await downloading(server);
  assert.deepEqual(await fetchAll(first), [kept, ...others]);
  assert.deepEqual(await fetchAll(await downloading(await server.startAnother())), others);

  const pruned = await runWithInput(server.installation, ['prune', '--older-than', '0s', '--yes']);
  assert.match(pruned.stdout, /Cached downloads to remove/);
  assert.deepEqual(await fetchAll(first), [kept, ...others]);

  writeFileSync(join(server.installation.home, '.npmrc'), '');
  const stranger = await downloading(await server.startAnother(), { allowed_hosts: [mirror.host] });
  assertFields(await stranger.run(`${CURL} ${mirror.url}${kept}`), { stdout: /loopback address/ });
});

test("git clones and cannot push, Python's strict TLS agrees, and a fork has an authority of its own", async (t) => {
  const origin = await originFor(t, (request, response) => {
    const lists = request.method === 'GET';
    response.setHeader('Content-Type', `application/x-git-upload-pack-${lists ? 'advertisement' : 'result'}`);
    if (lists) response.write('001e# service=git-upload-pack\n0000');
    const git = spawn('git', ['upload-pack', '--stateless-rpc', ...(lists ? ['--advertise-refs'] : []), repository]);
    request.pipe(git.stdin);
    git.stdout.pipe(response);
  }, secure);
  const server = await serverAllowing(t, [origin.host], { env: trustingOrigins });
  const repository = server.installation.folder();
  execFileSync('sh', ['-ec', 'git init -q; echo hello >a; git add a; git -c user.name=a -c user.email=a@example.com commit -qm a'], {
    cwd: repository, env: server.installation.env(),
  });
  const experiment = await downloading(server);
  assert.equal(await experiment.output(`git clone -q ${origin.url}/a.git && cat a/a`), 'hello\n');
  assertFields(await experiment.run(`${CURL} -d 0000 ${origin.url}/a.git/git-receive-pack`), { stderr: /403/ });

  const issuer = `python3 -c "
import socket, ssl
context = ssl.create_default_context()
context.verify_flags |= ssl.VERIFY_X509_STRICT
print(context.wrap_socket(socket.create_connection(('origin.test', ${origin.port})), server_hostname='origin.test').getpeercert()['issuer'])"`;
  const [fork] = await experiment.fork('copy');
  for (const one of [experiment, fork]) assert.match(await one.output(issuer), new RegExp(one.id));
});

test("downloads go through the server's own proxy, and settings that need a file get one", async (t) => {
  const proxy = await originFor(t, ({ url }, response) => response.end(`proxied ${url}`));
  const server = await serverWithMirror(t, { url: 'http://mirror.example.com', host: 'mirror.example.com' }, { http_proxy: `http://me:secret@${proxy.host}` });
  mkdirSync(join(server.installation.home, '.m2'));
  writeFileSync(join(server.installation.home, '.m2/settings.xml'),
    '<settings><mirrors><mirror><id>a</id><mirrorOf>*</mirrorOf><url>http://mirror.example.com/maven/</url></mirror></mirrors></settings>');
  const experiment = await downloading(server);
  assert.equal(await experiment.output(`${CURL} http://mirror.example.com/npm/a`), 'proxied http://mirror.example.com/npm/a');
  assertFields(proxy.seen[0].headers, { 'proxy-authorization': `Basic ${btoa('me:secret')}` });
  assert.match(await experiment.output('cat ~/.m2/settings.xml'), /mirror\.example\.com\/maven/);
});

test("npm installs from the user's mirror, with no settings of the project's and no complaint", async (t) => {
  const mirror = await originFor(t, ({ url }, response) => response.end(url.endsWith('.tgz') ? tarball : JSON.stringify(index)), secure);
  const server = await serverWithMirror(t, mirror);
  const folder = server.installation.folder('package');
  const manifest = { name: 'tiny', version: '1.0.0' };
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest));
  const tarball = execFileSync('tar', ['-cz', '-C', join(folder, '..'), 'package']);
  const dist = { tarball: `${mirror.url}/npm/tiny/-/tiny-1.0.0.tgz` };
  const index = { name: 'tiny', versions: { '1.0.0': { ...manifest, dist } }, 'dist-tags': { latest: '1.0.0' } };
  const experiment = await downloading(server, { base_image: 'sandbox-test/node22' });
  assertFields(await experiment.run('npm install tiny && ls node_modules'), { stdout: /^tiny$/m, hint: null });
  assert.ok(mirror.seen.every(({ headers }) => headers.authorization === `Bearer ${TOKEN}`));
});
