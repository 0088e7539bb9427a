// Programs on a terminal, driven with one call for each exchange.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { makeProject } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

async function started(image, files, command) {
  const experiment = await server.createExperiment({ base_image: `sandbox-test/${image}`, project_path: makeProject(server, files) });
  const first = await experiment.run(command, { interactive: true });
  return { experiment, first, send: (args) => server.call('send_job_input', { job_id: first.job_id, ...args }) };
}

test('pdb gives each answer once, and Ctrl-C interrupts its program', async () => {
  const script = 'import time\ntotal = 6 * 7\nprint("looping")\nwhile True: time.sleep(0.01)\n';
  const { send } = await started('python', { 'a.py': script }, 'python -m pdb a.py');
  const wait_for = '\\(Pdb\\) $';
  await send({ text: 'tbreak 3\ncontinue\n', wait_for: '-> print.*\\n\\(Pdb' });
  assertFields(await send({ text: 'p total\n', wait_for }), { stdout: '42\n(Pdb) ', matched: true, status: 'RUNNING' });
  await send({ text: 'continue\n', wait_for: 'looping' });
  assertFields(await send({ signal: 'SIGINT', wait_for }), { stdout: /Program interrupted/ });
  assertFields(await send({ eof: true, wait_for: 'never' }), { status: 'COMPLETED', matched: false });
  assertFields(await send({ text: 'more\n' }), { warnings: ['The job has ended, so nothing was typed.'] });
});

test('node inspect reads each key, and gets Ctrl-C as one', async () => {
  const { send } = await started('node22', { 'a.js': 'const total = 6 * 7;\ndebugger;\n' }, 'node inspect a.js');
  await send({ wait_for: 'debug> ', wait_seconds: 2 });
  await send({ text: 'cont\n', wait_for: '> 2 debugger' });
  assertFields(await send({ text: 'exec total\n', wait_for: '42' }), { matched: true });
  assertFields(await send({ signal: 'int', wait_for: 'To exit' }), { matched: true });
});

test('a question is answered when the output goes quiet, and a replay answers it again', async () => {
  const { experiment, first, send } = await started('busybox', { a: '' }, 'test -t 0 && read -p "Name? " name && echo $name >name; cat >rest');
  assertFields(first, { stdout: 'Name? ', status: 'RUNNING' });
  assert.match((await server.refusal('send_job_input', { job_id: first.job_id, signal: 'NONE' })).message, /must be INT/);
  assertFields(await send({ text: 'shop\r\nno end', eof: true }), { exit_code: 0 });
  const replay = await experiment.replay();
  for (const one of [experiment, replay]) assert.equal(await one.output('cat name rest'), 'shop\nno end');
  const { job_id } = await experiment.run('true');
  assert.match((await server.refusal('send_job_input', { job_id, text: 'x' })).message, /has no terminal/);
});
