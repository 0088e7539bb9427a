import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { brokenLinks, linksIn, pagesIn } from '../support/links.mjs';
import { repository } from '../support/paths.mjs';

test('every link in the manual leads to a file, and to a heading in it', () => {
  assert.deepEqual(brokenLinks(repository), []);
});

test('the README links to every page', () => {
  const linked = linksIn(join(repository, 'README.md'));
  assert.deepEqual(
    pagesIn(repository, 'docs').filter((page) => !linked.includes(page)),
    [],
  );
});
