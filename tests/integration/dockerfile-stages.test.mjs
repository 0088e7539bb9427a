// A Dockerfile's copies from other stages and images.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { PATIENTLY, buildingFrom } from '../support/environments.mjs';
import { Experiment } from '../support/experiment.mjs';
import { mirrorFor } from '../support/mirror.mjs';
import { PACKAGE_PROJECTS } from '../support/package-projects.mjs';
import { makeProject } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';

async function start(t, env) {
  const mirror = await mirrorFor(t, { secure: true, token: 'mirror-token' });
  const server = await serverFor(t, { env: { ...buildingFrom(mirror.host), ...env } });
  mirror.writeHome(server.installation.home);
  const create = async (project_path) =>
    new Experiment(server, await server.call('create_experiment', { project_path, environment: 'Dockerfile' }, PATIENTLY));
  return { mirror, server, create };
}

test('files come from an image and from a stage, which leave nothing behind and count in the key', async (t) => {
  const { mirror, server, create } = await start(t);
  const Dockerfile = `FROM sandbox-test/node22 AS deps
    WORKDIR /app
    COPY package*.json note.txt ./
    RUN npm ci && mkdir -p /out/deep && echo a >/out/a.txt && echo b >/out/deep/b && ln -s deep/b /out/b.txt && ln -s /out /link
    FROM sandbox-test/node22
    COPY --from=sandbox-test/busybox /bin/busybox /opt/tools/
    WORKDIR /app
    COPY --from=deps /app/node_modules node_modules
    COPY --from=deps /app/note.txt /renamed
    COPY --from=0 --chown=nobody /link/*.txt /texts/
    COPY --from=deps /out /etc
    COPY . .\n`;
  const project = makeProject(server, { ...PACKAGE_PROJECTS.npm(mirror).files, Dockerfile, 'note.txt': 'one\n' });
  const show = '/opt/tools/busybox cat /renamed /texts/* && stat -c "%U %F" /texts/b.txt /etc/b.txt && ls -d /etc/passwd .sandbox* 2>&1 | tail -n 1';
  const experiments = [];
  for (const [note, cached] of [['one', false], ['one', true], ['two', false]]) {
    writeFileSync(join(project, 'note.txt'), `${note}\n`);
    const experiment = await create(project);
    assertFields(experiment.created.environment, { status: 'ready', cached });
    assert.equal(await experiment.output(show), `${note}\na\nb\nnobody regular file\nroot symbolic link\n/etc/passwd\n`);
    assert.equal(await experiment.output('find . -name ".sandbox*"'), '');
    assertFields((await experiment.call('run_tests')).test_summary, { outcome: 'passed' });
    experiments.push(experiment);
  }
  assert.equal((await server.call('list_experiments')).result.length, experiments.length);
});

test("a missing file and a stage's failed step are named, and an image off the allowlist is refused", async (t) => {
  const { server, create } = await start(t);
  const from = (Dockerfile) => create(makeProject(server, { Dockerfile }));
  const missing = await from('FROM sandbox-test/debian\nCOPY --from=sandbox-test/empty /uv /bin/\n');
  assertFields(missing.created, { status: 'READY', next: /--from=sandbox-test\/empty.*It has no \/uv/ });

  const failed = await from('FROM sandbox-test/debian AS a\nRUN echo broken; false\nFROM sandbox-test/debian\nCOPY --from=a /x /\n');
  const [job_id] = failed.created.next.match(/job_[0-9a-f]+/);
  assertFields(await server.call('get_job_result', { job_id }), { stdout: 'broken\n' });

  await assert.rejects(from('FROM sandbox-test/debian\nCOPY --from=stranger/tool /x /\n'), /INVALID_IMAGE.*stranger\/tool/s);
});

test("a whole stage can be copied, its user keeps its files, and it needs no slot of its own", async (t) => {
  const { server, create } = await start(t, { SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS: '1' });
  const Dockerfile = `FROM sandbox-test/debian AS whole
    RUN touch /from-whole
    FROM sandbox-test/debian AS own
    USER nobody
    RUN mkdir /var/tmp/out
    FROM sandbox-test/debian
    COPY --from=whole / /
    COPY --from=own /var/tmp /kept\n`;
  const experiment = await create(makeProject(server, { Dockerfile }));
  assert.equal(await experiment.output('stat -c %U /from-whole /kept/out'), 'root\nnobody\n');
});
