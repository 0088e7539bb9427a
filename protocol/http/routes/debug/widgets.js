// Small parts that several views share.
import { element, fill, linkTo } from './dom.js';
import { get } from './server.js';

const TONES = {
  good: ['ok', 'completed', 'ready', 'passed', 'created'],
  busy: ['running', 'creating', 'calling', 'working'],
  bad: ['error', 'failed', 'timeout', 'timed_out', 'unresponsive', 'deleted', 'destructive'],
  warn: ['cancelled', 'modified', 'queued', 'pending'],
};

export function badge(state, text = state.toLowerCase().replaceAll('_', ' ')) {
  const tone = Object.keys(TONES).find((name) => TONES[name].includes(state.toLowerCase())) ?? 'plain';
  return element(`span.badge.${tone}`, text);
}

export const button = (text, onclick, kind = 'plain') => element(`button.${kind}`, { type: 'button', onclick }, text);

export const problem = (text) => element('p.problem', { role: 'alert' }, text);

export const empty = (title, ...advice) => element('div.empty', element('strong', title), element('p', advice));

export const idLink = (view, id) => element('a', { href: linkTo(view, id) }, element('code', id));

export const card = (head, ...body) => element('section.card', element('header', head), body);

export const heading = (title, ...rest) => element('div.heading', element('h1', title), rest);

/** Those with no value are left out. */
export function facts(values) {
  const known = Object.entries(values).filter(([, value]) => value);
  return element('dl.facts', known.map(([name, value]) => element('div', element('dt', name), element('dd', value))));
}

/** One button for each name. `choose` may return false to keep the last choice. */
export function switcher(names, choose) {
  const mark = (chosen) => buttons.forEach((it, index) => it.setAttribute('aria-pressed', names[index] === chosen));
  const select = (name) => choose(name) !== false && mark(name);
  const buttons = names.map((name) => button(name, () => select(name), 'segment'));
  mark(names[0]);
  return { node: element('div.switcher', buttons), select };
}

/** Fills `place` with what `load` resolves to, or with why it failed. */
export async function fillWith(place, load) {
  try {
    fill(place, await load());
  } catch (error) {
    fill(place, problem(error.message));
  }
}

/** A run's times are in the year 1 until they are set. */
const isSet = (time) => Boolean(time) && !time.startsWith('0001');

export function formatTime(time) {
  if (!isSet(time)) return '';
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], isToday ? { timeStyle: 'medium' } : { dateStyle: 'medium', timeStyle: 'short' });
}

export function formatDuration(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor(ms / 1000) % 60} s`;
}

export const timeBetween = (start, end) =>
  (isSet(start) && isSet(end) ? formatDuration(new Date(end) - new Date(start)) : '');

function formatSize(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['B', 'KB', 'MB', 'GB'][power]}`;
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** For a name that a sandbox chose: marks the characters that would hide or reorder others. */
export const visibleName = (name) => name.replace(/[\p{Cc}\p{Bidi_Control}]/gu, '\uFFFD');

export function save(content, name) {
  // The file's address has this page's origin, so it must never have a type that a browser would render.
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  element('a', { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** `files` have a `path`, a `size` and a `url`. They are fetched, since a link could not send the token. */
export function artifactList(files) {
  const failure = element('div.trouble');
  const download = ({ path, url }) =>
    fillWith(failure, async () => save(await (await get(url)).blob(), path.split('/').at(-1)));
  const row = (file) => element('li',
    element('code.grow', visibleName(file.path)),
    element('span.muted', formatSize(file.size)),
    button('Download', () => download(file), 'small'));
  return [failure, element('ul.rows', files.map(row))];
}
