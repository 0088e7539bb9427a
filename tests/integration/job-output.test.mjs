import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { gate } from '../support/experiment.mjs';
import { serverFor } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

// With no limit on waiting, a call that returns was not merely out of time.
const PATIENT = { SANDBOX_MCP_MAX_WAIT_SECONDS: '0' };
const server = await sharedServer(PATIENT);
const experiment = await server.createExperiment();

const look = (job_id, args, on = server) => on.call('get_job_result', { job_id, ...args });
const numbers = (first, last) => Array.from({ length: last - first + 1 }, (_, at) => `${first + at}\n`).join('');

async function allPages(job_id, args, on) {
  let text = '';
  for (let offset = 0; offset !== null;) {
    const page = await look(job_id, { ...args, offset }, on);
    text += page.stdout + page.stderr;
    offset = page.next_offset;
    if (offset !== null) assert.match(page.next, new RegExp(`offset ${offset}\\b`));
  }
  return text;
}

test('wait_seconds ends the waiting and not the job', async () => {
  const job_id = await experiment.start(gate('seconds'));
  for (const wait_seconds of [0, 1])
    assertFields(await look(job_id, { wait_seconds }), { exit_code: null, matched: null });
  await experiment.open('seconds');
  assertFields(await look(job_id), { exit_code: 0 });
});

test('wait_for returns at a match that is split, coloured, on either stream, or there already', async () => {
  const job_id = await experiment.start(
    `printf 'up\\n\\033[32mlisten'; ${gate('rest')}; printf 'ing\\033[0m on 80\\n'; echo warm >&2; ${gate('end')}`,
  );
  assertFields(await look(job_id, { wait_for: 'listen' }), { matched: true, status: 'RUNNING' });

  const [split] = await Promise.all([look(job_id, { wait_for: '^listening on \\d+$' }), experiment.open('rest')]);

  assertFields(split, { matched: true, status: 'RUNNING', stdout: 'up\nlistening on 80\n' });
  assertFields(await look(job_id, { wait_for: 'warm' }), { matched: true });
  assertFields(await look(job_id, { wait_for: 'warm', stream: 'stdout', wait_seconds: 0 }), { matched: false });
  assertFields(await look(job_id, { wait_for: 'up', offset: 3, wait_seconds: 0 }), { matched: false });
  assertFields(await look(job_id, { wait_for: 'warm' }, await server.startAnother()), { matched: true });

  const [never] = await Promise.all([look(job_id, { wait_for: 'never' }), experiment.open('end')]);
  assertFields(never, { matched: false, status: 'COMPLETED' });
});

test('wait_for sees a line that the capture does not keep', async (t) => {
  const small = await serverFor(t, { env: { ...PATIENT, SANDBOX_MCP_MAX_OUTPUT_BYTES: '200' } });
  const own = await small.createExperiment();
  const job_id = await own.start(`${gate()}; seq 100000; ${gate('never')}`);
  const waiting = look(job_id, { wait_for: '^50000$' }, small);
  await look(job_id, { wait_seconds: 0 }, small);
  await own.open();
  assertFields(await waiting, { matched: true });
});

test('pages add up to the whole stream, characters intact', async () => {
  const { job_id } = await experiment.run("seq 20000; yes é | head -n 9000 | tr -d '\\n' >&2");
  assert.equal(await allPages(job_id), numbers(1, 20000));
  assert.equal(await allPages(job_id, { stream: 'STDERR' }), 'é'.repeat(9000));
  assertFields(await look(job_id, { offset: 10 ** 9 }), { stdout: '', next_offset: null });
  assertFields(await look(job_id, { stream: 'stderr' }), { stdout: '', stdout_truncated: true, stderr: /é$/ });
});

test('pages and searches mark the part that was not kept', async (t) => {
  const small = await serverFor(t, { env: { SANDBOX_MCP_MAX_OUTPUT_BYTES: '20' } });
  const { job_id } = await (await small.createExperiment()).run('seq 1000 1999');
  assert.equal(await allPages(job_id, {}, small), '1000\n1001\n[... 4980 bytes were not kept ...]\n1998\n1999\n');
  const found = await look(job_id, { grep: '1500|1999' }, small);
  assertFields(found, { stdout: '[... 4980 bytes were not kept ...]\n4995:1999\n', matching_lines: 1 });
});

test('a running job can be followed from next_offset', async () => {
  const job_id = await experiment.start(`echo one; ${gate('follow')}; echo two`);
  const first = await look(job_id, { offset: 0, wait_for: 'one\n' });
  await experiment.open('follow');
  assertFields(await look(job_id, { offset: first.next_offset }), { stdout: 'two\n', next_offset: null });
});

test('grep shows lines after their offsets, with context, in both streams', async () => {
  const { job_id } = await experiment.run('seq 10 99; echo 50 >&2');
  assertFields(await look(job_id, { grep: '^(50|52|90)$', context_lines: 1 }), {
    stdout: '117-49\n120:50\n123-51\n126:52\n129-53\n--\n237-89\n240:90\n243-91\n',
    stderr: '0:50\n',
    matching_lines: 4,
    next: null,
  });
  assertFields(await look(job_id, { offset: 267 }), { stdout: '99\n' });
  assertFields(await look(job_id, { grep: 'absent' }), { stdout: '', stderr: '', matching_lines: 0 });
});

test('grep shows the match in a long line', async () => {
  const { job_id } = await experiment.run("seq 5000 | tr '\\n' ' '");
  assertFields(await look(job_id, { grep: ' 3000 ' }), { stdout: /^0:….* 3000 .*…\n$/ });
});

test('more matches than fit are counted, and paged', async () => {
  const { job_id } = await experiment.run('seq 9000');
  assertFields(await look(job_id, { grep: '.' }), { matching_lines: 9000, stdout_truncated: true });
  assert.equal((await allPages(job_id, { grep: '.' })).replaceAll(/^\d+:/gm, ''), numbers(1, 9000));
});

test('a pattern that cannot be used is refused by name', async () => {
  const { job_id } = await experiment.run('true');
  for (const argument of ['grep', 'wait_for']) {
    for (const pattern of ['ready (', '(?=x)', '(.*a){999}']) {
      assertCode(await server.refusal('get_job_result', { job_id, [argument]: pattern }), 'INVALID_ARGUMENT', {
        argument,
      });
    }
  }
  assertFields(await look(job_id, { grep: '', wait_for: '', stream: '', offset: '' }), { matching_lines: null });
});
