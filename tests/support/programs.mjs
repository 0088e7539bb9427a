// The distribution's programs, fetched when a test first needs them. Each function gives a path.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const pathFrom = (script, args) =>
  execFileSync(fileURLToPath(new URL(script, import.meta.url)), args, { encoding: 'utf8' }).trim();

/** It is looked for in those packages, and then in the one of its own name. */
export const packagedProgram = (name, ...packages) => pathFrom('packaged-program', [name, ...packages]);

export const browserProgram = () => pathFrom('browser-program', []);
