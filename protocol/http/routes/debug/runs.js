// The runs, each with its live output and its artifacts.
import { browse, listEntry } from './browser.js';
import { element } from './dom.js';
import { getJson, readResource, underEndpoint } from './server.js';
import { liveTerminal } from './terminal.js';
import { artifactList, badge, card, counted, empty, facts, fillWith, formatTime, heading } from './widgets.js';
import { idLink, problem, timeBetween } from './widgets.js';

function runSummary(run) {
  const skipped = run.commands.filter(({ status }) => status === 'queued').length;
  return [
    heading(run.identifier, badge(run.state)),
    facts({
      Run: element('code', run.run_id),
      Sandbox: run.sandbox_name && element('code', run.sandbox_name),
      Experiment: run.experiment_id && idLink('experiments', run.experiment_id),
      Submitted: formatTime(run.created_at),
      Took: timeBetween(run.started_at, run.ended_at),
      Skipped: run.state === 'failed' && skipped > 0 && counted(skipped, 'command'),
    }),
  ];
}

function runArtifacts({ identifier, run_id, artifacts, artifacts_error }) {
  const urlOf = (path) => `/artifacts/${identifier}/${run_id}/${path.split('/').map(encodeURIComponent).join('/')}`;
  const files = (artifacts ?? []).map((file) => ({ ...file, url: urlOf(file.path) }));
  if (files.length === 0 && !artifacts_error) return null;
  return card(element('h2', 'Artifacts'), artifacts_error && problem(artifacts_error), artifactList(files));
}

function runPage(id, signal) {
  const summary = element('div.stack');
  const files = element('div.stack');
  let loading = Promise.resolve();
  // One after another, so that an older answer never covers a newer one.
  const refresh = () => (loading = loading.then(() => fillWith(summary, async () => {
    const run = await getJson(underEndpoint(`runs/${encodeURIComponent(id)}`));
    fillWith(files, () => runArtifacts(run));
    return runSummary(run);
  })));
  refresh();
  return [summary, liveTerminal(id, signal, (name) => name.startsWith('command_') || refresh()), files];
}

export const runsView = (signal) => browse({
  view: 'runs',
  signal,
  load: async () => (await readResource('sandbox://runs')).runs.map((run) => ({ ...run, id: run.run_id })),
  entry: (run) => listEntry(run.identifier, badge(run.state), run.id.slice(0, 8), formatTime(run.created_at)),
  label: (run) => `${run.identifier} · ${run.id.slice(0, 8)} · ${run.state}`,
  detail: runPage,
  nothing: empty('No runs yet', 'Start one with ', idLink('tools', 'run_sandbox'), ', and its output appears here.'),
});
