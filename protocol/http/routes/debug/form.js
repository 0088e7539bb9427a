// A form made from a JSON schema. Each control is `{ node, read }`, and reads undefined while it is blank.
import { element, newElementId } from './dom.js';
import { button } from './widgets.js';

const LONG_TEXTS = new Set(['shell', 'command', 'content', 'stdin', 'old_text', 'new_text']);
const MOST_UNFOLDED_FIELDS = 4;
const MOST_CHARACTERS_IN_HALF = 80;

export const isObject = (value) => value?.constructor === Object;

/** Ids that results have named, newest first, to be offered wherever an argument has the same name. */
export const recentIds = { experiment_id: [], job_id: [], identifier: [] };

export function rememberIds(result) {
  for (const [name, ids] of Object.entries(recentIds)) {
    if (typeof result?.[name] === 'string') recentIds[name] = [...new Set([result[name], ...ids])];
  }
}

function textControl(schema, value, { name, id, isRequired, keepsBlank }) {
  const text = typeof value === 'string' ? value : '';
  const isLong = LONG_TEXTS.has(name) || text.includes('\n');
  const offers = Object.hasOwn(recentIds, name) &&
    element('datalist', { id: newElementId() }, recentIds[name].map((known) => element('option', { value: known })));
  const input = element(isLong ? 'textarea' : 'input', {
    id, value: text, placeholder: schema.default, list: offers.id, spellcheck: false, autocomplete: 'off',
  });
  if (isLong) input.rows = Math.min(8, text.split('\n').length);
  const blank = keepsBlank || (isRequired && isLong) || value === '' ? '' : undefined;
  return { node: [input, offers], read: () => input.value || blank };
}

function numberControl(schema, value, { id }) {
  const input = element('input', {
    id, inputMode: 'decimal', value: typeof value === 'number' ? value : '', placeholder: schema.default,
  });
  // What is no number goes as it is, and the server says what is wrong with it.
  const read = () => (Number.isFinite(Number(input.value)) ? Number(input.value) : input.value);
  return { node: input, read: () => (input.value.trim() ? read() : undefined) };
}

function choiceControl(schema, value, { id }) {
  const choices = schema.enum ?? [true, false];
  const blank = schema.default === undefined ? 'default' : `default (${schema.default})`;
  const select = element('select', { id, selectedIndex: choices.indexOf(value) + 1 },
    element('option', { value: '' }, blank), choices.map((choice) => element('option', String(choice))));
  return { node: select, read: () => choices[select.selectedIndex - 1] };
}

function jsonControl(schema, value, { id, name }) {
  const input = element('textarea', { id, value: JSON.stringify(value) ?? '', placeholder: 'JSON', rows: 1 });
  function read() {
    try {
      return input.value.trim() ? JSON.parse(input.value) : undefined;
    } catch (error) {
      throw new Error(`${name} is not JSON: ${error.message}`, { cause: error });
    }
  }
  return { node: input, read };
}

/** Rows that can be added and removed. Reads a list of what they read. */
function repeated(name, values, makeControl) {
  const controls = new Set();
  const rows = element('div.repeated');
  function add(value) {
    const control = makeControl(value);
    const remove = button('×', () => {
      controls.delete(control);
      row.remove();
    }, 'remove');
    remove.ariaLabel = `Remove from ${name}`;
    const row = element('div.row', element('div.grow', control.node), remove);
    controls.add(control);
    rows.append(row);
    return row;
  }
  values.forEach((value) => add(value));
  const more = button('+ Add', () => add().querySelector('input, textarea, select')?.focus(), 'add');
  more.ariaLabel = `Add to ${name}`;
  return { node: [rows, more], read: () => [...controls].map((control) => control.read()) };
}

function labelled(control, label) {
  [control.node].flat()[0].ariaLabel = label;
  return control;
}

