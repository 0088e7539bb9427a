// The words that results and the store hold, such as error codes and states. No run meets them all, so they are
// read from each `names_of` in the source.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from '../support/paths.mjs';

const LIST = /names_of\([\w:]+ \/\*tag\*\/\) \{\s*return std::array\{([^}]+)\}/g;

/** One text for each enum, with `|` between its words. */
export const wordLists = () =>
  ['core', 'store', 'project', 'actors', 'protocol', 'app']
    .flatMap((top) =>
      readdirSync(join(repository, top), { recursive: true }).map((name) => join(repository, top, name)),
    )
    .filter((path) => path.endsWith('.hpp'))
    .flatMap((path) => [...readFileSync(path, 'utf8').matchAll(LIST)])
    .map(([, list]) => JSON.parse(`[${list}]`).join('|'))
    .sort();

/** A list goes by its words, so its enum may be renamed, moved and added to. */
export function* wordEntries(lists) {
  const today = wordLists().map((list) => list.split('|'));
  for (const list of lists) {
    if (today.some((words) => list.split('|').every((word) => words.includes(word)))) yield [`words ${list}`, {}];
  }
}
