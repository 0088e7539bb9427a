// The scenarios of MCP's own conformance suite that need no tools or resources made for it.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { startHttpServer } from '../support/http-server.mjs';
import { node22 } from '../support/programs.mjs';
import { LEGACY, MODERN } from '../support/server.mjs';

const suite = fileURLToPath(new URL('../node_modules/.bin/conformance', import.meta.url));
const node = node22();

const IN_BOTH = [
  'tools-list',
  'resources-list',
  'prompts-list',
  'dns-rebinding-protection',
  'server-sse-multiple-streams',
];
const SCENARIOS = {
  [LEGACY]: [...IN_BOTH, 'server-initialize', 'ping', 'logging-set-level', 'server-session-lifecycle'],
  [MODERN]: [...IN_BOTH, 'caching', 'http-header-validation', 'sep-2164-resource-not-found', 'server-stateless'],
};

/** Checks that the suite leaves out, without failing, for a server that has no sessions or subscriptions. */
const MUST_RUN = {
  'server-session-lifecycle': ['server-session-delete-accepted', 'server-session-terminated-returns-404'],
  'server-sse-multiple-streams': ['server-accepts-multiple-post-streams'],
  'server-stateless': ['sep-2575-server-sends-subscription-ack', 'sep-2575-server-tags-subscription-id'],
};

/** These call tools that only the suite's own server has. */
const NEED_FIXTURES = [
  'sep-2575-server-rejects-undeclared-capability',
  'sep-2575-missing-capability-http-400',
  'sep-2575-http-server-no-independent-requests-on-stream',
  'sep-2575-server-no-log-without-loglevel',
];

const server = await startHttpServer();
after(() => server.close());

async function checksOf(revision, scenario) {
  const folder = server.installation.folder('results');
  const args = ['server', '--url', server.url, '--spec-version', revision, '--scenario', scenario, '-o', folder];
  const output = await new Promise((resolve) => {
    execFile(node, [suite, ...args], (_failed, stdout, stderr) => resolve(stdout + stderr));
  });
  const [results] = readdirSync(folder);
  assert.ok(results, output);
  return JSON.parse(readFileSync(join(folder, results, 'checks.json'), 'utf8'));
}

describe('conformance', { concurrency: 2 }, () => {
  for (const [revision, scenarios] of Object.entries(SCENARIOS)) {
    for (const scenario of scenarios) {
      test(`${scenario} passes on ${revision}`, async () => {
        const checks = await checksOf(revision, scenario);
        const isExcused = ({ id, details }) => NEED_FIXTURES.includes(id) && details.untestable;
        const faults = checks.filter((check) => ['FAILURE', 'WARNING'].includes(check.status) && !isExcused(check));
        assert.deepEqual(faults, []);
        const passed = checks.filter(({ status }) => status === 'SUCCESS').map(({ id }) => id);
        assert.notDeepEqual(passed, []);
        for (const id of MUST_RUN[scenario] ?? []) assert.ok(passed.includes(id), `${id} is not among ${passed}`);
      });
    }
  }
});
