// Maven's and Gradle's wrappers, which download the tool itself. Its archive is made from the image's own copy.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { engineRequest, execInContainer, removeContainer, startContainer } from '../support/engine.mjs';
import { PATIENTLY, TOOLCHAINS_IMAGE, buildingFrom } from '../support/environments.mjs';
import { Experiment } from '../support/experiment.mjs';
import { mirrorFor } from '../support/mirror.mjs';
import { PACKAGE_PROJECTS, faultySource } from '../support/package-projects.mjs';
import { makeRepository, withMode, writeTree } from '../support/project.mjs';
import { serverFor } from '../support/server.mjs';

// It keeps Maven where the real one does.
const MVNW = `#!/bin/sh
set -e
home=\${MAVEN_USER_HOME:-$HOME/.m2}/wrapper/dists
if [ ! -d "$home/mvn" ]; then
  mkdir -p "$home"
  curl -fsSL -o "$home/archive" "$(sed -n 's/^distributionUrl=//p' "\${0%/*}/.mvn/wrapper/maven-wrapper.properties")"
  unzip -q "$home/archive" -d "$home"
fi
exec sh "$home/mvn/bin/mvn" "$@"
`;

/** Runs a script in an empty folder of the image, with no network. Resolves to a reader of the files that it made. */
async function madeInImage(t, script) {
  const config = { Image: TOOLCHAINS_IMAGE, Cmd: ['sleep', 'infinity'], WorkingDir: '/made' };
  const id = await startContainer({ ...config, HostConfig: { NetworkMode: 'none' } });
  t.after(() => removeContainer(id));
  const { exitCode, stdout, stderr } = await execInContainer(id, ['sh', '-ec', script]);
  assert.equal(exitCode, 0, stdout + stderr);
  return async (path) => {
    const tar = await engineRequest('GET', `/containers/${id}/archive?path=/made/${path}`);
    return tar.subarray(512, 512 + parseInt(tar.toString('latin1', 124, 136), 8));
  };
}

const packing = (program) => `ln -s "$(dirname "$(realpath "$(command -v ${program})")")/.." ${program}; jar -c0Mf tool.zip ${program}; rm ${program}`;

const WRAPPERS = {
  async maven(t, url) {
    const read = await madeInImage(t, packing('mvn'));
    const files = { mvnw: withMode(0o755, MVNW), '.mvn/wrapper/maven-wrapper.properties': `distributionUrl=${url}\n` };
    return { archive: await read('tool.zip'), files };
  },
  async gradle(t, url) {
    const generate = `gradle --offline --no-daemon wrapper --no-validate-url --gradle-distribution-url ${url}`;
    const read = await madeInImage(t, `${packing('gradle')}; touch settings.gradle; ${generate}`);
    const files = { gradlew: withMode(0o755, await read('gradlew')) };
    for (const kind of ['jar', 'properties']) {
      const path = `gradle/wrapper/gradle-wrapper.${kind}`;
      files[path] = await read(path);
    }
    return { archive: await read('tool.zip'), files };
  },
};

for (const [name, makeWrapper] of Object.entries(WRAPPERS)) {
  test(`${name}'s wrapper downloads its tool once, and then runs the tests with no network`, async (t) => {
    const mirror = await mirrorFor(t, { secure: true, token: 'mirror-token' });
    const server = await serverFor(t, { env: buildingFrom(mirror.host) });
    mirror.writeHome(server.installation.home);
    const place = `distributions/${name}-bin.zip`;
    const { archive, files } = await makeWrapper(t, `${mirror.maven.url}/${place}`);
    mirror.maven.add(place, archive, {});
    const project = PACKAGE_PROJECTS[name](mirror);
    const project_path = makeRepository(server, { ...project.files, ...files });

    for (const [cached, failed] of [[false, 0], [true, 1]]) {
      if (failed) writeTree(project_path, { [project.fault.path]: faultySource(project) });
      const experiment = new Experiment(server, await server.call('create_experiment', { project_path }, PATIENTLY));
      assertFields(experiment.created, { network_mode: 'none', next: null });
      assertFields(experiment.created.environment, { status: 'ready', cached });
      const run = await experiment.call('run_tests', {}, PATIENTLY);
      assertFields({ ...run, ...run.test_summary }, { command: /\.\/(mvnw|gradlew) /, total: project.tests, failed });
      assert.deepEqual(await experiment.changedPaths(), { created: [], modified: [], deleted: [] });
    }
    assert.equal(mirror.requests.filter(({ path }) => path.endsWith(place)).length, 1);
  });
}
