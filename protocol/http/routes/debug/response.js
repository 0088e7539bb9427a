// What a tool call answered.
import { element, fill, linkTo } from './dom.js';
import { describeRpcError } from './server.js';
import { jobBlock, liveTerminal } from './terminal.js';
import { badge, formatDuration, problem, switcher } from './widgets.js';

const MOST_COLOURED_CHARACTERS = 200_000;
const JSON_TOKENS = /("[^"\\]*(?:\\.[^"\\]*)*":?|\b(?:true|false|null)\b|-?\d[\d.e+-]*)/;

function jsonLine(line) {
  const kindOf = (token) => (token.endsWith(':') ? 'key' : token.startsWith('"') ? 'string' : 'literal');
  const colour = (piece, index) => (index % 2 ? element(`span.${kindOf(piece)}`, piece) : piece);
  const node = element('div', line.split(JSON_TOKENS).map(colour));
  node.style.setProperty('--hang', `${line.search(/\S/) + 2}ch`);
  return node;
}

function jsonBlock(value) {
  const text = JSON.stringify(value, null, 2);
  return element('pre.code', text.length > MOST_COLOURED_CHARACTERS ? text : text.split('\n').map(jsonLine));
}

function resultParts({ content = [], structuredContent: value = {} }, signal) {
  const images = content.filter(({ type }) => type === 'image');
  return [
    value.run_id && liveTerminal(value.run_id, signal),
    value.job_id && 'stdout' in value && element('div.terminal', jobBlock(value)),
    images.map(({ mimeType, data }) => element('img', { src: `data:${mimeType};base64,${data}`, alt: 'The file' })),
    typeof value.result === 'string' ? element('pre.code', value.result) : jsonBlock(value),
  ];
}

function linksFrom({ run_id, experiment_id } = {}) {
  if (run_id) return element('a', { href: linkTo('runs', run_id) }, 'Open run');
  return experiment_id && element('a', { href: linkTo('experiments', experiment_id) }, 'Open experiment');
}

/** The head and the body of the response's card. */
export function responseParts({ message, ms }, signal) {
  const { result, error } = message;
  const failure = error ? describeRpcError(error) : result.isError && result.content[0].text;
  const bodies = {
    Result: element('div.body', failure ? problem(failure) : resultParts(result, signal)),
    Raw: element('div.body'),
  };
  bodies.Raw.hidden = true;
  const modes = switcher(Object.keys(bodies), (chosen) => {
    if (chosen === 'Raw') fill(bodies.Raw, jsonBlock(message));
    for (const [name, body] of Object.entries(bodies)) body.hidden = name !== chosen;
  });
  return {
    head: [
      badge(failure ? 'error' : 'ok'),
      element('span.muted', formatDuration(ms)),
      element('div.line.end', linksFrom(result?.structuredContent), modes.node),
    ],
    body: Object.values(bodies),
  };
}
