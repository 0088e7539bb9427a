import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const repository = fileURLToPath(new URL('../..', import.meta.url));

export const binary = resolve(repository, process.env.SANDBOX_TEST_BINARY || 'build/sandbox-mcp');

export const portableBinary = join(dirname(binary).replace(/\/portable$/, ''), 'portable/sandbox-mcp');

/** An example's project folder, and a reader for the fixes that lie beside it. */
export function example(name) {
  const folder = join(repository, 'examples', name);
  return {
    project: join(folder, 'project'),
    readFix: (file) => readFileSync(join(folder, 'fixes', file), 'utf8'),
  };
}
