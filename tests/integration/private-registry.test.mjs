import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { dockerLogin, helperPath, KEYCHAIN, writeDockerConfig, writeHelper } from '../support/docker-command.mjs';
import { Installation } from '../support/installation.mjs';
import { writeTree } from '../support/project.mjs';
import { answer, engineProxyFor } from '../support/proxy.mjs';
import { basicAuth, newAccount, registryFor } from '../support/registry.mjs';
import { serverFor } from '../support/server.mjs';
import { stateFilesHolding } from '../support/state-directory.mjs';

async function userFor(t, prefixes, env = () => ({})) {
  const installation = new Installation();
  try {
    return await serverFor(t, {
      installation,
      env: {
        PATH: helperPath(installation),
        SANDBOX_MCP_ALLOWED_IMAGE_PREFIXES: prefixes.join(),
        SANDBOX_MCP_LOG_LEVEL: 'debug',
        ...env(installation),
      },
    });
  } finally {
    // Hooks run in the order given, and the server must stop first.
    t.after(() => installation.remove());
  }
}

const pull = async (server, registry) =>
  server.createExperiment({ base_image: (await registry.push(randomUUID())).image });

async function refusedPull(server, registry) {
  const error = await server.refusal('create_experiment', { base_image: (await registry.push(randomUUID())).image });
  assertCode(error, 'INVALID_IMAGE');
  return error.text;
}

async function assertKeptSecret(server, errors, account) {
  await server.stop();
  for (const secret of [account.password.slice(0, 12), basicAuth(account).slice(12, 28)]) {
    assert.ok(![server.log, ...errors].some((shown) => shown.includes(secret)), `${server.log}${errors}`);
    assert.deepEqual(stateFilesHolding(server.installation, secret), []);
  }
}

test('with a private registry beside a public one', async (outer) => {
  const account = newAccount();
  const [locked, open] = await Promise.all([registryFor(outer, { account }), registryFor(outer)]);
  const both = [locked.address, open.address];

  await outer.test('docker login is all it takes, with no restart, and the login goes nowhere else', async (t) => {
    const engine = await engineProxyFor(t, {});
    const server = await userFor(t, both, () => engine.env);
    const error = await refusedPull(server, locked);
    assert.match(error, new RegExp(`no login .*config.json.*docker login ${locked.address}`));

    await dockerLogin(server.installation, locked.address, account);
    await pull(server, locked);
    await pull(server, open);

    const withLogin = engine.requests.filter(({ headers }) => headers['x-registry-auth']);
    assert.deepEqual(
      withLogin.map(({ query }) => query.fromImage.split('/')[0]),
      [locked.address],
    );
    await assertKeptSecret(server, [error], account);
  });

  await outer.test('DOCKER_CONFIG names the folder', async (t) => {
    const env = ({ root }) => ({ DOCKER_CONFIG: join(root, 'elsewhere') });
    const server = await userFor(t, both, env);
    await dockerLogin(server.installation, locked.address, account, env(server.installation));
    await pull(server, locked);
  });

  for (const [setting, config] of Object.entries({
    credsStore: { credsStore: 'keychain' },
    credHelpers: { credsStore: 'absent', credHelpers: { [locked.address]: 'keychain' } },
  })) {
    await outer.test(`a login is fetched from the helper in ${setting}`, async (t) => {
      const server = await userFor(t, both);
      writeHelper(server.installation, 'keychain', KEYCHAIN);
      writeDockerConfig(server.installation, config);
      const error = await refusedPull(server, locked);
      assert.match(error, /no login .*docker-credential-keychain/);

      await dockerLogin(server.installation, locked.address, account);
      await pull(server, locked);
      await pull(server, open);
      await assertKeptSecret(server, [error], account);
    });
  }

  await outer.test('a login that is refused is traced to its source', async (t) => {
    const server = await userFor(t, both);
    const stale = newAccount();
    writeDockerConfig(server.installation, { auths: { [locked.address]: { auth: basicAuth(stale) } } });
    const error = await refusedPull(server, locked);
    assert.match(error, /login came from .*config.json.*docker login/);
    await assertKeptSecret(server, [error], stale);
  });

  for (const [fault, script, cause] of [
    ['is missing', undefined, 'is not on the server.s PATH'],
    ['fails', `echo '${account.password}' | tee /dev/stderr; exit 3`, 'exited with 3'],
    ['floods', `exec yes '${account.password}'`, 'printed more than 32KB'],
    ['hangs', 'sleep 600', 'gave no answer within 5 s'],
  ]) {
    await outer.test(`a helper that ${fault} leaves public pulls working, and is named in a private one`, async (t) => {
      const env = () => ({ SANDBOX_MCP_DOCKER_TIMEOUT_SECONDS: fault === 'hangs' ? '5' : undefined });
      const server = await userFor(t, both, env);
      if (script) writeHelper(server.installation, 'broken', script);
      writeDockerConfig(server.installation, { credsStore: 'broken' });

      const [error] = await Promise.all([refusedPull(server, locked), pull(server, open)]);

      assert.match(error, new RegExp(`docker-credential-broken ${cause}`));
      await assertKeptSecret(server, [error], account);
    });
  }

  await outer.test('a damaged config.json does the same, and is not quoted', async (t) => {
    const server = await userFor(t, both);
    writeTree(server.installation.home, { '.docker/config.json': `{"auths": {"a": {"auth": "${basicAuth(account)}` });
    await pull(server, open);
    const error = await refusedPull(server, locked);
    assert.match(error, /config.json cannot be used/);
    await assertKeptSecret(server, [error], account);
  });
});

