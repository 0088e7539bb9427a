// Approval as the official client meets it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { CAN_ASK, YES, assertApplied, assertNotApplied, changesIn } from '../support/approval.mjs';
import { assertCode, assertFields } from '../support/assertions.mjs';
import { makeProject } from '../support/project.mjs';
import { LEGACY, MODERN, startServer } from '../support/server.mjs';

// With `applyDefaults`, the client fills in what the person left out.
const capabilities = { elicitation: { form: { applyDefaults: true } } };
const first = await startServer({ capabilities });
after(() => first.close());
const { experiment, change } = await changesIn(first);

/** Resolves to the result, with the questions that were asked. `answer` gets their count. */
async function apply(server, args, answer) {
  const questions = [];
  server.onQuestion = (question) => answer(questions.push(question));
  return { ...(await server.call('apply_changes', args)), questions };
}

const pairs = [MODERN, LEGACY].flatMap((revision) => ['stdio', 'http'].map((transport) => ({ revision, transport })));
const servers = await Promise.all(pairs.map((pair) => first.startAnother({ ...pair, capabilities })));

for (const server of servers) {
  describe(`${server.revision} over ${server.launch.transport}`, () => {
    test('a yes applies, and what is applied is not asked about again', async () => {
      const file = await change();
      const result = await apply(server, file.args, () => (assert.equal(file.onHost(), null), YES));
      assertApplied(result, file);
      assert.match(result.next, new RegExp(`sandbox-mcp undo ${experiment.id}$`));
      assert.equal(result.questions.length, 1);
      assert.deepEqual(result.questions[0].requestedSchema, {
        type: 'object',
        properties: { approve: { type: 'boolean', title: 'Apply these changes', default: false } },
        required: ['approve'],
      });
      assertFields(await apply(server, file.args, () => YES), { status: 'APPLIED', files: [], questions: [] });
    });

    test('all but an accept with the box ticked declines', async () => {
      const file = await change();
      for (const answer of [
        { action: 'decline' },
        { action: 'cancel' },
        { ...YES, action: 'decline' },
        { action: 'accept' },
        { action: 'accept', content: {} },
        { action: 'accept', content: { approve: false } },
        { action: 'accept', content: { approve: 'true' } },
        { action: 'accept', content: { approve: 1 } },
      ]) {
        const result = await apply(server, file.args, () => answer);
        assertNotApplied(result, file, 'DECLINED', /Do not call apply_changes again unless/);
        assert.equal(result.questions.length, 1);
      }
    });

    test('if the sandbox changes under the question, the person is asked about what is there now', async () => {
      const file = await change();
      const result = await apply(server, file.args, async (count) => {
        assert.equal(file.onHost(), null);
        if (count === 1) await experiment.writeFile(file.path, 'one\ntwo\n');
        return YES;
      });
      assertApplied(result, file, 'one\ntwo\n');
      assert.equal(result.questions.length, 2);
      assert.match(result.questions[1].message, /^Nothing was written: .* changed.*` \+2 -0/s);
    });

    test('a sandbox that keeps changing gets three questions, and nothing applied', async () => {
      const file = await change();
      const result = await apply(server, file.args, async (count) => {
        await experiment.writeFile(file.path, `${count}\n`);
        return YES;
      });
      assertNotApplied(result, file, 'NEEDS_APPROVAL', /changed each time/);
      assert.equal(result.questions.length, 3);
    });

    test('what the person writes under the question is kept', async () => {
      const file = await change();
      const result = await apply(server, file.args, () => (writeFileSync(file.hostPath, 'mine\n'), YES));
      assertFields(result, { status: 'CONFLICT', next: /^Nothing was written/ });
      assert.deepEqual([result.conflicts.map(({ path }) => path), file.onHost()], [[file.path], 'mine\n']);
    });
  });
}

test('a dry run asks nobody, and no argument approves', async () => {
  const file = await change();
  const result = await apply(first, { ...file.args, dry_run: true }, () => YES);
  assertFields(result, { status: 'DRY_RUN', questions: [], digest: undefined, truncated: false });
  assertFields(result.files[0], { path: file.path, change_type: 'created', insertions: 1 });
  for (const name of ['approved', 'approve', 'yes', 'requestState', 'inputResponses']) {
    assertCode(await first.refusal('apply_changes', { ...file.args, [name]: true }), 'INVALID_ARGUMENT');
  }
  assert.equal(file.onHost(), null);
});

test('a client that fails to show the question gets the command', async () => {
  const file = await change();
  for (const server of servers.filter(({ revision }) => revision === LEGACY)) {
    const result = await apply(server, file.args, () => Promise.reject(new Error('no window')));
    assertNotApplied(result, file, 'NEEDS_APPROVAL', /cannot ask/);
  }
});

test('a shell reads the command as the same experiment, globs and state directory', async () => {
  const file = await change("it's $(here).txt");
  const paths = [file.path, '*.none', '--yes', '~'];
  const unable = await first.startAnother();
  const { next } = await unable.call('apply_changes', { ...file.args, paths });
  const command = next.split('in a terminal with: ')[1].replace(' sandbox-mcp ', ' show ');
  const script = `show() { printf '%s\\n' "$SANDBOX_MCP_STATE_DIR" "$@"; }; ${command}`;
  assert.deepEqual(execFileSync('sh', ['-c', script], { encoding: 'utf8' }).trimEnd().split('\n'), [
    first.installation.stateDir,
    'apply',
    experiment.id,
    '--',
    ...paths,
  ]);
});

test('the commands name no state directory where it is the default', async () => {
  const usual = await first.startAnother({
    capabilities: CAN_ASK,
    env: { SANDBOX_MCP_STATE_DIR: undefined, SANDBOX_MCP_INSTANCE_ID: undefined },
  });
  const own = await usual.createExperiment({ project_path: makeProject(usual, {}) });
  try {
    await own.writeFile('a', 'a\n');
    const { next, questions } = await apply(usual, { experiment_id: own.id }, () => ({ action: 'decline' }));
    assert.ok(next.endsWith(`with: sandbox-mcp apply ${own.id}`), next);
    assert.ok(questions[0].message.includes(`run \`sandbox-mcp apply ${own.id} --dry-run --patch\``));
  } finally {
    await own.call('destroy_experiment');
  }
});

describe('the question', () => {
  async function questionAfter(command, tree = {}, editHost = () => {}) {
    const project = makeProject(first, tree);
    const own = await first.createExperiment({ project_path: project });
    await own.output(command);
    editHost(project);
    const result = await apply(first, { experiment_id: own.id }, () => ({ action: 'decline' }));
    return { ...result, project, id: own.id, message: result.questions[0].message };
  }

  test('shows the project, the totals, what needs care, and the files', async () => {
    const { message, project, id } = await questionAfter(
      `sed -i s/one/ONE/ both.txt; rm old.txt; chmod +x run.sh; printf '\\0' >blob; ln -s ../.. up; ln -s run.sh in`,
      { 'both.txt': 'one\n2\n3\n4\nfive\n', 'old.txt': '1\n2\n', 'run.sh': 'true\n' },
      (root) => writeFileSync(join(root, 'both.txt'), 'one\n2\n3\n4\nFIVE\n'),
    );
    assert.deepEqual(message.split('\n'), [
      `Apply the changes of ${id} to \`${project}\`?`,
      '',
      '6 files: 2 modified, 3 created, 1 deleted. Lines: +3 -3.',
      '',
      'Links that point out of the project (1):',
      '- `up` to `../..`',
      '',
      'New executables (1):',
      '- `run.sh`',
      '',
      'Files (6):',
      '- modified `both.txt` +1 -1, merged with your edits',
      '- deleted `old.txt` +0 -2',
      '- modified `run.sh` +0 -0',
      '- created `blob`, binary',
      '- created link `in` to `run.sh`',
      '- created link `up` to `../..`',
      '',
      `To read it all, run \`SANDBOX_MCP_STATE_DIR=${first.installation.stateDir} sandbox-mcp apply ${id} --dry-run --patch\`. ` +
        'To apply it, tick "Apply these changes" and accept.',
    ]);
    assert.equal(readFileSync(join(project, 'both.txt'), 'utf8'), 'one\n2\n3\n4\nFIVE\n');
    assert.equal(existsSync(join(project, 'blob')), false);
  });

  test('keeps names as text', async () => {
    const shown = new Map([
      ['a\n\nFiles (0):', 'a\\n\\nFiles (0):'],
      ['b\x1b[2J\r', 'b\\x1b[2J\\r'],
      ['c\u202etxt.sh', 'c\\u202etxt.sh'],
      ['d` [read me](x) `', 'd\\x60 [read me](x) \\x60'],
      ['e<!-- hidden', 'e\\x3c!-- hidden'],
      [`f${' \u00a0'.repeat(40)}- created g`, 'f␣␣- created g'],
    ]);
    const touch = [...shown.keys()].map((name) => `touch '${name}'`).join('; ');
    const { message } = await questionAfter(`${touch}; ln -s '/\n\`${'x'.repeat(1000)}/end' link`);
    const lines = message.split('\n');
    for (const name of shown.values()) assert.ok(lines.includes(`- created \`${name}\` +0 -0`), message);
    assert.match(message, /^- `link` to `\/\\n\\x60x{100,120}…x{100,120}\/end`$/m);
    assert.doesNotMatch(lines.join(''), /[\p{C}<]/u);
  });

  test('is cut, as the result is, without losing a link, an executable or the totals', async () => {
    const result = await questionAfter(
      'for n in $(seq 500); do echo >a$n; done; for n in $(seq 40); do : >y$n; done; chmod +x y*; ln -s /etc z',
    );
    assert.match(result.message, /^541 files: 0 modified, 541 created, 0 deleted/m);
    assert.match(
      result.message,
      /out of the project \(1\):\n- `z` to `\/etc`\n\nNew executables \(40\):\n(- `y\d+`\n){40}\n/,
    );
    const [, listed, more] = /Files \(541\):\n(.*)- and (\d+) more/s.exec(result.message);
    assert.equal(listed.split('\n').length - 1 + Number(more), 541);

    assertFields(result, {
      truncated: true,
      note: `files lists ${result.files.length} of 541. totals counts every file.`,
    });
    assert.equal(result.totals.files_changed, 541);
    assert.equal(result.files.filter((file) => file.new_executable || file.leaves_project).length, 41);
    assert.ok(JSON.stringify(result.files).length < 20_000);
  });

  test('counts the executables that do not fit, and they push no link out', async () => {
    const { message } = await questionAfter(
      'for n in $(seq 300); do : >$(printf %050d $n); done; chmod +x *; ln -s / z',
    );
    const [, listed, more] = /New executables \(300\):\n(.*?)- and (\d+) more/s.exec(message);
    assert.equal(listed.split('\n').length - 1 + Number(more), 300);
    assert.match(message, /^- `z` to `\/`$/m);
    assert.ok(message.length < 10_000);
  });
});
