import { readFileSync } from 'node:fs';
import { digest, tarGz, under } from './archives.mjs';
import { Registry, json, lines, readText, stockFiles } from './registry.mjs';

// Long ago, since some managers pass over a young release.
const PUBLISHED = '2020-01-01T00:00:00.000Z';

export class Npm extends Registry {
  /** Other options go into package.json: `publish('a', { scripts: { postinstall: 'touch ran' } })`. */
  publish(name, { version = '1.0.0', files = { 'index.js': "module.exports = 'hello';\n" }, ...rest } = {}) {
    const manifest = { name, version, ...rest };
    return this.#add(manifest, tarGz(under('package', { 'package.json': JSON.stringify(manifest), ...files })));
  }

  addStock(name) {
    for (const file of stockFiles('npm', '.tgz')) {
      const manifest = JSON.parse(readText(`${file}.json`));
      if (manifest.name === name) this.#add(manifest, readFileSync(file));
    }
  }

  #add(manifest, bytes) {
    const { name, version } = manifest;
    const sums = { shasum: digest('sha1', bytes), integrity: `sha512-${digest('sha512', bytes, 'base64')}` };
    return this.add(`${name}/-/${name.split('/').at(-1)}-${version}.tgz`, bytes, { name, version, manifest, ...sums });
  }

  owner(path) {
    return path.split('/-/')[0];
  }

  index(path) {
    const [, name, wanted] = path.match(/^((?:@[^/]+\/)?[^/]+)(?:\/([^/]+))?$/) ?? [];
    const versions = {};
    for (const { version, manifest, url, shasum, integrity } of this.releases(name)) {
      const hasInstallScript = ['preinstall', 'install', 'postinstall'].some((script) => manifest.scripts?.[script]);
      versions[version] = { ...manifest, hasInstallScript, dist: { tarball: url, shasum, integrity } };
    }
    const numbers = Object.keys(versions).sort(new Intl.Collator('en', { numeric: true }).compare);
    const latest = numbers.at(-1);
    const version = versions[wanted && wanted !== 'latest' ? wanted : latest];
    if (!version) return undefined;
    const time = Object.fromEntries(['created', 'modified', ...numbers].map((key) => [key, PUBLISHED]));
    return json(wanted ? version : { name, 'dist-tags': { latest }, versions, time });
  }

  settings() {
    const { url, token, authorityFile } = this;
    return {
      '.npmrc': lines([
        `registry=${url}/`,
        ...(token ? [`${url.replace(/^https?:/, '')}/:_authToken=${token}`, 'always-auth=true'] : []),
        ...(authorityFile ? [`cafile=${authorityFile}`] : []),
      ]),
      '.yarnrc.yml': lines([
        `npmRegistryServer: "${url}"`,
        authorityFile ? `httpsCaFilePath: "${authorityFile}"` : `unsafeHttpWhitelist: ["${new URL(url).hostname}"]`,
        ...(token ? [`npmAuthToken: "${token}"`, 'npmAlwaysAuth: true'] : []),
      ]),
    };
  }
}