test('an identity token, from a helper or from the file, is traded for access', async (t) => {
  const [identity, access] = [randomUUID(), randomUUID()];
  const registry = await registryFor(t, {
    async handle(request, response, pass) {
      if (request.headers.authorization === `Bearer ${access}`) return pass();
      if (new URLSearchParams(await text(request)).get('refresh_token') === identity) {
        return answer(response, 200, { access_token: access });
      }
      const challenge = { 'WWW-Authenticate': `Bearer realm="http://${request.headers.host}/token",service="test"` };
      return answer(response, 401, { errors: [{ code: 'UNAUTHORIZED', message: 'no token' }] }, challenge);
    },
  });
  const server = await userFor(t, [registry.address]);
  await refusedPull(server, registry);

  writeDockerConfig(server.installation, { auths: { [registry.address]: { identitytoken: identity } } });
  await pull(server, registry);

  writeHelper(server.installation, 'cloud', `echo '{"Username": "<token>", "Secret": "${identity}"}'`);
  writeDockerConfig(server.installation, { credsStore: 'cloud' });
  await pull(server, registry);
});

test("Docker Hub's login is found under its old address, and is hidden if it comes back in an error", async (t) => {
  const account = newAccount();
  const loginIn = ({ headers }) => JSON.parse(Buffer.from(headers['x-registry-auth'], 'base64url'));
  // The pull ends here, so nothing asks the real Docker Hub.
  const repeat = (request, response) =>
    answer(response, 500, { message: `denied ${JSON.stringify(loginIn(request))} (Basic ${basicAuth(account)})` });
  const engine = await engineProxyFor(t, { routes: { 'POST /images/create': repeat } });
  const server = await userFor(t, ['sandbox-test'], () => engine.env);
  const serveraddress = 'https://index.docker.io/v1/';
  writeDockerConfig(server.installation, { auths: { [serveraddress]: { auth: basicAuth(account) } } });

  const error = await server.refusal('create_experiment', { base_image: 'sandbox-test/absent:1' });

  const request = engine.requests.find(({ route }) => route === 'POST /images/create');
  assert.deepEqual(request.query, { fromImage: 'docker.io/sandbox-test/absent', tag: '1' });
  assertFields(loginIn(request), { ...account, serveraddress });
  assertCode(error, 'INVALID_IMAGE', { reason: /^denied .*\(Basic \*\*\*\)$/ });
  await assertKeptSecret(server, [error.text], account);
});
