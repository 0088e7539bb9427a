import { digest, under, zip } from './archives.mjs';
import { Registry, json, lines, text } from './registry.mjs';

/** As go.sum has it. */
function treeHash(files) {
  const paths = Object.keys(files).sort();
  return `h1:${digest('sha256', lines(paths.map((path) => `${digest('sha256', files[path])}  ${path}`)), 'base64')}`;
}

const escaped = (name) => name.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);

export class Go extends Registry {
  /** `name` is a module's path, such as example.com/greeting. The release's `sums` are its lines of go.sum. */
  publish(name, { version = 'v1.0.0', files } = {}) {
    const sources = files ?? { 'word.go': `package ${name.match(/\w+$/)}\n\nconst Word = "hello"\n` };
    const mod = sources['go.mod'] ?? `module ${name}\n\ngo 1.21\n`;
    const content = under(`${name}@${version}`, { ...sources, 'go.mod': mod });
    const sums = lines([
      `${name} ${version} ${treeHash(content)}`,
      `${name} ${version}/go.mod ${treeHash({ 'go.mod': mod })}`,
    ]);
    return this.add(`${escaped(name)}/@v/${version}.zip`, zip(content), { name, version, mod, sums });
  }

  index(path) {
    const [name, query] = path.replace(/!(.)/g, (_, letter) => letter.toUpperCase()).split('/@');
    const releases = this.releases(name);
    const info = ({ version }) => json({ Version: version, Time: '2020-01-01T00:00:00Z' });
    if (!releases.length) return undefined;
    if (query === 'v/list') return text(lines(releases.map(({ version }) => version)));
    if (query === 'latest') return info(releases.at(-1));
    for (const release of releases) {
      if (query === `v/${release.version}.info`) return info(release);
      if (query === `v/${release.version}.mod`) return text(release.mod);
    }
    return undefined;
  }

  /** Go sends a login over HTTPS only. */
  settings() {
    return {
      '.config/go/env': lines([`GOPROXY=${this.url}`, 'GOSUMDB=off']),
      ...(this.token && {
        '.netrc': lines(
          // Go looks for the port too, and other programs do not.
          ['host', 'hostname'].map((part) => `machine ${new URL(this.url)[part]} login user password ${this.token}`),
        ),
      }),
    };
  }
}
