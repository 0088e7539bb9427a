// Makes docs/tools.md from what the server declares. `./dev docs` runs this file to write it.
import { writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { withServer } from '../support/server.mjs';

export const PAGE = new URL('../../docs/tools.md', import.meta.url);

// Descriptions name the defaults, so the tests' own default image must not show.
export const STOCK_SETTINGS = { env: { SANDBOX_MCP_DEFAULT_BASE_IMAGE: '' } };

const code = (text) => `\`${text}\``;
const prose = (text) => text.replaceAll(/[*|]/g, '\\$&');
const table = (head, rows) => [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');

function typeOf(schema) {
  const [min, max] = [schema.minimum ?? schema.minItems, schema.maximum ?? schema.maxItems];
  return [
    schema.enum?.map(code).join(', ') ?? (schema.items ? `list of ${schema.items.type}s` : schema.type),
    max && (min ? `${min} to ${max}` : `at most ${max}`),
    'default' in schema && `default ${schema.default}`,
  ].filter(Boolean).join('; ');
}

function fieldsOf(schema) {
  return Object.entries(schema.properties).map(([name, field]) => {
    const inner = field.items ?? field;
    const mayBeMissing = field.type.includes('null') || !schema.required.includes(name);
    const label = code(name + (field.items ? '[]' : '') + (mayBeMissing ? '?' : ''));
    return inner.properties ? `${label} (${fieldsOf(inner)})` : label;
  }).join(', ');
}

function argumentRows({ properties = {}, required }, prefix = '') {
  return Object.entries(properties).flatMap(([argument, schema]) => [
    [
      code(prefix + argument) + (required.includes(argument) ? ' (required)' : ''),
      typeOf(schema),
      prose(schema.description),
    ],
    ...argumentRows(schema.items ?? schema, `${prefix}${argument}${schema.items ? '[]' : ''}.`),
  ]);
}

function toolSection({ name, description, inputSchema, outputSchema }) {
  const rows = argumentRows(inputSchema);
  const argumentTable = rows.length > 0 ? [table(['Argument', 'Type', 'Meaning'], rows)] : [];
  const result = outputSchema ? fieldsOf(outputSchema) : '`result`, or image content and no structured content';
  return [`## ${name}`, prose(description), ...argumentTable, `Result: ${result}.`];
}

export async function renderReference(server) {
  const { resources } = await server.client.listResources();
  const { resourceTemplates } = await server.client.listResourceTemplates();
  const rows = [...resources, ...resourceTemplates].map((it) => [code(it.uri ?? it.uriTemplate), it.mimeType, it.description]);
  return [
    '# Tools and resources',
    '`./dev docs` makes this page from the declarations in `protocol/`. In a result, `[]` marks a list and\n' +
      '`?` a field that may be null or absent. [Experiments and jobs](experiments.md) has the states and\n' +
      'error codes, and [Runs](runs.md) the rules of the last three tools.',
    ...server.tools.flatMap(toolSection),
    '## Resources',
    table(['URI', 'Type', 'Body'], rows),
  ].join('\n\n') + '\n';
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await withServer(STOCK_SETTINGS, async (server) => writeFile(PAGE, await renderReference(server)));
}
