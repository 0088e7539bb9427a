// A port on the loopback is open to every user of the machine.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { httpServerFor } from '../support/http-server.mjs';
import { terminalFor } from '../support/pty.mjs';
import { serverFor } from '../support/server.mjs';

const GET = `
import sys, urllib.request
try:
    print(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sys.argv[1]).status)
except OSError as error:
    print(getattr(error, 'code', 'closed'))`;

/** The status of a GET that another user sends, or `closed`. */
async function statusForAnother(url) {
  const python = ['/usr/bin/python3', '-c', GET, url];
  const [[program, ...args], user] = process.getuid() === 0 ? [python, { uid: 65534 }] : [['sudo', ...python], {}];
  return (await promisify(execFile)(program, args, { cwd: '/', ...user })).stdout.trim();
}

test('with no token, the server answers only its own user', async (t) => {
  const { origin } = new URL((await httpServerFor(t)).url);
  assert.equal(await statusForAnother(`${origin}/metrics`), '403');
  assert.equal(await statusForAnother(`${origin}/healthz`), '200');
  assert.equal((await fetch(`${origin}/metrics`)).status, 200);
});

test('--allow-unauthenticated lets other users in', async (t) => {
  const { origin } = new URL((await httpServerFor(t, { args: ['--allow-unauthenticated'] })).url);
  assert.equal(await statusForAnother(`${origin}/metrics`), '200');
});

test('a forwarded port is for its own user, unless --allow-unauthenticated is given', async (t) => {
  const server = await serverFor(t);
  const experiment = await server.createExperiment();
  await experiment.output('touch index.html && httpd -p 3000');
  for (const [flags, status] of [
    [[], 'closed'],
    [['--allow-unauthenticated'], '200'],
  ]) {
    const terminal = terminalFor(t, server.installation, ['forward', experiment.id, '0:3000', ...flags]);
    const [url] = await terminal.until(/http:\/\/127\.0\.0\.1:\d+(?= leads)/);
    assert.equal(await statusForAnother(url), status);
    assert.equal((await fetch(url)).status, 200);
  }
});
