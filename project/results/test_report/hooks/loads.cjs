// Reports which of the project's files Node runs, since a linter or Jest's index opens files without running them.
// It is loaded only after an edit, and then also into what the tests start.
'use strict';

const children = require('child_process');
const fs = require('fs');
const Module = require('module');
const { dirname, resolve } = require('path');
const { fileURLToPath } = require('url');
const vm = require('vm');

// Tests may replace these.
const { existsSync, openSync, readFileSync, statSync, writeSync } = fs;
const { SANDBOX_TESTS_LOADS: report, SANDBOX_TESTS_WORKSPACE: workspace } = process.env;
const editedPackages = (process.env.SANDBOX_TESTS_PACKAGES || '').split(' ');
const seen = new Set();
let descriptor;

function add(name, modified) {
  descriptor = descriptor || openSync(report, fs.constants.O_WRONLY | fs.constants.O_APPEND);
  writeSync(descriptor, JSON.stringify({ event: 'loaded', name, modified_ns: String(modified) }) + '\n');
}

function packageOf(path) {
  const installed = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path);
  if (installed) return installed[1];
  for (let folder = dirname(path); folder !== '/'; folder = dirname(folder)) {
    const name = existsSync(folder + '/package.json') && JSON.parse(readFileSync(folder + '/package.json', 'utf8')).name;
    if (name) return name;
  }
}

/** It is installed from an edited package, or belongs to no package and lies where no tool does. */
function isCopy(path) {
  const name = packageOf(path);
  return name ? editedPackages.includes(name) : !/^\/(usr|opt)\/|\/\./.test(path);
}

function note(file) {
  const path = resolve(String(file).startsWith('file:') ? fileURLToPath(String(file)) : file);
  if (seen.has(path)) return;
  seen.add(path);
  if (path.startsWith(workspace + '/') && !path.includes('/node_modules/')) {
    add(path.slice(workspace.length + 1), statSync(path, { bigint: true }).mtimeNs);
  } else if (/\.[cm]?js$/.test(path) && isCopy(path)) {
    const { mtime, mtimeNs, ctimeNs } = statSync(path, { bigint: true });
    // A package's archive dates all its files in 1985.
    add(path, mtime.getFullYear() < 2000 ? ctimeNs : mtimeNs);
  }
}

/** `observe` gets the arguments of each call. */
function watch(owner, name, observe) {
  const observing = (act) => (target, second, third) => {
    try {
      observe(...(act === Reflect.apply ? third : second));
    } catch (_) {
      // The call names no file, or the job has ended.
    }
    return act(target, second, third);
  };
  const traps = { apply: observing(Reflect.apply), construct: observing(Reflect.construct) };
  if (owner[name]) owner[name] = new Proxy(owner[name], traps);
}

const noteNamed = (options) => options && note(options.filename || options.identifier || options);

/** Node's own hooks for ES modules would change how the project's loaders work. */
const noteImport = (file) => file.href && new Error().stack.includes('node:internal/modules/esm/') && note(file);

function noteIfUnhooked(variables) {
  if (!variables.includes(__filename) || !variables.includes(report)) add('', 0);
}

if (report && workspace) {
  watch(Module.prototype, 'load', note);
  watch(fs, 'openSync', noteImport);
  watch(fs.promises, 'readFile', noteImport);
  // That is how a file is served to a browser.
  watch(fs, 'createReadStream', note);
  // Jest and Vitest run files themselves.
  for (const name of ['Script', 'SourceTextModule', 'runInThisContext']) watch(vm, name, (_code, it) => noteNamed(it));
  for (const name of ['compileFunction', 'runInContext', 'runInNewContext']) {
    watch(vm, name, (_code, _other, it) => noteNamed(it));
  }
  watch(children.ChildProcess.prototype, 'spawn', (options) => noteIfUnhooked(options.envPairs.join()));
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) {
    watch(children, name, (...words) => noteIfUnhooked(JSON.stringify(Object(words.pop()).env || process.env)));
  }
}
