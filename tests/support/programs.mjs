// The distribution's programs, fetched when a test first needs them. Each function gives a path.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const pathFrom = (script, args) =>
  execFileSync(fileURLToPath(new URL(script, import.meta.url)), args, { encoding: 'utf8' }).trim();

/** `otherPackage` holds it in releases that have no package of its own name. */
export const packagedProgram = (name, otherPackage = name) => pathFrom('packaged-program', [name, otherPackage]);

export const browserProgram = () => pathFrom('browser-program', []);
