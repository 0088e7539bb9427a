// Tab is pressed in the real shells.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { outputOf } from '../support/command-line.mjs';
import { binary } from '../support/paths.mjs';
import { writeTree } from '../support/project.mjs';
import { terminalFor } from '../support/pty.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();
const { installation } = server;
const gone = await server.createExperiment();
await gone.call('destroy_experiment');
const live = await server.createExperiment();
const { snapshot_id } = await live.call('snapshot_experiment');
const home = writeTree(installation.home, {
  'my settings.env': '',
  'shop/file': '',
  'shopping.txt': '',
  'bash/sandbox-mcp': outputOf(installation, ['--generate', 'bash']),
  'zsh/_sandbox-mcp': outputOf(installation, ['--generate', 'zsh']),
});

const ZSH_START = 'autoload -U compinit; compinit -u -D';
const SHELLS = [
  ['bash', ['--norc'], 'source ~/bash/sandbox-mcp'],
  ['zsh', ['-f'], `fpath=(~/zsh $fpath); ${ZSH_START}`],
  ['zsh', ['-f'], `${ZSH_START}; source <(sandbox-mcp --generate zsh)`],
];

for (const [shell, args, setUp] of SHELLS) {
  test(`${shell} completes commands, flags, choices, files and ids after: ${setUp}`, async (t) => {
    const env = { PATH: `${dirname(binary)}:${process.env.PATH}` };
    const terminal = terminalFor(t, installation, args, {
      program: execFileSync('which', [shell], { encoding: 'utf8' }).trim(),
      env,
      columns: 200,
    });
    terminal.type(`bindkey -e; show() { shift; echo "<$*>"; }; ${setUp}; echo set' 'up\n`);
    await terminal.until('set up');
    for (const [typed, completed] of [
      ['doc', 'doctor'],
      ['--transp', '--transport'],
      ['--transport h', '--transport http'],
      ['--tools=r', '--tools=runs'],
      ['--log-level debug pru', '--log-level debug prune'],
      ['prune --old', 'prune --older-than'],
      ['ls --transp', 'ls --transp'],
      ['ls --log-format c', 'ls --log-format console'],
      ['--env-file my', '--env-file my settings.env'],
      ['run --network a', 'run --network allowlist'],
      ['run --keep sho', 'run --keep shop'],
      ['run --image node:22 sho', 'run --image node:22 shop'],
      ['run --image=node:22 sho', 'run --image=node:22 shop'],
      ['shell -u root e', `shell -u root ${live.id}`],
      [`diff ${gone.id.slice(0, -2)}`, `diff ${gone.id}`],
      [`diff ${gone.id.slice(4, -2)}`, `diff ${gone.id}`],
      [`rm ${live.id} s`, `rm ${live.id} ${snapshot_id}`],
    ]) {
      // Ctrl-A goes to the start of the line, so that it is shown and not run.
      terminal.type(`sandbox-mcp ${typed}\t\x01show \n`);
      const [, shown] = await terminal.until(/<([^$\n]*)>\n/);
      assert.equal(shown.replace(/[=/]$/, ''), completed);
    }
  });
}

test("bash's script passes ShellCheck", () => {
  assert.equal(execFileSync('shellcheck', [join(home, 'bash/sandbox-mcp')], { encoding: 'utf8' }), '');
});
