// A small world around an engine of the test's own, so that a sandbox has something of each kind to reach. All of it
// is in private network namespaces. The public addresses are those that are reserved for documentation.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { after } from 'node:test';
import { promisify } from 'node:util';

export const PUBLIC = '203.0.113.2';
export const HOSTS_PUBLIC = '203.0.113.1';
export const PRIVATE = '192.168.77.2';
/** Gives `PUBLIC` for every name. So does `PRIVATE`. */
export const RESOLVER = '192.168.77.53';
export const PUBLIC_V6 = '2001:db8::2';
export const PRIVATE_V6 = 'fd00::2';

// It serves HTTP on every address, and DNS on those in its arguments, until its input closes.
const MACHINE = `
  for (const address of process.argv.slice(1)) {
    const socket = dgram.createSocket('udp4').bind(53, address);
    socket.on('message', (query, peer) => {
      const question = query.subarray(12, query.indexOf(0, 12) + 5);
      const record = question.at(-3) === 1 ? [192, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, ${PUBLIC.split('.')}] : [];
      const header = [query[0], query[1], 129, 128, 0, 1, 0, record.length ? 1 : 0, 0, 0, 0, 0];
      socket.send(Buffer.from([...header, ...question, ...record]), peer.port, peer.address);
    });
  }
  http.createServer((request, response) => response.end('served')).listen(80, () => console.log(process.pid));
  process.stdin.on('end', () => process.exit()).resume();
`;

/** `inside` is from `useOwnEngine`. The host and a second machine then serve until the test file ends. */
export async function surround([program, ...inside]) {
  const shellIn = (pid, script) => promisify(execFile)(program, [...inside, 'nsenter', '-nt', pid, 'sh', '-ec', script]);
  async function startMachine(prefix, resolvers) {
    const args = [...inside, ...prefix, process.execPath, '-e', MACHINE, ...resolvers];
    const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
    after(() => child.stdin.end());
    const [said] = await Promise.race([once(child.stdout, 'data'), once(child, 'exit')]);
    if (!Buffer.isBuffer(said)) throw new Error(`the listener ended with code ${said}`);
    return String(said).trim();
  }

  const host = await startMachine([], []);
  const setUp = `
    ip link set lo up
    ip link add uplink type veth peer name world netns ${host}
    for address in ${PUBLIC} ${PRIVATE} ${RESOLVER}; do ip address add $address/24 dev uplink; done
    ip link set uplink up
    exec "$@"`;
  const other = await startMachine(['unshare', '--net', 'sh', '-ec', setUp, 'sh'], [RESOLVER, PRIVATE]);
  await shellIn(
    host,
    `for address in ${HOSTS_PUBLIC} 192.168.77.1; do ip address add $address/24 dev world; done; ip link set world up`,
  );

  return {
    /** Joins one process's network to the second machine by IPv6, which the engine's own networks lack. */
    async linkByIpv6(pid) {
      const bringUp = (...addresses) =>
        `echo 0 >/proc/sys/net/ipv6/conf/six/disable_ipv6; ip link set six up
         for address in ${addresses.join(' ')}; do ip address add $address/64 dev six nodad; done`;
      await shellIn(other, `ip link add six type veth peer name six netns ${pid}; ${bringUp(PUBLIC_V6, PRIVATE_V6)}`);
      await shellIn(String(pid), bringUp('2001:db8::3', 'fd00::3'));
    },
    /** Resolves to what the host gets from a URL. */
    fetchFromHost: async (url) => (await shellIn(host, `curl -fsS --noproxy '*' ${url}`)).stdout,
  };
}
