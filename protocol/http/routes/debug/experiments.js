// The experiments, each with its changes, jobs, artifacts and history.
import { browse, keepCurrent, listEntry } from './browser.js';
import { changedFile, lineCounts } from './diff.js';
import { element, fill } from './dom.js';
import { rememberIds } from './form.js';
import { readResource } from './server.js';
import { jobBlock } from './terminal.js';
import { artifactList, badge, button, card, counted, empty, facts, fillWith, formatDuration } from './widgets.js';
import { formatTime, heading, idLink, save, switcher } from './widgets.js';

const titleOf = ({ objective, project_name }) => objective || project_name;

function experimentSummary({ experiment }) {
  const { cpu_limit, memory_limit } = experiment.resources;
  return [
    heading(titleOf(experiment), badge(experiment.status)),
    facts({
      Experiment: element('code', experiment.id),
      Image: element('code', experiment.base_image),
      Project: experiment.project_path && element('code', experiment.project_path),
      Network: experiment.network_mode,
      Limits: `${cpu_limit} CPU, ${memory_limit}`,
      Created: formatTime(experiment.created_at),
      Error: experiment.error,
    }),
  ];
}

async function listExperiments() {
  const { experiments } = await readResource('sandbox://experiments');
  return experiments.map((it) => ({ ...it, id: it.experiment_id }));
}

async function changesOf(uri, id) {
  const { changes, totals, note } = await readResource(`${uri}/diff`);
  if (changes.length === 0) return empty('No changes', note ?? 'The files are as they were at the start.');
  const failure = element('div');
  const download = () => fillWith(failure, async () => save(await readResource(`${uri}/patch`), `${id}.patch`));
  return element('div.body',
    element('div.line', element('span', `${counted(totals.files_changed, 'file')} changed`), lineCounts(totals),
      element('span.grow'), button('Download patch', download, 'small')),
    failure,
    note && element('p.muted', note),
    changes.map(changedFile));
}

const EXPERIMENT_PARTS = {
  async Changes(uri, id) {
    if (!(await listExperiments()).find((it) => it.id === id)?.stopped) return changesOf(uri, id);
    const place = element('div.trouble', empty('This sandbox has stopped', 'Reading its changes starts it again.',
      button('Start it', () => fillWith(place, () => changesOf(uri, id)))));
    return place;
  },

  async Jobs(uri) {
    const { jobs } = await readResource(`${uri}/logs`);
    const block = (job) => jobBlock(job, job.duration_ms !== null && formatDuration(job.duration_ms));
    if (jobs.length === 0) return empty('No jobs', 'No command has run here.');
    return element('div.body', element('div.terminal', jobs.map(block)));
  },

  async Artifacts(uri) {
    const { artifacts } = await readResource(`${uri}/artifacts`);
    if (artifacts.length === 0) return empty('No artifacts', 'Files appear here after collect_artifacts.');
    return artifactList(artifacts.map((it) => ({ path: it.sandbox_path, size: it.size_bytes, url: it.download_url })));
  },

  async History(uri) {
    const row = ({ at, to, reason }) => element('li',
      element('span.state', badge(to)), element('span.grow', reason), element('span.muted', formatTime(at)));
    return element('ul.rows', (await readResource(uri)).state_history.map(row));
  },
};

function experimentPage(id, signal) {
  const uri = `sandbox://experiments/${id}`;
  const summary = element('div.stack');
  const body = element('div');
  let part = 'Changes';
  // Only on request: looking for changes is a use of the sandbox, and would keep it from going idle.
  function show(name) {
    part = name;
    const place = element('div.trouble', empty('Loading…'));
    fill(body, place);
    fillWith(place, () => EXPERIMENT_PARTS[name](uri, id));
  }
  rememberIds({ experiment_id: id });
  keepCurrent(summary, signal, () => readResource(uri), experimentSummary);
  show(part);
  const parts = switcher(Object.keys(EXPERIMENT_PARTS), show);
  return [summary, card([parts.node, element('span.grow'), button('Refresh', () => show(part), 'small')], body)];
}

export const experimentsView = (signal) => browse({
  view: 'experiments',
  signal,
  load: listExperiments,
  entry: (it) => listEntry(titleOf(it), badge(it.stopped ? 'stopped' : it.status), it.id, formatTime(it.created_at)),
  label: (it) => `${titleOf(it)} · ${it.id}`,
  detail: experimentPage,
  nothing: empty('No experiments yet',
    'Make one with ', idLink('tools', 'create_experiment'), ', and its changes appear here.'),
});
