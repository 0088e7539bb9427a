// Examples to start from, by tool. They need only a shell, and change nothing outside a sandbox.

export const PRESETS = {
  run_sandbox: {
    Hello: {
      identifier: 'demo',
      commands: [{ shell: 'echo "Hello from $(id -u) in $PWD"; uname -sm' }],
      options: { await_completion: true },
    },
    'Live output': {
      identifier: 'demo',
      commands: [{ shell: 'for step in 1 2 3 4 5; do\n  echo "step $step of 5"; sleep 1\ndone' }],
      options: { await_completion: false },
    },
    Artifacts: {
      identifier: 'demo',
      commands: [{ shell: 'cd /artifacts; date > date.txt; ls -l / > root.txt' }, { argv: ['ls', '/artifacts'] }],
    },
    'A failure': {
      identifier: 'demo',
      commands: [{ shell: 'echo "Something broke" >&2; exit 3' }, { shell: 'echo "This runs all the same"' }],
      options: { continue_on_error: true },
    },
    'As root': { identifier: 'demo', commands: [{ argv: ['id'] }], options: { as_user: 'root' } },
  },
  create_experiment: {
    Scratch: { objective: 'Try things out' },
    'With a file': { objective: 'Look at a diff', setup_commands: ["printf 'one\\ntwo\\n' > notes.txt"] },
    'From a project': { project_path: '~/my-project', base_image: 'node:22-slim', objective: 'Run the tests' },
  },
  execute_experiment: {
    'Look around': { command: 'id; ls -la' },
    'Change a file': { command: 'date >> notes.txt' },
    'In the background': { command: 'sleep 30', background: true },
  },
  write_sandbox_file: { Note: { path: 'notes.txt', content: 'Hello\n' } },
  edit_sandbox_file: { Note: { path: 'notes.txt', old_text: 'Hello', new_text: 'Goodbye' } },
  read_sandbox_file: { 'List the workspace': { path: '.' } },
  inspect_changes: { 'With diffs': { include_diff: true } },
  collect_artifacts: { 'Text files': { patterns: ['**/*.txt'] } },
};
