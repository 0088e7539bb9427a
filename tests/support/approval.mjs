// What the tests of approval share.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeProject } from './project.mjs';

export const CAN_ASK = { elicitation: { form: {} } };
export const YES = { action: 'accept', content: { approve: true } };

/**
 * An experiment, and a maker of changes in it. Each is to a file of its own, which `args` alone would apply, so
 * tests can share the sandbox.
 */
export async function changesIn(server) {
  const project = makeProject(server, {});
  const experiment = await server.createExperiment({ project_path: project });
  let count = 0;
  const change = async (path = `file-${++count}.txt`) => {
    await experiment.writeFile(path, 'first\n');
    const onHost = () => {
      try {
        return readFileSync(join(project, path), 'utf8');
      } catch (error) {
        assert.equal(error.code, 'ENOENT');
        return null;
      }
    };
    return { path, hostPath: join(project, path), onHost, args: { experiment_id: experiment.id, paths: [path] } };
  };
  return { project, experiment, change };
}

/** Checks that a call has left the host alone, and says so. */
export function assertNotApplied(result, change, status, advice) {
  assert.equal(result.status, status, JSON.stringify(result));
  assert.match(result.next, /^Nothing was written\./);
  assert.match(result.next, advice);
  assert.ok(result.next.endsWith(`sandbox-mcp apply ${change.args.experiment_id} -- ${change.path}`), result.next);
  assert.equal(change.onHost(), null);
}

export function assertApplied(result, change, content = 'first\n') {
  assert.equal(result.status, 'APPLIED', JSON.stringify(result));
  assert.deepEqual(
    result.files.map(({ path }) => path),
    [change.path],
  );
  assert.equal(change.onHost(), content);
}
