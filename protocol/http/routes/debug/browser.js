// The frame of every view: a list at the side, and the chosen item beside it.
import { element, fill, linkTo, onChange, repeat } from './dom.js';
import { problem } from './widgets.js';

/**
 * `load()` resolves to items with an `id`, and `entry(item)` gives one's line in the list.
 * On a narrow screen, a menu of each `label(item)` takes the list's place, if there is that function.
 * `detail(id, signal)` gives the page about one. `nothing` stands in for an empty list.
 * Returns the node, and `choose(id)`, which takes the first item if there is no id.
 */
export function browse({ view, load, entry, label, detail, nothing, isLive = true, signal }) {
  const trouble = element('div');
  const list = element('nav.list', { 'aria-label': `List of ${view}` });
  const menu = element('select', { ariaLabel: view, onchange: () => (location.hash = linkTo(view, menu.value)) });
  const page = element('div.page');
  const node = element('div.browser', element('aside', trouble, label && menu, list), page);
  let items;
  let chosen;
  let showing = new AbortController();

  function mark() {
    items?.forEach(({ id }, index) => list.children[index].setAttribute('aria-current', id === chosen));
    menu.value = chosen;
  }

  function choose(id) {
    showing.abort();
    showing = new AbortController();
    chosen = id || items?.[0]?.id;
    fill(page, chosen ? detail(chosen, AbortSignal.any([signal, showing.signal])) : items && nothing);
    mark();
  }

  const showItems = onChange((loaded) => {
    const isFirst = !items;
    items = loaded;
    node.classList.toggle('bare', items.length === 0);
    fill(list, items.map((item) => element('a', { href: linkTo(view, item.id) }, entry(item))));
    fill(menu, label && items.map((item) => element('option', { value: item.id }, label(item))));
    if (chosen) mark();
    else choose();
    if (isFirst) list.querySelector('[aria-current=true]')?.scrollIntoView({ block: 'nearest' });
  });

  async function refresh() {
    try {
      const loaded = await load();
      fill(trouble);
      if (!signal.aborted) showItems(loaded);
    } catch (error) {
      node.classList.remove('bare');
      if (trouble.textContent !== error.message) fill(trouble, problem(error.message));
    }
  }

  if (isLive) repeat(signal, refresh);
  else refresh();
  return { node, choose };
}

/** Keeps `place` filled with `show(await load())`. */
export function keepCurrent(place, signal, load, show) {
  const update = onChange(({ value, failure }) => fill(place, failure ? problem(failure) : show(value)));
  repeat(signal, () => load().then((value) => update({ value }), (error) => update({ failure: error.message })));
}

export const listEntry = (title, status, ...notes) => [
  element('span.line', element('span.title', title), status),
  element('span.line.muted', notes.map((note) => element('span', note))),
];
