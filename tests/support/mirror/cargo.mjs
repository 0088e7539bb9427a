import { digest, tarGz, under } from './archives.mjs';
import { Registry, json, lines, text } from './registry.mjs';

const LIBRARY = { 'src/lib.rs': 'pub const WORD: &str = "hello";\n' };

export class Cargo extends Registry {
  /** `dependencies` maps names to requirements, and `build` is the text of build.rs. */
  publish(name, { version = '1.0.0', files = LIBRARY, dependencies = {}, build } = {}) {
    const needs = Object.entries(dependencies);
    const manifest = lines([
      `[package]\nname = "${name}"\nversion = "${version}"\nedition = "2021"\n\n[dependencies]`,
      ...needs.map(([crate, requirement]) => `${crate} = "${requirement}"`),
    ]);
    const content = { 'Cargo.toml': manifest, ...files, ...(build && { 'build.rs': build }) };
    const bytes = tarGz(under(`${name}-${version}`, content));
    const fields = { name, version, needs, sha256: digest('sha256', bytes) };
    return this.add(`crates/${name}/${version}/download`, bytes, fields);
  }

  index(path) {
    if (path === 'config.json') {
      return json({ dl: `${this.url}/crates`, api: this.url, 'auth-required': Boolean(this.token) });
    }
    const entries = this.releases(path.split('/').at(-1)).map(({ name, version, needs, sha256 }) => {
      const usual = { features: [], optional: false, default_features: true, kind: 'normal' };
      const deps = needs.map(([crate, req]) => ({ name: crate, req, ...usual }));
      return JSON.stringify({ name, vers: version, deps, cksum: sha256, features: {}, yanked: false });
    });
    return entries.length ? text(lines(entries)) : undefined;
  }

  settings() {
    const { url, token, authorityFile } = this;
    return {
      '.cargo/config.toml': lines([
        '[source.crates-io]\nreplace-with = "mirror"',
        `[registries.mirror]\nindex = "sparse+${url}/"`,
        ...(token ? ['credential-provider = "cargo:token"'] : []),
        ...(authorityFile ? [`[http]\ncainfo = "${authorityFile}"`] : []),
      ]),
      ...(token && { '.cargo/credentials.toml': `[registries.mirror]\ntoken = "${token}"\n` }),
    };
  }
}
