// What a guest does for the server while an environment is built, asked of it directly.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { stopContainer } from '../support/engine.mjs';
import { guestChannelFor } from '../support/guest-channel.mjs';
import { CERTIFICATE } from '../support/origins.mjs';
import { serverFor } from '../support/server.mjs';

async function guestFor(t, args) {
  const experiment = await (await serverFor(t)).createExperiment({ base_image: 'sandbox-test/python', ...args });
  return { experiment, guest: await guestChannelFor(t, experiment) };
}

test("variables go in order from the network's to the job's own, and the project's PATH leads", async (t) => {
  const { guest } = await guestFor(t, { environment_allowlist: ['C=passed', 'http_proxy=passed', 'PATH=/passed'] });
  await guest.configureNetwork({ version: 1, proxy: true, variables: ['A=$$net', 'B=net'] });
  const project = ['B=${B}+${HOME}', 'C=project', 'PATH=/venv:${PATH}'];
  const show = 'echo $A $B $C $http_proxy $https_proxy ${PATH%%:*}';
  for (const login of [false, true]) {
    assert.equal(
      await guest.run(show, { project, own: ['https_proxy=own'], login }),
      '$net net+/root passed http://127.0.0.1:61080 own /venv\n',
    );
  }
  assert.equal(await guest.run('echo $B ${PATH%%:*}; [[ $PATH != */venv* ]] || echo left over'), 'net /passed\n');
});

test('variables that are passed late outlast a restart', async (t) => {
  const { experiment, guest } = await guestFor(t, { environment_allowlist: ['EARLY=1'] });
  await guest.passEnvironment(['LATE=2']);
  assert.equal(await experiment.output('echo $LATE'), '2\n');
  await stopContainer(await experiment.containerId());
  assert.equal(await experiment.output('echo $LATE'), '2\n');
});

test('the proxy, the name server and the offline defaults come and go, and the higher version holds', async (t) => {
  const { guest } = await guestFor(t);
  await guest.run('echo nameserver 127.0.0.9 >/etc/resolv.conf');
  const show = `echo $GOPROXY $https_proxy $(grep ^name /etc/resolv.conf) $(getent hosts any.test) \
    $( (: </dev/tcp/127.0.0.1/61080) 2>/dev/null && echo listens)`;
  assert.equal(await guest.run(show), 'off nameserver 127.0.0.9\n');
  await guest.configureNetwork({ version: 2, proxy: true, anyName: true });
  await guest.configureNetwork({ version: 1 });
  assert.equal(await guest.run(show), 'http://127.0.0.1:61080 nameserver 127.0.0.1 127.128.0.1 any.test listens\n');
  await guest.configureNetwork({ version: 3 });
  assert.equal(await guest.run(show), 'nameserver 127.0.0.9\n');
});

test('a wildcard gives any number of names an address, and the guest keeps few ports open', async (t) => {
  const { guest } = await guestFor(t);
  await guest.configureNetwork({ version: 1, proxy: true, hosts: ['*.origin.test'] });
  const program = `import os, socket
print(len({socket.gethostbyname(f"n{n}.origin.test") for n in range(700)}), len(os.listdir("/proc/1/fd")) < 300)`;
  assert.equal(await guest.run(`python -c '${program}'; getent hosts origin.test xorigin.test`), '700 True\n');
});

test('authorities join those that were trusted, until they are withdrawn, and no copy has them', async (t) => {
  const { experiment, guest } = await guestFor(t);
  const line = CERTIFICATE.split('\n')[3];
  const count = `grep -cF '${line}' /.sandbox-mcp/*.pem | cut -d: -f2 | xargs`;
  assert.equal(await guest.run('echo $SSL_CERT_FILE$JAVA_TOOL_OPTIONS$APT_CONFIG; ls /.sandbox-mcp'), '\nguest\n');
  await guest.configureNetwork({ version: 1, authorities: CERTIFICATE });
  assert.equal(await guest.run(count), '1 1\n');
  const more = '$(grep -c BEGIN $SSL_CERT_FILE) - $(grep -c BEGIN /etc/ssl/certs/ca-certificates.crt)';
  assert.equal(await guest.run(`echo $((${more}))`), '1\n');
  assert.match(await guest.run('apt-config dump Acquire::https::CAInfo'), /authorities\.pem/);

  const [fork] = await experiment.fork('one');
  assert.equal(await fork.output('echo $SSL_CERT_FILE; ls /.sandbox-mcp'), '\nguest\n');
  await guest.configureNetwork({ version: 2 });
  assert.equal(await guest.run(`echo $SSL_CERT_FILE; ${count}`), '\n0 0\n');
});

test('strays are killed, also one that keeps forking or looks like a relay, and relays live on', async (t) => {
  const { experiment, guest } = await guestFor(t);
  const restless = 'import os\nwhile not os.fork(): os.setsid()';
  await guest.run(`setsid bash -c 'exec -a "/proc/1/exe relay" sleep 600' &
    (flock 9; setsid sleep 600 & setsid python -c '${restless}' &) 9>/tmp/lock`);
  const isFree = 'flock -n /tmp/lock echo free';
  assert.equal(await guest.run(isFree), '');
  const job = guest.run('sleep 600; echo survived');

  await guest.killStrays();

  assert.equal(await job, '');
  assert.equal(await experiment.output(`${isFree}; cat /proc/[0-9]*/comm | grep -c '^sleep$' || :`), 'free\n0\n');
});

test('edits are forgotten until the next, and deletions are not', async (t) => {
  const { experiment, guest } = await guestFor(t);
  for (const path of ['a.py', 'gone.py']) await experiment.writeFile(path, '1');
  await guest.run('rm gone.py');
  assert.equal(await guest.countEdits(['a.py', 'gone.py']), 2);
  await guest.forgetEdits();
  assert.equal(await guest.countEdits(['a.py']), 1);
  await experiment.writeFile('a.py', '2');
  assert.equal(await guest.countEdits(['a.py']), 2);
});
