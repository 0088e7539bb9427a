import { readFileSync, readdirSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { gzipSync } from 'node:zlib';
import { digest, tar, tarGz } from './archives.mjs';
import { Registry, lines, readText, stockFiles, stockFolder, text } from './registry.mjs';

const versionYaml = (version) => `!ruby/object:Gem::Version {version: "${version}"}`;

function requirementYaml(bounds) {
  const pairs = bounds.map((bound) => bound.split(' ')).map(([sign, version]) => `["${sign}", ${versionYaml(version)}]`);
  return `!ruby/object:Gem::Requirement {requirements: [${pairs.join(', ')}]}`;
}

function specification(name, version, paths, needs) {
  const dependencies = needs.map(
    ([gem, bounds]) =>
      `!ruby/object:Gem::Dependency {name: ${gem}, type: !ruby/symbol runtime, requirement: ${requirementYaml(bounds)}}`,
  );
  return `--- !ruby/object:Gem::Specification
name: ${name}
version: ${versionYaml(version)}
platform: ruby
authors: [mirror]
summary: A test package
date: 2020-01-01 00:00:00.000000000 Z
bindir: exe
require_paths: [lib]
files: ${JSON.stringify(paths)}
executables: ${JSON.stringify(paths.filter((path) => path.startsWith('exe/')).map((path) => basename(path)))}
extensions: ${JSON.stringify(paths.filter((path) => path.endsWith('extconf.rb')))}
dependencies: [${dependencies.join(', ')}]
required_ruby_version: ${requirementYaml(['>= 0'])}
required_rubygems_version: ${requirementYaml(['>= 0'])}
rubygems_version: 3.3.15
specification_version: 4
`;
}

function readTree(root) {
  const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name)).sort();
  return Object.fromEntries(paths.map((path) => [relative(root, path), readFileSync(path)]));
}

/** The name and the version in each of the stock's specifications. */
const stocked = () => stockFiles('gems/specifications', '.gemspec').map((path) => path.match(/([^/]+)-([^/-]+)\.gemspec$/));

export class Gems extends Registry {
  #names = new Set();

  /** `dependencies` is like `{ rake: ['>= 13'] }`. A file named extconf.rb runs at install time. */
  publish(name, { version = '1.0.0', dependencies = {}, files = { [`lib/${name}.rb`]: "WORD = 'hello'\n" } } = {}) {
    const needs = Object.entries(dependencies).sort();
    const metadata = gzipSync(specification(name, version, Object.keys(files), needs));
    const bytes = tar({ 'metadata.gz': metadata, 'data.tar.gz': tarGz(files) });
    this.#names.add(name);
    return this.add(`gems/${name}-${version}.gem`, bytes, { name, version, needs, sha256: digest('sha256', bytes) });
  }

  addStock(name) {
    for (const { input, 2: version } of stocked().filter((found) => found[1] === name)) {
      const needs = [...readText(input).matchAll(/add_runtime_dependency\(%q<(.+?)>.*?(\[.*\])/g)];
      const dependencies = Object.fromEntries(
        needs.map(([, gem, bounds]) => [gem, JSON.parse(bounds.replaceAll('.freeze', ''))]),
      );
      const files = readTree(join(stockFolder('gems'), 'gems', `${name}-${version}`));
      this.publish(name, { version, dependencies, files });
    }
  }

  owner(path) {
    return path.match(/^gems\/(.+)-[^-]+\.gem$/)?.[1];
  }

  #info(name) {
    const entry = ({ version, needs, sha256 }) =>
      `${version} ${needs.map(([gem, bounds]) => `${gem}:${bounds.join('&')}`).join()}|checksum:${sha256}`;
    return lines(['---', ...this.releases(name).map(entry)]);
  }

  #versions() {
    const names = [...new Set([...this.#names, ...stocked().map((found) => found[1])])].sort();
    const numbers = (name) => this.releases(name).map(({ version }) => version);
    const entries = names.map((name) => `${name} ${numbers(name).join()} ${digest('md5', this.#info(name))}`);
    return lines(['created_at: 2020-01-01T00:00:00Z', '---', ...entries]);
  }

  index(path) {
    const name = path.match(/^info\/(.+)/)?.[1];
    const body = path === 'versions' ? this.#versions() : name && this.releases(name).length && this.#info(name);
    // Bundler checks what it got against the tag.
    return body ? { ...text(body), headers: { ETag: `"${digest('md5', body)}"` } } : undefined;
  }

  settings() {
    const { url, token, authorityFile } = this;
    const host = new URL(url).hostname.toUpperCase().replaceAll('.', '__').replaceAll('-', '___');
    return {
      '.bundle/config': lines([
        '---',
        `BUNDLE_MIRROR__ALL: "${url}/"`,
        ...(token ? [`BUNDLE_${host}: "user:${token}"`] : []),
        ...(authorityFile ? [`BUNDLE_SSL_CA_CERT: "${authorityFile}"`] : []),
      ]),
    };
  }
}
