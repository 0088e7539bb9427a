// The distribution's programs, fetched when a test first needs them. Each function gives a path.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const pathFrom = (script, args) =>
  execFileSync(fileURLToPath(new URL(script, import.meta.url)), args, { encoding: 'utf8' }).trim();

/** It is looked for in those packages, and then in the one of its own name. */
export const packagedProgram = (name, ...packages) => pathFrom('packaged-program', [name, ...packages]);

export const browserProgram = () => pathFrom('browser-program', []);

export const recentGit = () => pathFrom('recent-git', []);

export function node22() {
  const cached = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'sandbox-mcp/node/bin/node');
  const node = parseInt(process.versions.node) >= 22 ? process.execPath : cached;
  assert.ok(existsSync(node), 'this needs Node 22, which ./dev test installs');
  return node;
}
