import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { MB, withinMemory } from '../support/memory.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const INLINE_BYTES = 8192;
const ROOM_FOR_GAP_MARK = 300;

const experiment = await (await sharedServer()).createExperiment();

const letters = (count) => `head -c ${count} /dev/zero | tr '\\0' x`;

test('a stream of 8192 bytes is shown whole, and a longer one is cut', async () => {
  const job = await experiment.run(`${letters(INLINE_BYTES)}; ${letters(INLINE_BYTES + 1)} >&2`);
  assertFields(job, {
    stdout: 'x'.repeat(INLINE_BYTES),
    stdout_truncated: false,
    stderr_truncated: true,
    stderr_bytes: INLINE_BYTES + 1,
  });
});

test('a flood comes back as a small head, a marked gap and a larger tail', async () => {
  const job = await experiment.run('seq 1 5000000; echo FAIL; exit 3');
  assertFields(job, { exit_code: 3, stdout_truncated: true, stdout_bytes: 38_888_901, stderr_truncated: false });
  assert.ok(job.stdout.length <= INLINE_BYTES + ROOM_FOR_GAP_MARK);
  assert.ok(job.stdout.startsWith('1\n2\n3\n'));
  assert.ok(job.stdout.endsWith('4999999\n5000000\nFAIL\n'));
  const gap = job.stdout.search(/[^\d\n]/);
  assert.ok(gap < job.stdout.length / 2, `the gap is at ${gap}`);
});

test('memory stays flat under a flood, with lines or without, in the server and in the sandbox', async (t) => {
  const server = await serverFor(t);
  const small = await server.createExperiment({ memory_limit: '32MB' });
  const bytes = 200 * MB;
  await withinMemory(server.pid, 48 * MB, async () => {
    assertFields(await small.run('seq 1 5000000; echo FAIL; exit 3'), { exit_code: 3, stdout: /FAIL\n$/ });
    assertFields(await small.run(`head -c ${bytes} /dev/zero >&2`), { exit_code: 0, stderr_bytes: bytes });
    assertFields(await small.call('run_tests', { command: letters(bytes / 2) }), { stdout_bytes: bytes / 2 });
  });
});

test('random bytes on both streams give a result that is well formed', async () => {
  const job = await experiment.run('head -c 2000000 /dev/urandom; head -c 5000 /dev/urandom >&2');
  assertFields(job, { exit_code: 0, stdout_bytes: 2_000_000, stderr_bytes: 5000 });
  assert.ok(job.stdout.isWellFormed() && job.stderr.isWellFormed());
});

test('bytes that are not UTF-8 are replaced, and their neighbours kept', async () => {
  assertFields(await experiment.run("printf 'a\\377\\000b'"), { stdout: /^a\uFFFD.?b$/, stdout_bytes: 4 });
});

test('a character written in two halves is whole', async () => {
  // The pause makes two reads of it likely; the result is the same without.
  assert.equal(await experiment.output("printf '\\342\\202'; sleep 0.1; printf '\\254'"), '€');
});

test('the cut never splits a character', async () => {
  for (const padding of ['', 'x', 'xx']) {
    const stdout = await experiment.output(
      `printf '${padding}'; yes € | head -n 400000 | tr -d '\\n'; printf '${padding}'`,
    );
    assert.match(stdout, new RegExp(`^${padding}€[^\uFFFD]+€${padding}$`));
  }
});

test('neither cut splits a character of four bytes, in the result or in the logs', async () => {
  for (const padding of ['', 'x', 'xx', 'xxx']) {
    const pad = `printf '${padding}'`;
    const job = await experiment.run(`(${pad}; yes 😀 | head -n 300000 | tr -d '\\n'; ${pad}) >&2`);
    const logged = (await experiment.resource('logs')).jobs.find(({ job_id }) => job_id === job.job_id);
    for (const { stderr } of [job, logged]) assert.ok(stderr.endsWith(`😀${padding}`) && !stderr.includes('\uFFFD'));
  }
});

test('colour codes and overwritten progress lines are removed', async () => {
  const stdout = await experiment.output("printf '\\033[1;31mred\\033[0m\\n10%%\\r50%%\\r100%%\\nkept\\r\\n'");
  assert.match(stdout, /^red\n100%\nkept\r?\n$/);
});

test('capture keeps the head and the tail within MAX_OUTPUT_BYTES', async (t) => {
  const server = await serverFor(t, {
    env: { SANDBOX_MCP_MAX_OUTPUT_BYTES: '4096', SANDBOX_MCP_INLINE_OUTPUT_BYTES: '100000' },
  });
  const small = await server.createExperiment();
  assertFields(await small.run(letters(4096)), { stdout: 'x'.repeat(4096), stdout_truncated: false });
  assertFields(await small.run(letters(4097)), { stdout_truncated: true, stdout_bytes: 4097 });

  const { stdout } = await small.run('seq 10000');
  assert.match(stdout, /^1\n2\n.*\n9999\n10000\n$/s);
  assert.ok(stdout.length <= 4096 + ROOM_FOR_GAP_MARK);
});
