// Random trees, and random edits to them. A tree maps each path to `{ link }` or `{ content, executable }`.
// Every string here holds one byte in each character, since names need not be UTF-8.
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

const utf8 = (text) => Buffer.from(text).toString('latin1');
const bytes = (text) => Buffer.from(text, 'latin1');
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

const PLAIN_NAME_PARTS = ['a', 'b', 'A', 'src', 'x.txt', 'dev', 'null', '1'];
const ODD_NAME_PARTS = [
  ...[' ', '  ', '"', "'", '\\', '\\n', '\t', '\n', '\r', '-', '--', '#', '*', '?', '[', '!', '$', '%s', ':', '~'],
  ...[' b', '\x01', '\x1b', '\x7f', '\xff', '\xe9', '\xc3', 'n'.repeat(60), ...['é', 'e\u0301', '€', '😀'].map(utf8)],
];
// Many look like a patch's own syntax.
const LINES = [
  ...['', '', ' ', 'one', 'two', 'three', '}', '\tindented', 'trailing ', '\f', 'a\rb', 'long '.repeat(500)],
  ...['--- a/x', '+++ b/x', '-- ', '++ b', '@@ -1 +1 @@', 'diff --git a/x b/x', '\\ No newline at end of file'],
  ...['GIT binary patch', '# note', ...['\uFEFFmarked', 'é€😀', '\u2028', '\uFFFD'].map(utf8)],
];
// A NUL, Latin-1, a character cut short, an overlong one, a surrogate, and one beyond Unicode.
const NOT_TEXT = ['\0', '\xe9', '\xe2\x82', '\xc0\xaf', '\xed\xa0\x80', '\xf4\x90\x80\x80'];

export class RandomTree {
  entries = new Map();
  #random;
  #textOnly;
  #script = [];

  /** With `textOnly` there are no links, binaries, empty files or executables, which a plain diff cannot carry. */
  constructor(random, { textOnly }) {
    this.#random = random;
    this.#textOnly = textOnly;
    random.several(10, 30, () => this.#put(this.#newPath(), this.#newEntry()));
  }

  /** Makes some edits, and returns a shell script that makes the same ones. */
  edit() {
    this.#script = [];
    this.#random.several(5, 20, () => this.#editOnce());
    return bytes(this.#script.join('\n'));
  }

  writeTo(root) {
    for (const [name, { link, content, executable }] of this.entries) {
      const path = `${utf8(root)}/${name}`;
      mkdirSync(bytes(dirname(path)), { recursive: true });
      if (link) symlinkSync(bytes(link), bytes(path));
      else writeFileSync(bytes(path), bytes(content), { mode: executable ? 0o755 : 0o644 });
    }
  }

  #editOnce() {
    const random = this.#random;
    if (this.entries.size === 0) return this.#put(this.#newPath(), this.#newEntry());
    const [path, entry] = random.pick([...this.entries]);
    const folder = path.includes('/') ? dirname(path) : path;
    const rewrite = () => entry.link ? this.#put(path, this.#newEntry()) : this.#rewrite(path, entry);
    return random.pick([
      rewrite,
      rewrite,
      rewrite,
      () => this.#put(this.#newPath(), this.#newEntry()),
      () => this.#put(this.#newPath(), entry),
      () => this.#put(path, this.#newEntry()),
      () => this.#put(`${path}/${this.#newName()}`, this.#newEntry()),
      () => this.#put(folder, this.#newEntry()),
      () => this.#remove(random.pick([path, folder])),
      () => this.#flipMode(path, entry),
    ])();
  }

  #rewrite(path, entry) {
    const random = this.#random;
    const lines = entry.content.split(/(?<=\n)/);
    random.several(1, 3, () => lines.splice(random.between(0, lines.length), random.between(0, 2), this.#newText(3)));
    const edited = lines.join('');
    const content = random.pick([
      edited,
      edited,
      edited.replace(/\n$/, ''),
      entry.content.replace(/\r?\n/g, random.pick(['\n', '\r\n'])),
      this.#newContent(),
    ]);
    this.entries.set(path, { ...entry, content });
    this.#fill(path, content);
  }

  #flipMode(path, entry) {
    if (entry.link || this.#textOnly) return;
    this.entries.set(path, { ...entry, executable: !entry.executable });
    this.#script.push(`chmod ${entry.executable ? 644 : 755} ./${quoted(path)}`);
  }

  #put(path, entry) {
    this.#remove([...this.entries.keys()].find((other) => path.startsWith(`${other}/`)) ?? path);
    this.entries.set(path, entry);
    this.#script.push(`mkdir -p ./${quoted(dirname(path))}`);
    if (entry.link) this.#script.push(`ln -s -- ${quoted(entry.link)} ./${quoted(path)}`);
    else this.#fill(path, entry.content);
    if (entry.executable) this.#script.push(`chmod 755 ./${quoted(path)}`);
  }

  #fill(path, content) {
    this.#script.push(`echo ${bytes(content).toString('base64')} | base64 -d >./${quoted(path)}`);
  }

  #remove(path) {
    for (const other of this.entries.keys()) {
      if (other === path || other.startsWith(`${path}/`)) this.entries.delete(other);
    }
    this.#script.push(`rm -rf ./${quoted(path)}`);
  }

  #newName() {
    const random = this.#random;
    return random.several(1, 4, () => random.pick(random.pick([PLAIN_NAME_PARTS, ODD_NAME_PARTS]))).join('');
  }

  #newPath() {
    const random = this.#random;
    const folder = random.pick(['.', ...[...this.entries.keys()].map(dirname)]);
    const names = random.several(1, 2, () => this.#newName());
    return (folder === '.' || folder.length > 500 ? names : [folder, ...names]).join('/');
  }

  #newEntry() {
    const random = this.#random;
    if (this.#textOnly) return { content: this.#newContent(), executable: false };
    if (random.chance(0.8)) return { content: this.#newContent(), executable: random.chance(0.25) };
    return { link: random.pick(['', '', '../', '/nowhere/']) + random.pick([this.#newName(), '.', this.#newPath()]) };
  }

  #newContent() {
    const random = this.#random;
    const text = random.pick([`first\n${this.#newText(40)}`, `${this.#newText(40)}unended`]);
    if (this.#textOnly || random.chance(0.5)) return text;
    return random.pick([
      '',
      '\n',
      random.bytes(random.between(1, 120)).toString('latin1'),
      random.bytes(random.between(1, 100_000)).toString('latin1'),
      random.pick(['', 'padding\n'.repeat(1100)]) + text + random.pick(NOT_TEXT),
    ]);
  }

  #newText(mostLines) {
    const random = this.#random;
    const endings = random.pick([['\n'], ['\n'], ['\r\n'], ['\n', '\r\n']]);
    return random.several(0, mostLines, () => random.pick(LINES) + random.pick(endings)).join('');
  }
}

/** What is on disk, in the form of `RandomTree.entries`, without `.git` and empty folders. */
export function readEntries(root, folder = '', entries = new Map()) {
  for (const name of readdirSync(bytes(`${utf8(root)}/${folder}`), 'latin1')) {
    if (name === '.git') continue;
    const path = bytes(`${utf8(root)}/${folder}${name}`);
    const stats = lstatSync(path);
    if (stats.isDirectory()) readEntries(root, `${folder}${name}/`, entries);
    else if (stats.isSymbolicLink()) entries.set(folder + name, { link: readlinkSync(path, 'latin1') });
    else entries.set(folder + name, { content: readFileSync(path, 'latin1'), executable: (stats.mode & 0o100) !== 0 });
  }
  return entries;
}
