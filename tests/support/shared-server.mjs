import { after } from 'node:test';
import { startServer } from './server.mjs';

/** A server for all the tests of a file, with room for the experiments that they leave behind. */
export async function sharedServer(env = {}) {
  const server = await startServer({ env: { SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS: '100', ...env } });
  after(() => server.close());
  return server;
}
