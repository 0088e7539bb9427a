import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { Installation } from '../support/installation.mjs';
import { useOwnEngine } from '../support/own-engine.mjs';
import { serverFor } from '../support/server.mjs';
import { describeContract } from './contract.mjs';

const scratch = new Installation();
after(() => scratch.removeFiles());
const runtime = join(scratch.root, 'runsc');
// Debian's build cannot start with a network.
writeFileSync(runtime, '#!/bin/sh\nexec runsc --network=none "$@"\n', { mode: 0o755 });
await useOwnEngine([`--add-runtime=runsc=${runtime}`]);

const env = { SANDBOX_MCP_RUNTIME: 'runsc' };

describeContract('gVisor', { env });

test("commands run on gVisor's kernel", async (t) => {
  const experiment = await (await serverFor(t, { env })).createExperiment();
  assert.match(await experiment.output('dmesg'), /gVisor/);
});
