// Import this first. It gives the tests of sandboxes with no engine a folder that an ordinary user can take over.
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const repository = fileURLToPath(new URL('../..', import.meta.url));

// Not in /tmp, of which a sandbox has its own.
export const scratch = (process.env.TMPDIR = mkdtempSync('/var/tmp/sandbox-mcp-host-'));
process.on('exit', () => execFileSync('sh', ['-c', 'chmod -R u+rwX "$0"; rm -rf "$0"', scratch]));

/** Copies a program to where any user can run it, and gives its new folder. */
export function provide(path, folder, name) {
  mkdirSync(join(scratch, folder), { recursive: true });
  copyFileSync(path, join(scratch, folder, name));
  return join(scratch, folder);
}

const binary = resolve(repository, process.env.SANDBOX_TEST_BINARY || 'build/sandbox-mcp');
process.env.SANDBOX_TEST_BINARY = join(provide(binary, 'server', 'sandbox-mcp'), 'sandbox-mcp');