function listControl(schema, value, { name, isRequired }) {
  const start = Array.isArray(value) ? value : Array.from({ length: isRequired ? schema.minItems ?? 1 : 0 });
  const { node, read } = repeated(name, start,
    (item) => labelled(controlFor(schema.items ?? {}, item, { name, keepsBlank: true }), `Item of ${name}`));
  return { node, read: () => (read().length > 0 ? read().filter((item) => item !== undefined) : undefined) };
}

function mapControl(schema, value, { name }) {
  const itemSchema = isObject(schema.additionalProperties) ? schema.additionalProperties : { type: 'string' };
  const { node, read } = repeated(name, isObject(value) ? Object.entries(value) : [], ([key, item] = []) => {
    const keyInput = element('input', { value: key, placeholder: 'name', ariaLabel: `Name in ${name}` });
    const control = labelled(controlFor(itemSchema, item, { name, keepsBlank: true }), `Value in ${name}`);
    return { node: element('div.pair', keyInput, control.node), read: () => [keyInput.value, control.read()] };
  });
  const entries = () => read().filter(([key]) => key);
  return { node, read: () => (entries().length > 0 ? Object.fromEntries(entries()) : undefined) };
}

function fieldFor(name, schema, value, isRequired) {
  const id = newElementId();
  const control = controlFor(schema, value, { name, id, isRequired });
  const hasShortValue = schema.enum || ['boolean', 'integer', 'number'].includes(schema.type);
  const isSmall = hasShortValue && (schema.description ?? '').length <= MOST_CHARACTERS_IN_HALF;
  const isGroup = ['array', 'object'].includes(schema.type);
  const node = element(`div.field.${isSmall ? 'half' : 'whole'}`,
    element('div.name', element('label', { htmlFor: id }, name), isRequired && element('span.required', 'required')),
    !isGroup && control.node,
    schema.description && element('p.hint', schema.description),
    isGroup && control.node);
  return { name, node, read: control.read, isImportant: isRequired || value !== undefined };
}

function objectControl(schema, value, { keepsBlank, isTop }) {
  const fields = Object.entries(schema.properties).map(([name, property]) =>
    fieldFor(name, property, isObject(value) ? value[name] : undefined, schema.required?.includes(name)));
  const leading = isTop ? 3 : Number(!fields.some((field) => field.isImportant));
  const folded = fields.length > MOST_UNFOLDED_FIELDS ? fields.slice(leading).filter((it) => !it.isImportant) : [];
  const grid = (some) => element('div.fields', some.map((field) => field.node));
  const node = element('div.object',
    grid(fields.filter((field) => !folded.includes(field))),
    folded.length > 0 && element('details.more',
      element('summary', `${folded.length} more`, element('span.muted', folded.map(({ name }) => name).join(', '))),
      grid(folded)));
  function read() {
    const entries = fields.map((field) => [field.name, field.read()]).filter(([, item]) => item !== undefined);
    return entries.length > 0 || keepsBlank ? Object.fromEntries(entries) : undefined;
  }
  return { node, read };
}

function controlFor(schema, value, place) {
  const byType = {
    string: textControl,
    integer: numberControl,
    number: numberControl,
    boolean: choiceControl,
    array: listControl,
    object: schema.properties ? objectControl : mapControl,
  };
  return (schema.enum ? choiceControl : byType[schema.type] ?? jsonControl)(schema, value, place);
}

/** Reads an object, even when all is blank. */
export const formFor = (schema, value) =>
  objectControl({ properties: {}, ...schema }, value, { keepsBlank: true, isTop: true });

/** The path of the first value in `wanted` that `held` lacks or has changed. */
export function findLoss(wanted, held, path = '') {
  if (wanted === null || typeof wanted !== 'object') return wanted === held || wanted === null ? undefined : path;
  const step = (key) => (Array.isArray(wanted) ? `${path}[${key}]` : [path, key].filter(Boolean).join('.'));
  return Object.entries(wanted).map(([key, item]) => findLoss(item, held?.[key], step(key))).find(Boolean);
}
