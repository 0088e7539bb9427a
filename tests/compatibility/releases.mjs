// Where the record of each release lies.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from '../support/paths.mjs';

export const RELEASES = join(repository, 'tests/compatibility/releases');

export function releases() {
  const versions = readdirSync(RELEASES);
  assert.notDeepEqual(versions, []);
  return versions.map((version) => ({ version, read: (file) => readFileSync(join(RELEASES, version, file), 'utf8') }));
}
