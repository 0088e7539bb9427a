// pack.mjs VERSION INSTALLED OUTPUT PLATFORM...: writes the npm packages, and the server.json that names them.
// INSTALLED has each platform's installed tree.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const [version, installed, output, ...platforms] = process.argv.slice(2);
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const asJson = (value) => `${JSON.stringify(value, null, 2)}\n`;

const entry = JSON.parse(readFileSync(beside('../server.json'), 'utf8'));
// The MCP registry takes a name only from the account that it begins with.
if (process.env.GITHUB_REPOSITORY_OWNER) entry.name = `io.github.${process.env.GITHUB_REPOSITORY_OWNER}/sandbox-mcp`;
entry.version = entry.packages[0].version = version;
writeFileSync(join(output, 'server.json'), asJson(entry));

/** `files` gives the source of each path in the package. */
function pack(manifest, files) {
  const folder = mkdtempSync(join(tmpdir(), 'sandbox-mcp-npm-'));
  try {
    for (const [path, source] of Object.entries({ ...files, LICENSE: beside('../../LICENSE') })) {
      cpSync(source, join(folder, path), { recursive: true });
    }
    writeFileSync(join(folder, 'package.json'), asJson({ ...manifest, version, license: 'MIT' }));
    const options = ['--offline', '--no-update-notifier', '--silent', '--pack-destination', resolve(output)];
    execFileSync('npm', ['pack', ...options], { cwd: folder });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const optionalDependencies = {};
for (const platform of platforms) {
  const [os, cpu] = platform.replace('macos', 'darwin').replace('amd64', 'x64').split('-');
  const name = `sandbox-mcp-${os}-${cpu}`;
  const prefix = join(installed, `sandbox-mcp-${version}-${platform}`);
  optionalDependencies[name] = version;
  pack(
    {
      name,
      description: `The program of sandbox-mcp for ${platform}`,
      os: [os],
      cpu: [cpu],
      ...(os === 'linux' && { libc: ['glibc'] }),
      preferUnplugged: true,
    },
    { 'bin/sandbox-mcp': join(prefix, 'bin/sandbox-mcp'), licences: join(prefix, 'share/doc/sandbox-mcp/licences') },
  );
}
pack(
  {
    name: 'sandbox-mcp',
    description: entry.description,
    mcpName: entry.name,
    bin: { 'sandbox-mcp': 'launcher.cjs' },
    engines: { node: '>=18' },
    optionalDependencies,
  },
  { 'launcher.cjs': beside('launcher.cjs'), 'README.md': beside('../../README.md') },
);
