// What the mirror's registries share.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where tests/support/mirror-stock has put the real tools of a registry. */
export function stockFolder(name) {
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'sandbox-mcp/mirror-stock', name);
  assert.ok(existsSync(folder), `${folder} is missing; run tests/support/mirror-stock`);
  return folder;
}

export const stockFiles = (name, suffix) =>
  readdirSync(stockFolder(name))
    .filter((file) => file.endsWith(suffix))
    .map((file) => join(stockFolder(name), file));

export const readText = (path) => readFileSync(path, 'utf8');

export const json = (value) => ({ type: 'application/json', body: JSON.stringify(value) });

export const text = (body, type = 'text/plain') => ({ type, body });

export const lines = (items) => items.map((item) => `${item}\n`).join('');

/**
 * A subclass has `publish(name, options)`, which returns the release; `settings()`, the user's files that name
 * the registry; and `index(path)`, which answers what is not a release's file.
 */
export class Registry {
  #releases = [];
  #files = new Map();
  #stocked = new Set();

  /** `url` has no slash at its end. */
  constructor(url, { token, authorityFile }) {
    Object.assign(this, { url, token, authorityFile });
  }

  /** The address with the token in it, for managers that take it so. */
  get urlWithLogin() {
    return this.token ? this.url.replace('://', `://user:${encodeURIComponent(this.token)}@`) : this.url;
  }

  /** Serves `bytes` at `path`, and lists the release under its `name`. */
  add(path, bytes, fields) {
    const release = { ...fields, url: `${this.url}/${path}` };
    this.#files.set(path, bytes);
    this.#releases = [...this.#releases.filter(({ url }) => url !== release.url), release];
    return release;
  }

  /** Adds the real tools of this name, if there are any. It is called when they are first asked for. */
  addStock() {}

  /** In the order in which they were published. */
  releases(name) {
    if (!this.#stocked.has(name)) this.addStock(name);
    this.#stocked.add(name);
    return this.#releases.filter((release) => release.name === name);
  }

  /** The package that a file belongs to, where it may be one of the stock. */
  owner() {}

  get(path) {
    if (this.owner(path)) this.releases(this.owner(path));
    const bytes = this.#files.get(path);
    return bytes ? text(bytes, 'application/octet-stream') : this.index(path);
  }
}
