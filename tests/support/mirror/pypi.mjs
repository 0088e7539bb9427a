import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { digest, tarGz, under, zip } from './archives.mjs';
import { Registry, lines, readText, stockFiles, text } from './registry.mjs';

const normalized = (name) => name.toLowerCase().replace(/[-_.]+/g, '-');

const nameOfFile = (file) => normalized(file.split('-')[0]);

export class Pypi extends Registry {
  /** What pip calls the index. */
  get indexUrl() {
    return `${this.url}/simple`;
  }

  /** A wheel. With `setup`, which is Python to run at install time, it is a source package. */
  publish(name, { version = '1.0.0', requires = [], files, setup } = {}) {
    const module = normalized(name).replaceAll('-', '_');
    const stem = `${module}-${version}`;
    const sources = files ?? { [`${module}.py`]: "WORD = 'hello'\n" };
    const metadata = lines([
      'Metadata-Version: 2.1',
      `Name: ${name}`,
      `Version: ${version}`,
      ...requires.map((requirement) => `Requires-Dist: ${requirement}`),
    ]);
    if (setup !== undefined) {
      const call = `setup(name='${name}', version='${version}', install_requires=${JSON.stringify(requires)})`;
      const build = {
        'PKG-INFO': metadata,
        'pyproject.toml': '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n',
        'setup.py': lines([setup, 'from setuptools import setup', call]),
      };
      return this.#add(`${stem}.tar.gz`, tarGz(under(stem, { ...build, ...under('src', sources) })), version, metadata);
    }
    const WHEEL = lines(['Wheel-Version: 1.0', 'Generator: mirror', 'Root-Is-Purelib: true', 'Tag: py3-none-any']);
    const content = { ...sources, ...under(`${stem}.dist-info`, { METADATA: metadata, WHEEL }) };
    const record = Object.entries(content).map(
      ([path, bytes]) => `${path},sha256=${digest('sha256', bytes, 'base64url')},${Buffer.byteLength(bytes)}`,
    );
    content[`${stem}.dist-info/RECORD`] = lines([...record, `${stem}.dist-info/RECORD,,`]);
    return this.#add(`${stem}-py3-none-any.whl`, zip(content), version, metadata);
  }

  addStock(name) {
    for (const path of stockFiles('pypi', '.whl')) {
      const file = basename(path);
      if (nameOfFile(file) === name) this.#add(file, readFileSync(path), file.split('-')[1], readText(`${path}.metadata`));
    }
  }

  #add(file, bytes, version, metadata) {
    const python = metadata.match(/^Requires-Python: (.*)/m)?.[1];
    const fields = { name: nameOfFile(file), version, file, python, sha256: digest('sha256', bytes) };
    return this.add(`files/${file}`, bytes, fields);
  }

  owner(path) {
    return path.startsWith('files/') && nameOfFile(basename(path));
  }

  index(path) {
    const name = path.match(/^simple\/([^/]+)\/?$/)?.[1];
    const links = (name ? this.releases(normalized(name)) : []).map(({ url, sha256, file, python = '' }) => {
      const needs = python && ` data-requires-python="${python.replaceAll('<', '&lt;').replaceAll('>', '&gt;')}"`;
      return `<a href="${url}#sha256=${sha256}"${needs}>${file}</a>`;
    });
    return links.length ? text(lines(['<!DOCTYPE html>', ...links]), 'text/html') : undefined;
  }

  settings() {
    const { url, urlWithLogin, authorityFile } = this;
    const trust = authorityFile ? `cert = ${authorityFile}` : `trusted-host = ${new URL(url).host}`;
    return {
      '.config/pip/pip.conf': lines(['[global]', `index-url = ${urlWithLogin}/simple`, trust]),
      '.config/pdm/config.toml': lines([
        '[pypi]',
        `url = "${urlWithLogin}/simple"`,
        ...(authorityFile ? [`ca_certs = "${authorityFile}"`] : []),
      ]),
      '.config/uv/uv.toml': lines(['[[index]]', `url = "${urlWithLogin}/simple"`, 'default = true']),
    };
  }
}
