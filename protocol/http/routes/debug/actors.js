// The tree of live actors, and what each has been told of late.
import { browse, keepCurrent } from './browser.js';
import { element } from './dom.js';
import { readResource } from './server.js';
import { badge, card, empty, facts, heading, idLink } from './widgets.js';

/** Each before its children, with a rail for each level above it: `through`, `clear`, `branch` or `last`. */
function inTreeOrder(actors, parent = null, above = []) {
  const children = actors.filter((actor) => (actor.parent ?? null) === parent);
  return children.flatMap((actor, index) => {
    const isLast = index === children.length - 1;
    const rails = (own) => (parent === null ? [] : [...above, own]);
    return [
      { ...actor, rails: rails(isLast ? 'last' : 'branch') },
      ...inTreeOrder(actors, actor.id, rails(isLast ? 'clear' : 'through')),
    ];
  });
}

const actorEntry = ({ id, state, rails, restarts }) => element('span.line.tree',
  rails.map((rail) => element(`span.rail.${rail}`)),
  element('code.title', id),
  restarts > 0 && badge('failed', `restarted ${restarts}×`),
  badge(state));

function actorSummary(actor) {
  const clock = { hour: '2-digit', minute: '2-digit', second: '2-digit', fractionalSecondDigits: 3 };
  const message = ({ name, at }) =>
    element('li', element('code.grow', name), element('span.muted', new Date(at).toLocaleTimeString([], clock)));
  const messages = actor.recent_messages.toReversed();
  return [
    heading(element('code', actor.id), badge(actor.state)),
    facts({
      Kind: actor.kind,
      Parent: actor.parent && idLink('actors', actor.parent),
      Children: String(actor.children.length),
      'Pending requests': String(actor.pending_requests),
      Restarts: String(actor.restarts),
    }),
    card([element('h2.grow', 'Recent messages'), element('span.muted', 'newest first')],
      messages.length > 0 ? element('ul.rows', messages.map(message)) : empty('None yet')),
  ];
}

function actorPage(id, signal) {
  const page = element('div.stack');
  keepCurrent(page, signal, () => readResource(`sandbox://actors/${id}`), actorSummary);
  return page;
}

export const actorsView = (signal) => browse({
  view: 'actors',
  signal,
  load: async () => inTreeOrder((await readResource('sandbox://actors')).actors),
  entry: actorEntry,
  detail: actorPage,
});
