import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertCode } from '../support/assertions.mjs';
import { engineRequest, removeContainer, stopContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { gate } from '../support/experiment.mjs';
import { serverFor } from '../support/server.mjs';
import { sha256 } from '../support/tree-hash.mjs';

async function withEdit(t, env) {
  const server = await serverFor(t, { env });
  const experiment = await server.createExperiment();
  await experiment.writeFile('work.txt', 'precious\n');
  return { server, experiment };
}

async function assertDestroyKeepsTheEdit(experiment) {
  await experiment.call('destroy_experiment');
  assert.match(await experiment.resource('patch'), /^\+precious$/m);
}

test('a workspace with too many files to examine is kept until they are deleted', async (t) => {
  const { experiment } = await withEdit(t, { SANDBOX_MCP_MAX_PROJECT_FILES: '5' });
  await experiment.output('mkdir junk; cd junk; touch $(seq 20)');
  assert.match((await experiment.refusal('destroy_experiment')).text, /was kept.*discard_changes/);
  await experiment.output('rm -r junk');
  await assertDestroyKeepsTheEdit(experiment);
});

test('a paused sandbox is kept, unless its changes are discarded', async (t) => {
  const { server, experiment } = await withEdit(t);
  await engineRequest('POST', `/containers/${await experiment.containerId()}/pause`);
  // A new server has no channel yet, so it need not wait for one to fall silent.
  const later = experiment.via(await server.startAnother());
  assert.match((await later.refusal('destroy_experiment')).text, /paused.*docker unpause/);
  assert.equal((await later.call('destroy_experiment', { discard_changes: true })).container_removed, true);
});

/** A program has written to a mapped page, that was saved, and the server has gone. It writes again at the gate. */
async function withMapping(t, afterMapping = '') {
  const server = await serverFor(t);
  const experiment = await server.createExperiment({ base_image: 'sandbox-test/python' });
  await experiment.writeFile('work.txt', 'earlier\n');
  await experiment.output(`python3 -c "import mmap, os
file = open('work.txt', 'r+b'); map = mmap.mmap(file.fileno(), 0); ${afterMapping}
map[:7] = b'between'; os.system('sleep 0.05; touch /tmp/first; ${gate()}')
map[:7] = b'finally'; os.system('touch /tmp/second')" >/dev/null 2>&1 &
    ${gate('first')}`);
  assert.match(await experiment.resource('patch'), /^\+between$/m);
  const container = await experiment.containerId();
  await server.kill();
  const isCopied = async () => (await experiment.execDirectly('sh', '-c', 'grep -rl between /.sandbox-mcp-kept/files; true')) !== '';
  await eventually('the guest has copied the file', isCopied);
  const patchAfterRemoval = async () => {
    await removeContainer(container);
    return experiment.via(await server.startAnother()).resource('patch');
  };
  return { experiment, container, patchAfterRemoval };
}

for (const [who, afterMapping] of [['root'], ['a program that has dropped root', 'os.setuid(1000)']]) {
  test(`a write by ${who} to a mapped page is recovered, though it leaves the times as they were`, async (t) => {
    const { experiment, container, patchAfterRemoval } = await withMapping(t, afterMapping);
    await experiment.execDirectly('sh', '-c', `touch /tmp/gate; ${gate('second')}`);
    await stopContainer(container);
    assert.match(await patchAfterRemoval(), /^\+finally$/m);
  });
}

test('a mapped file is recovered from a container that was removed while it ran', async (t) => {
  const { patchAfterRemoval } = await withMapping(t);
  assert.match(await patchAfterRemoval(), /^\+between$/m);
});

test('a server on another engine does not write a sandbox off', async (t) => {
  const { server, experiment } = await withEdit(t);
  const socket = join(server.installation.root, 'other.sock');
  const otherEngine = createServer((request, response) => {
    response.statusCode = /\/(version|info)$/.test(request.url) ? 200 : 404;
    response.end(JSON.stringify({ ApiVersion: '1.44' }));
  }).listen(socket);
  t.after(() => otherEngine.close());
  await once(otherEngine, 'listening');

  const elsewhere = await server.startAnother({ env: { SANDBOX_MCP_DOCKER_HOST: `unix://${socket}` } });
  const error = await experiment.via(elsewhere).refusal('destroy_experiment');
  assertCode(error, 'DOCKER_UNAVAILABLE');
  assert.equal(error.details.docker_host, server.installation.dockerHost);
  await assertDestroyKeepsTheEdit(experiment);
});

test('a patch too large for a message is saved to a file that applies', async (t) => {
  const { server, experiment } = await withEdit(t);
  const [digest] = (await experiment.output('head -c 9000000 /dev/urandom | tee data.bin | sha256sum')).split(' ');
  await experiment.call('destroy_experiment');

  const file = join(server.installation.stateDir, 'patches', `${experiment.id}.patch`);
  await assert.rejects(experiment.resource('patch'), (error) => error.message.includes(file));
  const cwd = server.installation.folder();
  execFileSync('git', ['apply', file], { cwd });
  assert.equal(sha256(readFileSync(join(cwd, 'data.bin'))), digest);
  assert.equal(readFileSync(join(cwd, 'work.txt'), 'utf8'), 'precious\n');
});

test('an edit to a cleaned .npmrc does not spoil the patch, and is named', async (t) => {
  const server = await serverFor(t);
  const cwd = server.installation.folder();
  writeFileSync(join(cwd, '.npmrc'), '_authToken=abc\nfund=false\n');
  const experiment = await server.createExperiment({ project_path: cwd });
  await experiment.output('echo audit=false >>.npmrc; echo precious >work.txt; touch notes.log');
  const { report } = await experiment.call('destroy_experiment');
  assert.match(report.warnings.at(-1), /leaves out 1 file.*\.npmrc/);
  assert.deepEqual((await experiment.call('inspect_changes')).excluded_paths, ['notes.log']);

  execFileSync('git', ['apply'], { cwd, input: await experiment.resource('patch') });
  assert.equal(readFileSync(join(cwd, 'work.txt'), 'utf8'), 'precious\n');
});

test('a command for a sandbox that is out of reach is refused, and makes no job', async (t) => {
  const { server, experiment } = await withEdit(t);
  const env = { SANDBOX_MCP_DOCKER_HOST: `unix://${join(server.installation.root, 'absent.sock')}` };
  const cutOff = experiment.via(await server.startAnother({ env }));
  assertCode(await cutOff.refusal('execute_experiment', { command: 'true' }), 'DOCKER_UNAVAILABLE');
  assert.deepEqual(await experiment.states(), ['CREATING', 'READY']);
});
