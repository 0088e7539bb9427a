// A server whose user has a package mirror, with a token for it.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { resolvingTestNames, trustingOrigins } from './origins.mjs';
import { serverFor } from './server.mjs';

export const TOKEN = 'token-of-the-mirror-4711';

/** The user's npm has `mirror` for its registry, under /npm/. */
export async function serverWithMirror(t, mirror, env) {
  const server = await serverFor(t, { env: { ...resolvingTestNames, ...trustingOrigins, ...env } });
  const settings = `registry=${mirror.url}/npm/\n//${mirror.host}/npm/:_authToken=${TOKEN}\n`;
  writeFileSync(join(server.installation.home, '.npmrc'), settings);
  return server;
}
