// Signs in, finds out what the server offers, and shows the view that the address names.
import { actorsView } from './actors.js';
import { element, fill } from './dom.js';
import { experimentsView } from './experiments.js';
import { runsView } from './runs.js';
import { keepToken, loadSettings, resultOf, settings, Unauthorized } from './server.js';
import { toolsView } from './tools.js';
import { badge, button, problem } from './widgets.js';

const stage = document.getElementById('view');

function askForToken(complaint) {
  const input = element('input', { type: 'password', required: true, ariaLabel: 'Token', autocomplete: 'off' });
  function onsubmit(event) {
    event.preventDefault();
    const token = input.value.trim();
    if (!/^[ -~]+$/.test(token)) return askForToken('A token holds only ASCII letters, digits and punctuation.');
    keepToken(token);
    return begin('That is not the token.');
  }
  fill(stage, element('form.card.sign-in', { onsubmit },
    element('h1', 'This server needs its token'),
    element('p.muted', 'It is the value of ', element('code', 'SANDBOX_MCP_AUTH_TOKEN'), '. This tab alone keeps it.'),
    input,
    complaint && problem(complaint),
    element('button.primary', 'Sign in')));
  input.focus();
}

function signOut() {
  keepToken();
  location.reload();
}

function showViews(views) {
  const links = Object.keys(views).map((name) => element('a', { href: `#${name}` }, name));
  let current;
  function navigate() {
    const [wanted, id = ''] = location.hash.slice(1).split('/');
    const name = Object.hasOwn(views, wanted) ? wanted : 'tools';
    if (current?.name !== name) {
      current?.showing.abort();
      const showing = new AbortController();
      current = { name, showing, ...views[name](showing.signal) };
      fill(stage, current.node);
      for (const link of links) link.setAttribute('aria-current', link.hash === `#${name}`);
    }
    current.choose(decodeURIComponent(id));
  }
  fill(document.getElementById('views'), links);
  addEventListener('hashchange', navigate);
  navigate();
}

async function begin(complaint) {
  try {
    await loadSettings();
    const [{ tools }, { resources }] = await Promise.all([resultOf('tools/list'), resultOf('resources/list')]);
    const isOffered = ([name]) => resources.some(({ uri }) => uri === `sandbox://${name}`);
    const readers = Object.entries({ runs: runsView, experiments: experimentsView, actors: actorsView });
    fill(document.getElementById('server'),
      settings.profile !== 'standard' && badge(settings.profile),
      element('span.muted', element('code', location.host + settings.mcp_path), ` · v${settings.version}`),
      settings.needs_token && button('Sign out', signOut, 'small'));
    showViews({ tools: toolsView(tools), ...Object.fromEntries(readers.filter(isOffered)) });
  } catch (error) {
    if (!(error instanceof Unauthorized)) return fill(stage, element('div.page', problem(error.message)));
    keepToken();
    askForToken(complaint);
  }
}

begin();
