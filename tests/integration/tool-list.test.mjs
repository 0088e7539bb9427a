import assert from 'node:assert/strict';
import { test } from 'node:test';
import { rawServerFor } from '../support/raw-server.mjs';
import { LEGACY } from '../support/server.mjs';
import { sharedServer } from '../support/shared-server.mjs';

// Clients cut longer texts off.
const MAX_TEXT_BYTES = 2048;

// A star marks what is required.
const ARGUMENTS = {
  create_experiment:
    'project_path base_image network_mode cpu_limit memory_limit timeout environment_allowlist ' +
    'setup_commands mount_strategy objective allowed_hosts from_snapshot',
  execute_experiment: 'experiment_id* command argv timeout workdir background',
  run_tests: 'experiment_id* command timeout',
  read_sandbox_file: 'experiment_id* path*',
  write_sandbox_file: 'experiment_id* path* content*',
  edit_sandbox_file: 'experiment_id* path* old_text* new_text* replace_all',
  sync_project: 'experiment_id* dry_run',
  apply_changes: 'experiment_id* paths dry_run',
  set_network: 'experiment_id* network_mode allowed_hosts',
  snapshot_experiment: 'experiment_id* name',
  fork_experiment: 'experiment_id* objectives*',
  replay_experiment: 'experiment_id* base_image environment_allowlist',
  inspect_changes: 'experiment_id* include_diff max_files_with_diff',
  collect_artifacts: 'experiment_id* patterns*',
  get_experiment: 'experiment_id*',
  list_experiments: 'status limit',
  get_job_status: 'job_id*',
  get_job_result: 'job_id*',
  send_job_input: 'job_id* text eof signal wait_for wait_seconds',
  cancel_job: 'job_id*',
  destroy_experiment: 'experiment_id*',
  compare_experiments: 'experiment_ids* labels',
  check_sandbox_runtime: '',
  run_sandbox: 'identifier* commands* options',
  delete_sandbox: 'identifier*',
  restart_sandbox: 'identifier* options',
};

const { tools, client } = await sharedServer();

function* schemasIn(schema) {
  yield schema;
  const children = [
    ...Object.values(schema.properties ?? {}),
    ...(schema.anyOf ?? []),
    schema.items,
    schema.additionalProperties,
  ];
  for (const child of children) if (typeof child === 'object') yield* schemasIn(child);
}

const namesWhere = (predicate) =>
  tools
    .filter(predicate)
    .map(({ name }) => name)
    .sort();

test('what a model reads of all the tools is under 24 KB', () => {
  const shown = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  const bytes = Buffer.byteLength(JSON.stringify(shown));
  assert.ok(bytes < 24_000, `${bytes} bytes`);
});

test('there are the 26 tools, and none is named after Docker', () => {
  assert.deepEqual(
    namesWhere(({ name }) => name.startsWith('docker_')),
    [],
  );
  assert.deepEqual(
    namesWhere(() => true),
    Object.keys(ARGUMENTS).sort(),
  );
});

test('each tool takes its arguments, describes them, and requires only those it must', () => {
  for (const {
    name,
    inputSchema: { properties = {}, required = [] },
  } of tools) {
    const expected = ARGUMENTS[name].split(' ').filter(Boolean);
    for (const argument of expected)
      assert.ok(properties[argument.replace('*', '')]?.description, `${name}.${argument}`);
    assert.deepEqual(required.map((key) => `${key}*`).sort(), expected.filter((key) => key.endsWith('*')).sort(), name);
  }
});

test('annotations tell the tools that only look from the one that destroys', () => {
  assert.deepEqual(
    namesWhere(({ annotations }) => typeof annotations?.readOnlyHint !== 'boolean'),
    [],
  );
  assert.deepEqual(
    namesWhere(({ annotations }) => annotations.readOnlyHint),
    [
      'check_sandbox_runtime',
      'compare_experiments',
      'get_experiment',
      'get_job_result',
      'get_job_status',
      'inspect_changes',
      'list_experiments',
      'read_sandbox_file',
    ],
  );
  const destructive = namesWhere(
    ({ annotations }) => !annotations.readOnlyHint && annotations.destructiveHint !== false,
  );
  assert.ok(destructive.includes('destroy_experiment'));
  assert.ok(destructive.includes('apply_changes'));
  assert.ok(!destructive.includes('create_experiment'));
});

test('schemas keep to what every client accepts', () => {
  assert.doesNotMatch(JSON.stringify(tools), /"\$(ref|defs)"/);
  for (const { name, inputSchema, outputSchema } of tools) {
    // Its result may be an image, which comes without structured content.
    const schemas = name === 'read_sandbox_file' ? [inputSchema] : [inputSchema, outputSchema];
    assert.ok(Object.keys(schemas.at(-1).properties).length > 0, name);
    for (const root of schemas) {
      assert.equal(root.type, 'object', name);
      assert.equal(root.oneOf ?? root.anyOf ?? root.allOf, undefined, name);
      const arrays = [...schemasIn(root)].filter(({ type }) => [type].flat().includes('array'));
      assert.deepEqual(
        arrays.filter(({ items }) => !items),
        [],
        name,
      );
    }
  }
});

test('descriptions and instructions are short enough to be shown whole', () => {
  for (const text of [client.getInstructions(), ...tools.map(({ description }) => description)]) {
    assert.ok(text.length > 0 && Buffer.byteLength(text) < MAX_TEXT_BYTES, text);
  }
});

test('the instructions give the workflow', () => {
  assert.match(client.getInstructions(), /create_experiment.*run_tests.*inspect_changes.*destroy_experiment/s);
});

test('the list is the same, in the same order, for another process and era', async (t) => {
  const [modern, legacy] = await Promise.all([rawServerFor(t), rawServerFor(t, { revision: LEGACY })]);
  assert.deepEqual((await legacy.result('tools/list')).tools, (await modern.result('tools/list')).tools);
});
