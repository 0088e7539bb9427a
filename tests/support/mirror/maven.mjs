import { readFileSync, statSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { digest, zip } from './archives.mjs';
import { Registry, stockFolder, text } from './registry.mjs';

export class Maven extends Registry {
  /** `name` is GROUP:ARTIFACT. The jar holds a resource by default, since a class would need a compiler. */
  publish(name, { version = '1.0.0', files = { 'word.txt': 'hello' } } = {}) {
    const [group, artifact] = name.split(':');
    const stem = `${group.replaceAll('.', '/')}/${artifact}/${version}/${artifact}-${version}`;
    const coordinates = `<groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version>`;
    this.add(`${stem}.pom`, `<project><modelVersion>4.0.0</modelVersion>${coordinates}</project>\n`, {});
    return this.add(`${stem}.jar`, zip(files), { name, version, coordinates });
  }

  index(path) {
    const [, summed, algorithm] = path.match(/^(.*)\.(sha1|md5)$/) ?? [];
    if (summed) return this.get(summed) && text(digest(algorithm, this.get(summed).body));
    const file = join(stockFolder('maven'), normalize(`/${path}`));
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
    return text(readFileSync(file), 'application/octet-stream');
  }

  settings() {
    const login = `<server><id>mirror</id><username>user</username><password>${this.token}</password></server>`;
    return {
      '.m2/settings.xml': `<settings>
  <mirrors><mirror><id>mirror</id><mirrorOf>*</mirrorOf><url>${this.url}</url></mirror></mirrors>
  <servers>${this.token ? login : ''}</servers>
</settings>
`,
    };
  }
}
