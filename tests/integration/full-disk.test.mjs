import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { copyFileSync, readdirSync, readFileSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { execInContainer } from '../support/engine.mjs';
import { eventually } from '../support/eventually.mjs';
import { gate } from '../support/experiment.mjs';
import { MB } from '../support/memory.mjs';
import { serverOnOwnDisk } from '../support/own-disk.mjs';
import { makeProject } from '../support/project.mjs';
import { NamedSandbox } from '../support/runs.mjs';
import { query } from '../support/state-directory.mjs';

const DISK_BYTES = 16 * MB;

async function withWork(t) {
  const { server, reach, run } = await serverOnOwnDisk(t, DISK_BYTES);
  const experiment = await server.createExperiment({ project_path: makeProject(server, { file: 'old\n' }) });
  const job = await experiment.run('echo precious | tee file');
  const filler = join(reach, 'filler');
  const disk = {
    state: join(reach, 'state'),
    fill: () => assert.throws(() => writeFileSync(filler, Buffer.alloc(DISK_BYTES)), { code: 'ENOSPC' }),
    free: () => rmSync(filler),
    freeBytes: () => statfsSync(reach).bavail * statfsSync(reach).bsize,
    run,
  };
  return { server, experiment, job, disk };
}

function assertBlamesTheDisk(error) {
  assertCode(error, 'STORAGE_ERROR');
  assert.match(error.text, /full|no space/i);
  assert.match(error.text, /free space/i);
}

function assertSound({ installation }, disk) {
  const stateDir = installation.folder();
  for (const name of ['sandbox.db', 'sandbox.db-wal']) copyFileSync(join(disk.state, name), join(stateDir, name));
  assert.deepEqual(query({ stateDir }, 'PRAGMA integrity_check'), [{ integrity_check: 'ok' }]);
  assert.deepEqual(query({ stateDir }, 'PRAGMA foreign_key_check'), []);
  assert.deepEqual(readdirSync(join(disk.state, 'drafts')), []);
}

test('on a full disk changes are refused with the cause, reads go on, and all works once there is room', async (t) => {
  const { server, experiment, job, disk } = await withWork(t);
  disk.fill();

  assertBlamesTheDisk(await server.refusal('create_experiment'));
  assertBlamesTheDisk(await experiment.refusal('execute_experiment', { command: 'touch ran' }));
  assertBlamesTheDisk(await experiment.refusal('collect_artifacts', { patterns: ['file'] }));
  assertBlamesTheDisk(await experiment.refusal('destroy_experiment'));
  assert.equal(await experiment.readFile('file'), 'precious\n');
  assertFields(await server.call('get_job_result', { job_id: job.job_id }), job);
  assert.equal((await server.installation.containers()).length, 1);

  disk.free();

  assert.deepEqual(await experiment.files(), ['file']);
  const { artifacts } = await experiment.call('collect_artifacts', { patterns: ['file'] });
  assert.equal(readFileSync(join(disk.state, artifacts[0].host_path.split('/state/')[1]), 'utf8'), 'precious\n');
  await experiment.call('destroy_experiment');
  assert.match(await experiment.resource('patch'), /^-old\n\+precious$/m);
  await server.createExperiment();
  assertSound(server, disk);
});

test('a write that is refused for a full disk has not happened, or says that it has', async (t) => {
  const { experiment, disk } = await withWork(t);
  disk.fill();
  const error = await experiment.refusal('write_sandbox_file', { path: 'file', content: 'replaced\n' });
  assertBlamesTheDisk(error);
  assert.equal(await experiment.readFile('file'), /was written/.test(error.text) ? 'replaced\n' : 'precious\n');
});

test('a job that ends on a full disk is settled once there is room, and no dead server is blamed', async (t) => {
  const { server, experiment, disk } = await withWork(t);
  const job_id = await experiment.start(`${gate()}; echo done | tee late`);
  await server.untilJob(job_id, 'RUNNING');
  await experiment.containerId();
  disk.fill();
  await experiment.open();
  // Whether this is the result or a refusal, the job has ended by then.
  await Promise.allSettled([server.call('get_job_result', { job_id })]);

  disk.free();

  const job = await server.call('get_job_result', { job_id });
  assertFields(job, job.status === 'COMPLETED' ? { stdout: 'done\n' } : { status: 'FAILED', error: /disk|stor/i });
  assert.equal(await experiment.output('cat late'), 'done\n');
  assert.equal(await experiment.status(), 'READY');
  assertSound(server, disk);
});

test('a project larger than the disk is refused, and leaves the room that it found', async (t) => {
  const { server, experiment, disk } = await withWork(t);
  const tree = Array.from({ length: 400 }, (_, number) => [`file-${number}`, `${number}`.padEnd(DISK_BYTES / 256)]);
  const project_path = makeProject(server, Object.fromEntries(tree));

  assertBlamesTheDisk(await server.refusal('create_experiment', { project_path }));

  await eventually('its container is gone', async () => (await server.installation.containers()).length === 1);
  await experiment.call('destroy_experiment');
  assert.match(await experiment.resource('patch'), /^\+precious$/m);
  await server.createExperiment({ project_path: makeProject(server, Object.fromEntries(tree.slice(-10))) });
  assertSound(server, disk);
});

test('changes larger than the disk keep their sandbox, until the large file is deleted', async (t) => {
  const { server, experiment, disk } = await withWork(t);
  await experiment.output(`head -c ${2 * DISK_BYTES} /dev/urandom >large`);
  assertBlamesTheDisk(await experiment.refusal('destroy_experiment'));
  assertBlamesTheDisk(await experiment.refusal('collect_artifacts', { patterns: ['large'] }));
  await experiment.output('rm large');
  await experiment.call('destroy_experiment');
  assert.match(await experiment.resource('patch'), /^\+precious$/m);
  assertSound(server, disk);
});

test('prune frees the room of contents and of logs on a full disk', async (t) => {
  const { server, experiment, disk } = await withWork(t);
  const old = await server.createExperiment();
  await old.output(`head -c ${3 * MB} /dev/urandom >large`);
  for (let count = 0; count < 4; count++) await old.run('yes | head -c 1000000');
  await old.call('destroy_experiment');
  disk.fill();

  const { status, stdout, stderr } = disk.run(['prune', '--older-than', '0', '--yes', '--json']);

  assert.equal(status, 0, stderr);
  assertFields(JSON.parse(stdout), { status: 'PRUNED', forgotten: [old.id] });
  assert.ok(disk.freeBytes() > 6 * MB, `${disk.freeBytes()}`);
  assert.equal(await experiment.output('cat file'), 'precious\n');
  assertSound(server, disk);
});

test("prune works on a full disk with no patch to remove, and no room left in the database's log", async (t) => {
  const { server, disk } = await withWork(t);
  // Little has been written, so the log has not been reused yet, and any commit would lengthen it.
  const old = await server.createExperiment({ project_path: makeProject(server, { large: randomBytes(3 * MB) }) });
  await old.call('destroy_experiment');
  disk.fill();

  const { status, stderr } = disk.run(['prune', '--older-than', '0', '--yes']);

  assert.equal(status, 0, stderr);
  assert.ok(disk.freeBytes() > 2 * MB, `${disk.freeBytes()}`);
  assertSound(server, disk);
});

test('a run waits out a full disk, and loses neither a result nor an event', async (t) => {
  const { server, disk } = await withWork(t);
  const box = new NamedSandbox(server);
  const run = await box.submit(['echo one; until [ -e /tmp/go ]; do sleep 0.02; done; echo two', 'echo three']);
  const { sandbox_container_id, commands } = await box.until(run, 'has begun', (it) => it.commands[0].stdout);
  disk.fill();
  assertBlamesTheDisk(
    await server.refusal('run_sandbox', { identifier: box.identifier, commands: [{ shell: 'touch ran' }] }),
  );
  await execInContainer(sandbox_container_id, ['touch', '/tmp/go']);
  assertBlamesTheDisk(await server.refusal('get_job_result', { job_id: commands[0].job_id }));

  disk.free();
  const ended = await box.untilEnded(run);
  assert.deepEqual(
    [ended.state, ...ended.commands.map(({ stdout }) => stdout)],
    ['completed', 'one\ntwo\n', 'three\n'],
  );
  assert.equal(await box.output('ls'), '');
});
