#!/usr/bin/env node
// Starts the program of this platform's package, and ends as it does.
const { spawn } = require('node:child_process');
const { optionalDependencies } = require('./package.json');

function fail(message) {
  console.error(`sandbox-mcp: ${message}`);
  process.exit(1);
}

function findProgram() {
  const name = `sandbox-mcp-${process.platform}-${process.arch}`;
  if (!(name in optionalDependencies)) {
    fail(`there is no build for ${process.platform} on ${process.arch}. Run the server in a container, or in WSL.`);
  }
  try {
    return require.resolve(`${name}/bin/sandbox-mcp`);
  } catch {
    return fail(`the package ${name} is missing. Install again, without --omit=optional. On Linux it needs glibc.`);
  }
}

const program = findProgram();
// From Node 22.15 on, the program takes this process's place. The rest is for older ones.
process.execve?.(program, [program, ...process.argv.slice(2)], process.env);

const child = spawn(program, process.argv.slice(2), { stdio: 'inherit' });
child.on('error', (error) => fail(`cannot start ${program}: ${error.message}`));

// A terminal sends Ctrl-C to both processes, and the program takes a second one as the order to end at once.
const hasTerminal = [0, 1, 2].some(require('node:tty').isatty);
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => (signal === 'SIGINT' && hasTerminal) || child.kill(signal));
}
child.on('exit', (code, signal) => {
  process.exitCode = code ?? 128 + require('node:os').constants.signals[signal];
  if (!signal) return;
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
