import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { repository } from '../support/paths.mjs';

const pagesIn = (folder) =>
  readdirSync(join(repository, folder), { recursive: true })
    .filter((name) => name.endsWith('.md') && !name.includes('node_modules'))
    .map((name) => join(folder, name));
const proseOf = (page) => readFileSync(join(repository, page), 'utf8').replace(/^```[^]*?^```/gm, '');
const linksIn = (page) => proseOf(page).match(/(?<=\]\()(?!\w+:)[^)]+/g) ?? [];
const anchorsIn = (page) =>
  proseOf(page)
    .match(/(?<=^#+ ).*/gm)
    .map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );

test('every link in the manual leads to a file, and to a heading in it', () => {
  const links = ['README.md', ...pagesIn('docs'), ...pagesIn('examples')].flatMap((page) =>
    linksIn(page).map((link) => [page, link]),
  );
  const isBroken = ([page, link]) => {
    const [file, anchor] = link.split('#');
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(repository, target)) || (anchor && !anchorsIn(target).includes(anchor));
  };
  assert.ok(links.length > 100);
  assert.deepEqual(links.filter(isBroken), []);
});

test('the README links to every page', () => {
  assert.deepEqual(
    pagesIn('docs').filter((page) => !linksIn('README.md').includes(page)),
    [],
  );
});
