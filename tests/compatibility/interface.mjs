// What programs can rely on, as one flat map from a name to its rules, read off the built server.
import { startHttpServer } from '../support/http-server.mjs';
import { NamedSandbox } from '../support/runs.mjs';
import {
  bareVariableEntries,
  commandLineEntries,
  outputEntries,
  SANDBOXD_VARIABLES,
  shapeEntries,
  variableEntries,
} from './program.mjs';
import { wordEntries } from './words.mjs';

function* schemaEntries(name, schema, required) {
  const { properties = {}, items, additionalProperties: others, ...rules } = schema;
  delete rules.description;
  yield [name, { ...rules, required, closed: others === false || undefined }];
  for (const [key, inner] of Object.entries(properties)) {
    yield* schemaEntries(`${name}.${key}`, inner, schema.required?.includes(key) || undefined);
  }
  if (items) yield* schemaEntries(`${name}.[]`, items);
  if (typeof others === 'object') yield* schemaEntries(`${name}.*`, others);
}

async function* toolEntries(server, prefix = '') {
  for (const { name, inputSchema, outputSchema, annotations } of (await server.result('tools/list')).tools) {
    // Clients decide by these whether to ask a person before a call.
    const hints = Object.entries(annotations ?? {}).filter(([key]) => key.endsWith('Hint'));
    yield [`hints ${prefix}${name}`, Object.fromEntries(hints)];
    yield* schemaEntries(`argument ${prefix}${name}`, inputSchema);
    if (outputSchema) yield* schemaEntries(`result ${prefix}${name}`, outputSchema);
  }
}

const initialize = (server, protocolVersion) =>
  server.post(
    server.compose('initialize', { protocolVersion, capabilities: {}, clientInfo: { name: 'record', version: '1' } }),
  );

/** The refusal of an unknown one lists them. */
async function revisionsOf(server) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2999-01-01',
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const headers = { 'MCP-Protocol-Version': '2999-01-01', 'Mcp-Method': 'server/discover' };
  const response = await server.post(server.compose('server/discover', { _meta }), headers);
  return (await response.json()).error.data.supported;
}

async function* mcpEntries(server) {
  yield* toolEntries(server);
  const { code, details } = await server.call('get_experiment', { experiment_id: 'exp_000000000000' }).catch((e) => e);
  yield* shapeEntries('error', { code, details });
  for (const revision of await revisionsOf(server)) yield [`revision ${revision}`, {}];
  const { resources } = await server.result('resources/list');
  const { resourceTemplates } = await server.result('resources/templates/list');
  for (const it of [...resources, ...resourceTemplates])
    yield [`resource ${it.uri ?? it.uriTemplate}`, { type: it.mimeType }];
}

async function* httpEntries(server, routes) {
  const box = new NamedSandbox(server);
  const { run_id } = await box.run('echo kept >/artifacts/file.txt');
  const { experiment_id } = await server.call('create_experiment', { setup_commands: ['touch file.txt'] });
  await server.call('collect_artifacts', { experiment_id, patterns: ['file.txt'] });
  const values = { run_id, experiment_id, identifier: box.identifier };
  for (const route of routes) {
    const [method, path] = route.replace(/\{(\w+)\}/g, (_, name) => values[name]).split(' ');
    const body = method === 'POST' ? JSON.stringify(server.compose('tools/list')) : undefined;
    const session = (await initialize(server, '2025-06-18')).headers.get('mcp-session-id');
    const headers = path === '/mcp' && !body ? { 'Mcp-Session-Id': session, Accept: 'text/event-stream' } : {};
    const response = await server.fetch(path, { method, body, headers });
    await response.body?.cancel();
    if (response.ok) yield [`route ${route}`, { type: response.headers.get('content-type')?.split(';')[0] }];
  }
  for (const [, name, type] of (await (await server.fetch('/metrics')).text()).matchAll(/^# TYPE (\S+) (\S+)$/gm)) {
    yield [`metric ${name}`, { type }];
  }
}

/** A later version finds the sandboxes of this one by them. Call it once the server has made some. */
async function* labelEntries({ installation }) {
  const names = (await installation.containers()).flatMap(({ Labels }) => Object.keys(Labels));
  for (const name of names.filter((one) => /^(sandbox-mcp|mcp-sandboxd|mcp\.)/.test(one)).sort()) yield [`label ${name}`, {}];
}

async function* onServer(options, read) {
  const server = await startHttpServer(options);
  try {
    yield* read(server);
  } finally {
    await server.close();
  }
}

async function* allEntries(wanted) {
  yield* wordEntries(wanted.words);
  yield* onServer({ env: { SANDBOX_MCP_DEBUG_UI_ENABLED: 'true' } }, async function* (server) {
    const { installation } = server;
    yield* commandLineEntries(installation);
    yield* outputEntries(installation);
    yield* variableEntries(installation, wanted.variable);
    yield* bareVariableEntries(installation, wanted['bare-variable']);
    yield* mcpEntries(server);
    yield* httpEntries(server, wanted.route);
    yield* labelEntries(server);
  });
  yield* onServer({ env: SANDBOXD_VARIABLES, args: ['--profile', 'sandboxd'] }, (server) =>
    toolEntries(server, 'sandboxd/'),
  );
}

/** The kinds that the program cannot list. */
export const ASKED = ['words', 'variable', 'bare-variable', 'route'];

/** `wanted` has the names to ask about, for each kind in `ASKED`. */
export async function readInterface(wanted) {
  const entries = [];
  for await (const entry of allEntries(wanted)) entries.push(entry);
  return JSON.parse(JSON.stringify(Object.fromEntries(entries)));
}

export const namesOf = (record, kind) =>
  Object.keys(record)
    .filter((name) => name.startsWith(`${kind} `))
    .map((name) => name.slice(kind.length + 1));
