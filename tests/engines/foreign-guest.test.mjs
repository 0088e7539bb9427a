import assert from 'node:assert/strict';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { engineRequest } from '../support/engine.mjs';
import { packagedProgram } from '../support/programs.mjs';
import { makeProject } from '../support/project.mjs';
import { answer, engineProxyFor } from '../support/proxy.mjs';
import { serverFor } from '../support/server.mjs';

const [Arch, machine, elfMachine] = process.arch === 'arm64' ? ['amd64', 'x86_64', 62] : ['arm64', 'aarch64', 183];
const GUEST = '/.sandbox-mcp/guest';

/** An engine that claims the other architecture, and runs the guest under qemu-user. The image stays native. */
async function foreignEngineFor(t) {
  const qemu = packagedProgram(`qemu-${machine}-static`, 'qemu-user-static', 'qemu-user');
  const version = { ...(await engineRequest('GET', '/version')), Arch };
  const rewriting = (change) => async (request, response) => {
    const config = await json(request);
    change(config);
    answer(response, 201, await engineRequest('POST', request.url, config));
  };
  const routes = {
    'GET /version': (request, response) => answer(response, 200, version),
    'POST /containers/create': rewriting((config) => {
      config.Entrypoint.unshift('/qemu');
      config.HostConfig.Binds = [`${qemu}:/qemu:ro`];
    }),
    'POST /containers/ID/exec': rewriting((config) => config.Cmd.splice(0, 1, '/qemu', GUEST)),
  };
  return (await engineProxyFor(t, { routes })).env;
}

test(`an engine on ${Arch} gets a guest of that kind, which does all that the other does`, async (t) => {
  const server = await serverFor(t, { env: await foreignEngineFor(t) });
  const experiment = await server.createExperiment({ project_path: makeProject(server, { a: 'one\n' }) });

  assert.equal(Number(await experiment.output(`od -An -tu2 -j18 -N2 ${GUEST}`)), elfMachine);
  assertFields(await experiment.run('cat a -; echo two >a; exit 3', { stdin: 'in' }), {
    exit_code: 3,
    stdout: 'one\nin',
  });
  assertFields(await experiment.run('sleep 600 & wait', { timeout: 1 }), { status: 'TIMEOUT' });
  assert.equal(await experiment.countProcesses('sleep 600'), 0);
  await experiment.writeFile('b', 'new\n');
  assert.deepEqual(await experiment.changedPaths(), { created: ['b'], modified: ['a'], deleted: [] });
});
