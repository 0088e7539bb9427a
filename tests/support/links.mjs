// The links between Markdown pages, in the checkout or in an installed manual.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const pagesIn = (root, folder) =>
  readdirSync(join(root, folder), { recursive: true })
    .filter((name) => name.endsWith('.md') && !name.includes('node_modules'))
    .map((name) => join(folder, name));

const proseOf = (path) => readFileSync(path, 'utf8').replace(/^```[^]*?^```/gm, '');

export const linksIn = (path) => proseOf(path).match(/(?<=\]\()(?!\w+:)[^)]+/g) ?? [];

const anchorsIn = (path) =>
  proseOf(path)
    .match(/(?<=^#+ ).*/gm)
    .map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );

/** Each as `[page, link]`. */
export function brokenLinks(root) {
  const links = ['README.md', ...pagesIn(root, 'docs'), ...pagesIn(root, 'examples')].flatMap((page) =>
    linksIn(join(root, page)).map((link) => [page, link]),
  );
  if (links.length < 100) throw new Error(`${root} has only ${links.length} links`);
  return links.filter(([page, link]) => {
    const [file, anchor] = link.split('#');
    const target = join(root, file ? join(dirname(page), file) : page);
    return !existsSync(target) || (anchor && !anchorsIn(target).includes(anchor));
  });
}
