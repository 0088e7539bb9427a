// A project with enough files to be stored in a pack, recalled by stamps, and listed as a difference.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Pair } from '../support/applying.mjs';
import { outputOf } from '../support/command-line.mjs';
import { eventually } from '../support/eventually.mjs';
import { makeRepository, named } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';
import { spareOf } from '../support/spares.mjs';
import { query } from '../support/state-directory.mjs';

const PATHS = Array.from({ length: 1100 }, (_, number) => `d${number % 11}/${number}`);
const SUMS = 'find d* -type f | LC_ALL=C sort | xargs sha256sum | sha256sum; find d* -exec stat -c "%a %n" {} + | LC_ALL=C sort | sha256sum';
const SETTLED_MS = 2500;

// On some systems /tmp is a tmpfs, where no file gets a stamp.
process.env.TMPDIR = '/var/tmp';

test("a large project's later sandboxes have each edit, and their work can be replayed, applied and pruned", async (t) => {
  const server = await serverFor(t, { env: { SANDBOX_MCP_DEFAULT_ENVIRONMENT: undefined, SANDBOX_MCP_WARM_SANDBOXES: '1' } });
  const { installation } = server;
  const inState = (folder) => readdirSync(join(installation.stateDir, folder));
  const root = makeRepository(server, { ...named(PATHS), '.sandbox-mcp.json': '{"setup_commands": ["touch /built"]}' });
  const onHost = (script) => execSync(script, { cwd: root, encoding: 'utf8' });
  await eventually('the stamps can be trusted', () => Date.now() - statSync(join(root, '.git/index')).ctimeMs > SETTLED_MS);
  const pairs = [await Pair.from(server, root)];
  assert.deepEqual([inState('packs').length, inState('stamps').length], [1, 1]);

  for (const edit of [
    'true',
    'touch -r d9/9 .git/date; echo D9/9 >d9/9; touch -r .git/date d9/9; chmod +x d8/8; chmod 600 d3/3; chmod 700 d4',
    'rm d7/7; mv d6 d66; echo new >d5/new; chmod 640 d2/2',
  ]) {
    await spareOf(server, pairs.length);
    onHost(edit);
    const pair = await Pair.from(server, root);
    assert.equal(pair.experiment.created.environment.cached, true);
    assert.equal(await pair.inSandbox(SUMS), onHost(SUMS), edit);
    assert.deepEqual(await pair.experiment.changedPaths(), { created: [], modified: [], deleted: [] });
    pairs.push(pair);
  }
  assert.ok(query(installation, 'SELECT number FROM trees WHERE base NOT NULL').length > 0);

  const last = pairs.pop();
  for (const { experiment } of pairs) await experiment.call('destroy_experiment');
  outputOf(installation, ['prune', '--older-than', '0', '--yes']);
  const before = onHost(SUMS);
  const edited = await last.inSandbox(`echo more >>d9/1098; rm d9/1087; ${SUMS}`);
  assert.equal(await (await last.experiment.replay()).output(SUMS), edited);
  last.apply();
  assert.equal(onHost(SUMS), edited);
  last.undo();
  assert.equal(onHost(SUMS), before);
});
