// An experiment's changes, file by file.
import { element } from './dom.js';
import { badge, visibleName } from './widgets.js';

/** Longer diffs are drawn only when they are opened, as are those after the first few. */
const MOST_OPEN_CHARACTERS = 20_000;
const MOST_OPEN_FILES = 20;

/** A character that reorders its neighbours could make a line read as other code than it is. */
const diffRow = (kind, before, after, text) => element(`tr.${kind}`,
  element('td', String(before)), element('td', String(after)),
  element('td', text.replace(/\p{Bidi_Control}/gu, '\uFFFD')));

function diffTable(diff) {
  const lines = diff.replace(/\n$/, '').split('\n');
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
  let before;
  let after;
  return element('table.diff', lines.slice(Math.max(firstHunk, 0)).map((line) => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) [before, after] = hunk.slice(1).map(Number);
    if (firstHunk < 0 || !/^[ +-]/.test(line)) return diffRow('hunk', '', '', line);
    if (line.startsWith('+')) return diffRow('added', '', after++, line);
    return line.startsWith('-') ? diffRow('removed', before++, '', line) : diffRow('same', before++, after++, line);
  }));
}

export const lineCounts = ({ insertions, deletions }) =>
  element('span.counts', element('span.plus', `+${insertions}`), element('span.minus', `−${deletions}`));

export function changedFile(change, index) {
  const { path, change_type, binary, diff } = change;
  const node = element('details.file', { open: index < MOST_OPEN_FILES && (diff ?? '').length < MOST_OPEN_CHARACTERS },
    element('summary', element('code.grow', visibleName(path)), !binary && lineCounts(change), badge(change_type)));
  const absent = () => element('p.muted', binary ? 'A binary file.' : 'No lines to show.');
  const draw = () => node.append(diff && !binary ? diffTable(diff) : absent());
  if (node.open) draw();
  else node.addEventListener('toggle', draw, { once: true });
  return node;
}
