// What a recorded server is made to do: a little of all that is stored.
import assert from 'node:assert/strict';
import { jsonOf } from '../support/command-line.mjs';
import { Experiment } from '../support/experiment.mjs';
import { commit } from '../support/histories.mjs';
import { git, link, writeTree } from '../support/project.mjs';
import { NamedSandbox } from '../support/runs.mjs';
import { query } from '../support/state-directory.mjs';
import { dumpFiles, projectOf } from './state.mjs';

const create = async (server, args) => new Experiment(server, await server.call('create_experiment', args));

async function workOnShop(server) {
  const { installation } = server;
  const project_path = writeTree(projectOf(installation), {
    '.gitignore': 'out\n',
    'cart.txt': 'one\ntwo\nthree\n',
    'old.txt': 'goes\n',
    'logo.bin': '\0\x01',
    alias: link('cart.txt'),
  });
  const first = await create(server, {
    project_path,
    objective: 'Mend the café',
    setup_commands: ['mkdir out'],
    environment_allowlist: ['MODE=test'],
  });
  await first.writeFile('new/file.txt', 'written\n');
  await first.writeFile('out/ignored.txt', 'in no patch\n');
  await first.call('edit_sandbox_file', { path: 'cart.txt', old_text: 'two', new_text: '2' });
  await first.run("rm old.txt; printf '\\0\\377' >logo.bin; chmod +x new/file.txt; echo out; echo err >&2; exit 3");
  await first.call('run_tests', {
    command: "echo 'FAILED t.py::test_it - wrong'; echo '1 failed, 2 passed in 0.1s'; exit 1",
  });
  writeTree(project_path, { 'later.txt': 'from the host\n' });
  await first.call('sync_project');
  await first.call('collect_artifacts', { patterns: ['cart.txt'] });
  await first.call('snapshot_experiment', { name: 'deps' });
  const [fork] = await first.fork('Another way');
  await fork.run('echo more >>cart.txt');
  const { job_id } = await fork.run('printf "Name? "; read name; echo $name >name.txt', { interactive: true });
  await server.call('send_job_input', { job_id, text: 'shop\n', wait_for: 'never' });
  const replay = await fork.replay();
  const untouched = dumpFiles(project_path);
  jsonOf(installation, ['apply', first.id, '--yes']);
  await first.call('snapshot_experiment', { name: 'applied' });
  for (const experiment of [first, fork, replay]) await experiment.call('destroy_experiment');

  // This one outlives its container.
  const lost = await create(server, { project_path, allowed_hosts: ['allowed.invalid'], user: '1000' });
  await lost.run('echo unsaved >notes.txt; wget http://refused.invalid/');
  await lost.changedPaths();
  const box = new NamedSandbox(server, 'demo');
  const { run_id } = await box.run(['echo kept | tee /artifacts/file.txt', 'exit 2']);
  await box.delete();
  return { first, fork, lost, experiments: [first, fork, replay], run_id, untouched };
}

/** A repository with an environment and a service, whose commits go to a branch. */
async function workOnLedger(server) {
  const project_path = writeTree(projectOf(server.installation, 'ledger'), {
    '.sandbox-mcp.json': JSON.stringify({
      image: 'sandbox-test/python',
      setup_commands: ['echo built >$HOME/note'],
      services: [{ name: 'web', image: 'sandbox-test/busybox', command: 'httpd -f -p 80 -h /etc' }],
    }),
  });
  git(project_path, ['init', '--initial-branch=main', '--template=']);
  // Or the log of the branch would name this machine.
  git(project_path, ['config', 'user.name', 'Test']);
  git(project_path, ['config', 'user.email', 'test@example.invalid']);
  commit(project_path, 'Start', { 'sums.txt': '1\n' });
  const branched = await create(server, { project_path, environment: 'auto' });
  await branched.output('echo 2 >>sums.txt && git commit -am Two && cp $HOME/note .');
  jsonOf(server.installation, ['apply', branched.id, '--branch', 'fix', '--yes']);
  await branched.call('destroy_experiment');
  return branched;
}

/** Enough files for a pack, and for a baseline that is stored as a difference. */
async function workOnLibrary(server) {
  const books = Object.fromEntries(Array.from({ length: 1000 }, (_, index) => [index, `${index % 100}\n`]));
  const project_path = writeTree(projectOf(server.installation, 'library'), books);
  const earlier = await create(server, { project_path });
  writeTree(project_path, { 0: 'revised\n' });
  const later = await create(server, { project_path });
  await later.output('cat * | sha256sum >digest; rm ?');
  for (const experiment of [earlier, later]) await experiment.call('destroy_experiment');
  assert.notDeepEqual(query(server.installation, 'SELECT 1 FROM trees WHERE base'), []);
  assert.ok(Object.keys(dumpFiles(server.installation.stateDir)).some((path) => path.startsWith('packs/')));
  return later;
}

export async function work(server) {
  const { installation } = server;
  const branched = await workOnLedger(server);
  const large = await workOnLibrary(server);
  const shop = await workOnShop(server);
  for (const { Id } of await installation.containers()) await installation.removeContainer(Id);
  return { ...shop, branched, large, experiments: [...shop.experiments, branched, large] };
}
