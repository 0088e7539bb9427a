// Calling any tool, from a form or from JSON.
import { browse } from './browser.js';
import { element, fill } from './dom.js';
import { findLoss, formFor, isObject, recentIds, rememberIds } from './form.js';
import { PRESETS } from './presets.js';
import { responseParts } from './response.js';
import { curlFor, post } from './server.js';
import { badge, button, card, empty, heading, problem, switcher } from './widgets.js';

/** By tool, so that they outlast a look at another page. */
const drafts = new Map();
const lastCalls = new Map();

function parseArguments(text) {
  let value;
  try {
    value = JSON.parse(text.trim() || '{}');
  } catch (error) {
    throw new Error(`The arguments are not JSON: ${error.message}`, { cause: error });
  }
  if (!isObject(value)) throw new Error('The arguments must be a JSON object, such as {"name": "value"}.');
  return value;
}

/** The same arguments as a form, as JSON or as a curl command. */
class ArgumentEditor {
  node = element('div.body');
  #mode = 'Form';
  #read;

  constructor(tool) {
    this.tool = tool;
  }

  /** Throws if they are malformed. */
  read() {
    return this.#read();
  }

  curl(value = this.read()) {
    return curlFor('tools/call', { name: this.tool.name, arguments: value });
  }

  /** Throws, changing nothing, if the form cannot hold all of `value`. */
  show(value, mode = this.#mode) {
    const { node, read } = this.#controlFor(value, mode);
    fill(this.node, node);
    this.#read = read;
    this.#mode = mode;
  }

  #controlFor(value, mode) {
    if (mode === 'curl') return { node: element('pre.code.curl', this.curl(value)), read: () => value };
    if (mode === 'JSON') {
      const text = JSON.stringify(value, null, 2);
      const node = element('textarea.json', { value: text, rows: 12, spellcheck: false, ariaLabel: 'Arguments' });
      return { node, read: () => parseArguments(node.value) };
    }
    const form = formFor(this.tool.inputSchema, value);
    const lost = findLoss(value, form.read());
    if (lost) throw new Error(`The form has no place for ${lost} as it is written. It can be sent as JSON.`);
    const hasFields = Object.keys(this.tool.inputSchema.properties ?? {}).length > 0;
    return { node: hasFields ? form.node : element('p.muted', 'This tool takes no arguments.'), read: form.read };
  }
}

/** The newest ids, for the arguments that need one. */
function knownIds({ inputSchema: { required = [] } }) {
  return Object.fromEntries(required.map((name) => [name, recentIds[name]?.[0]]).filter(([, id]) => id));
}

async function timedCall(name, value) {
  const start = performance.now();
  const message = await post('tools/call', { name, arguments: value }).catch((error) => ({ error }));
  rememberIds(message.result?.structuredContent);
  return { message, ms: performance.now() - start };
}

/** `show(call)` follows a call in place of the one before. */
function responseCard(signal) {
  const node = element('section.card.response', { ariaLabel: 'Response' });
  const draw = ({ head, body }) => fill(node, element('header', element('h2', 'Response'), head), body);
  let showing = new AbortController();
  async function show(call) {
    showing.abort();
    showing = new AbortController();
    const isCurrent = AbortSignal.any([signal, showing.signal]);
    draw({ head: badge('calling'), body: empty('Waiting for the answer…') });
    const answer = await call;
    if (!isCurrent.aborted) draw(responseParts(answer, isCurrent));
  }
  draw({ body: empty('Nothing yet', 'Fill in the arguments, then press Call or Ctrl+Enter.') });
  return { node, show };
}

function toolPage(tool, signal) {
  const presets = PRESETS[tool.name] ?? {};
  const editor = new ArgumentEditor(tool);
  const response = responseCard(signal);
  const notice = element('div.notice');
  const modes = switcher(['Form', 'JSON', 'curl'], (mode) => attempt(() => editor.show(editor.read(), mode)));

  function attempt(action) {
    fill(notice);
    try {
      action();
      return true;
    } catch (error) {
      fill(notice, problem(error.message));
      return false;
    }
  }

  function load(value) {
    if (attempt(() => editor.show(value))) return;
    editor.show(value, 'JSON');
    modes.select('JSON');
  }

  const call = () => attempt(() => {
    lastCalls.set(tool.name, timedCall(tool.name, editor.read()));
    response.show(lastCalls.get(tool.name));
    if (response.node.getBoundingClientRect().top > innerHeight / 2) response.node.scrollIntoView();
  });

  async function copy(command) {
    try {
      await navigator.clipboard.writeText(command);
      fill(notice, element('p.done', { role: 'status' }, 'Copied.'));
    } catch {
      // Only https and localhost have a clipboard.
      modes.select('curl');
      getSelection().selectAllChildren(editor.node);
      fill(notice, element('p.done', { role: 'status' }, 'The command is selected: press Ctrl+C.'));
    }
  }

  const request = card([element('h2.grow', 'Arguments'), modes.node], editor.node, element('footer', notice,
    button('Call', call, 'primary'), button('Copy as curl', () => attempt(() => copy(editor.curl())))));
  request.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => key === 'Enter' && (ctrlKey || metaKey) && call());
  // An id that was only offered gives way to a newer one next time.
  const offered = knownIds(tool);
  const typed = () => Object.entries(editor.read()).filter(([name, value]) => value !== offered[name]);
  signal.addEventListener('abort', () => attempt(() => drafts.set(tool.name, Object.fromEntries(typed()))));

  const draft = drafts.get(tool.name);
  load({ ...(!draft && tool.name === 'run_sandbox' && presets.Hello), ...offered, ...draft });
  if (lastCalls.has(tool.name)) response.show(lastCalls.get(tool.name));
  const chips = Object.entries(presets).map(([name, value]) =>
    button(name, () => load({ ...knownIds(tool), ...value }), 'chip'));
  const { readOnlyHint, destructiveHint } = tool.annotations ?? {};
  return [
    heading(element('code', tool.name), readOnlyHint && badge('read-only'), destructiveHint && badge('destructive')),
    element('p.description', tool.description),
    chips.length > 0 && element('div.presets', element('span.muted', 'Examples'), chips),
    element('div.columns', request, response.node),
  ];
}

export const toolsView = (tools) => (signal) => browse({
  view: 'tools',
  signal,
  isLive: false,
  load: () => tools.map((tool) => ({ ...tool, id: tool.name })),
  entry: (tool) => element('code.title', tool.name),
  label: (tool) => tool.name,
  detail(name, isShown) {
    const tool = tools.find((known) => known.name === name);
    return tool ? toolPage(tool, isShown) : empty('No such tool', `This server does not offer ${name}.`);
  },
});
