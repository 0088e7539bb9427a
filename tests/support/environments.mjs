// A server that builds environments on the tests' image, from a mirror and from nowhere else.
const TOOLCHAINS = ['node', 'python', 'go', 'rust', 'java', 'ruby', 'cpp'];

export const TOOLCHAINS_IMAGE = 'sandbox-test/toolchains';

/** The server's variables. `hosts` are all that it may reach. */
export const buildingFrom = (...hosts) => ({
  SANDBOX_MCP_DEFAULT_ENVIRONMENT: undefined,
  SANDBOX_MCP_TOOLCHAIN_IMAGES: JSON.stringify(Object.fromEntries(TOOLCHAINS.map((name) => [name, TOOLCHAINS_IMAGE]))),
  SANDBOX_MCP_ALLOWED_HOSTS: hosts.join(),
  SANDBOX_MCP_MAX_WAIT_SECONDS: '0',
});

/** For the client, which by itself gives up on a call after a minute. */
export const PATIENTLY = { timeout: 600_000 };
