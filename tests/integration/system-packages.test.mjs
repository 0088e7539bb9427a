// The `system_packages` of .sandbox-mcp.json, through the image's own apt.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { engineRequest, removeContainer, startContainer } from '../support/engine.mjs';
import { buildingFrom } from '../support/environments.mjs';
import { digest, tarGz } from '../support/mirror/archives.mjs';
import { originFor, resolvingTestNames } from '../support/origins.mjs';
import { makeProject } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';

const CONTROL = 'Package: greet\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: greets\n';

/** A Debian package is an `ar` archive. */
function deb(files) {
  const parts = { 'debian-binary': '2.0\n', 'control.tar.gz': tarGz({ control: CONTROL }), 'data.tar.gz': tarGz(files) };
  const members = Object.entries(parts).flatMap(([name, bytes]) => [
    `${name.padEnd(16)}0           0     0     644     ${String(bytes.length).padEnd(10)}\`\n`,
    bytes,
    '\n'.repeat(bytes.length % 2),
  ]);
  return Buffer.concat(['!<arch>\n', ...members].map((part) => Buffer.from(part)));
}

function repositoryFor(t) {
  const bytes = deb({ './usr/bin/greet': '#!/bin/sh\necho hello\n' });
  const files = {
    Packages: `${CONTROL}Filename: greet.deb\nSize: ${bytes.length}\nSHA256: ${digest('sha256', bytes)}\n`,
    'greet.deb': bytes,
  };
  return originFor(t, ({ url }, response) => {
    const body = files[url.split('/').at(-1)];
    response.writeHead(body ? 200 : 404).end(body);
  });
}

/** Debian, with this repository in place of its own. */
async function imageUsing(t, { url }) {
  const name = `sandbox-test/${randomUUID()}`;
  const script = `rm -f /etc/apt/sources.list.d/*; echo 'deb [trusted=yes] ${url}/ ./' >/etc/apt/sources.list`;
  const id = await startContainer({ Image: 'sandbox-test/debian', Cmd: ['sh', '-c', script], HostConfig: { NetworkMode: 'none' } });
  await engineRequest('POST', `/containers/${id}/wait`);
  await engineRequest('POST', `/commit?container=${id}&repo=${name}`, {}).finally(() => removeContainer(id));
  t.after(() => engineRequest('DELETE', `/images/${name}?force=1`));
  return name;
}

test('system packages are there for the set-up commands, and one that does not exist is named', async (t) => {
  const repository = await repositoryFor(t);
  const server = await serverFor(t, { env: { ...buildingFrom(repository.host), ...resolvingTestNames } });
  const image = await imageUsing(t, repository);
  const create = (...system_packages) => {
    const settings = { image, system_packages, setup_commands: ['greet >greeting'] };
    return server.createExperiment({ project_path: makeProject(server, { '.sandbox-mcp.json': JSON.stringify(settings) }) });
  };
  const experiment = await create('greet');
  assertFields(experiment.created, { next: null });
  assert.equal(await experiment.output('greet; cat greeting'), 'hello\nhello\n');
  assertFields((await create('absent')).created, { next: /Unable to locate package absent/ });
});
