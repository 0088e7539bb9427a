import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { Installation } from '../support/installation.mjs';
import { useOwnEngine } from '../support/own-engine.mjs';
import { serverFor } from '../support/server.mjs';
import { describeContract } from './contract.mjs';

const scratch = new Installation();
after(() => scratch.removeFiles());

function runtime(name, options) {
  const path = join(scratch.root, name);
  // Debian's build cannot start with a network.
  writeFileSync(path, `#!/bin/sh\nexec runsc --network=none ${options} "$@"\n`, { mode: 0o755 });
  return `--add-runtime=${name}=${path}`;
}

await useOwnEngine([runtime('runsc', '--overlay2=none'), runtime('runsc-overlay', '--overlay2=root:memory')]);

const env = { SANDBOX_MCP_RUNTIME: 'runsc' };

describeContract('gVisor', { env, hasNoServices: true, doctorFinds: { pids: 'not_checked' } });

test("commands run on gVisor's kernel", async (t) => {
  const experiment = await (await serverFor(t, { env })).createExperiment();
  assert.match(await experiment.output('dmesg'), /gVisor/);
});

test('a fork bomb ends the sandbox, which comes back with its files', async (t) => {
  const experiment = await (await serverFor(t, { env })).createExperiment();
  const job = await experiment.run('echo kept >file; while :; do sleep 600 & done');
  assertFields(job, { status: 'FAILED', error: /pids limit/ });
  assert.equal(await experiment.output('cat file'), 'kept\n');
});

test('the network mode `restricted`, which no fence would hold, is refused with the fix', async (t) => {
  const server = await serverFor(t, { env });
  const refusal = await server.refusal('create_experiment', { network_mode: 'restricted' });
  assertFields(refusal, { code: 'UNSUPPORTED', text: /gVisor.*'allowlist'/ });
  assert.deepEqual(await server.installation.networks(), []);
});

test('an overlay that would lose the files is refused, with the fix', async (t) => {
  const server = await serverFor(t, { env: { SANDBOX_MCP_RUNTIME: 'runsc-overlay' } });
  assert.match((await server.refusal('create_experiment')).text, /lost when the sandbox stops.*--overlay2=none/);
  assert.deepEqual(await server.installation.containers(), []);
});
