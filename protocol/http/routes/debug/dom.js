// Building elements. A string always becomes text, never markup.

const isShown = (child) => child instanceof Node || (typeof child === 'string' && child !== '');

/** Replaces the children. Lists are flattened; whatever is neither a node nor a string is left out. */
export function fill(parent, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity).filter(isShown)) fragment.append(child);
  parent.replaceChildren(fragment);
  return parent;
}

/** `element('a.button.small', { href }, 'Text')`. The properties are optional. */
export function element(selector, ...rest) {
  const [tag, ...classes] = selector.split('.');
  const node = document.createElement(tag);
  node.classList.add(...classes);
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  // A select takes its value only once it has options.
  fill(node, rest);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (name === 'list' || name.startsWith('aria-')) node.setAttribute(name, value);
    else node[name] = value;
  }
  return node;
}

let lastId = 0;
export const newElementId = () => `element-${++lastId}`;

/** Calls `work` now, and again after each pause while the page is in sight, until `signal` aborts. */
export async function repeat(signal, work) {
  const PAUSE_MS = 1500;
  await work();
  while (!signal.aborted) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (!signal.aborted && !document.hidden) await work();
  }
}

/** Passes on only values that differ from the last, so that polling keeps the focus and the selection. */
export function onChange(show) {
  let last;
  return (value) => {
    const text = JSON.stringify(value);
    if (text !== last) show(value);
    last = text;
  };
}

export const linkTo = (view, id) => `#${view}/${encodeURIComponent(id)}`;
