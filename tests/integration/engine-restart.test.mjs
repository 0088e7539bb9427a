import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields, assertWarns } from '../support/assertions.mjs';
import { useOwnEngine } from '../support/own-engine.mjs';
import { makeProject } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';

const engine = await useOwnEngine();

for (const [how, signal] of [
  ['is restarted', 'TERM'],
  ['crashes and comes back', 'KILL'],
]) {
  test(`when the engine ${how} in mid-job, the job fails with the cause and no work is lost`, async (t) => {
    const server = await serverFor(t);
    const [busy, idle, untouched] = await Promise.all([
      server.createExperiment({
        project_path: makeProject(server, { file: 'old\n' }),
        environment_allowlist: ['COLOUR=blue'],
      }),
      server.createExperiment({ network_mode: 'restricted' }),
      server.createExperiment(),
    ]);
    await untouched.writeFile('work', 'precious\n');
    const waiting = busy.run('echo new >>file; echo begun; sleep 600');
    await busy.untilProcesses('sleep 600', 1);

    const [job] = await Promise.all([waiting, engine.restart(signal)]);

    assertFields(job, { status: 'FAILED', exit_code: null, stdout: 'begun\n', error: /engine|docker|stopped/i });
    const next = await busy.run('cat file; echo $COLOUR');
    assertFields(next, { exit_code: 0, stdout: 'old\nnew\nblue\n' });
    assertWarns(next, /started again/);
    assert.equal(await busy.countProcesses('sleep 600'), 0);
    assert.match(await idle.output('ip route'), /^default via/);

    for (const experiment of [busy, idle, untouched]) await experiment.call('destroy_experiment');
    assert.match(await busy.resource('patch'), /^ old\n\+new$/m);
    assert.match(await untouched.resource('patch'), /^\+precious$/m);
    assert.deepEqual([await server.installation.containers(), await server.installation.networks()], [[], []]);
    assert.equal(await (await server.createExperiment()).output('echo fresh'), 'fresh\n');
  });
}
