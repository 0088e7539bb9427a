// Stands before the server that its arguments name, and answers a call that it has heard before from memory.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const server = spawn(process.argv[2], process.argv.slice(3), { stdio: ['pipe', 'pipe', 'inherit'] });
const asked = new Map();
const results = new Map();

createInterface({ input: process.stdin })
  .on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    const question = `${method} ${params?.name}`;
    if (results.has(question)) {
      process.stdout.write(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${results.get(question)}}\n`);
      return;
    }
    asked.set(id, question);
    server.stdin.write(`${line}\n`);
  })
  .on('close', () => server.stdin.end());

createInterface({ input: server.stdout }).on('line', (line) => {
  const { id, result } = JSON.parse(line);
  if (result) results.set(asked.get(id), JSON.stringify(result));
  process.stdout.write(`${line}\n`);
});
