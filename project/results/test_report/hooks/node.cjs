// Node loads this into each of a test job's processes. Those that are test runners note their start and their end in
// the job's report, as project/results/test_report/own_reports.hpp describes it.
'use strict';

const { EventEmitter } = require('events');
const { openSync, readFileSync, writeSync } = require('fs');
const os = require('os');
const { resolve } = require('path');

const report = process.env.SANDBOX_TESTS_REPORT;
// CTest, Cargo and Meson set these for their tests, which they count themselves.
const outerRunners = ['CTEST_INTERACTIVE_DEBUG_MODE', 'CARGO_MANIFEST_DIR', 'MESON_TEST_ITERATION'];
const isInOuterRunner = outerRunners.some((name) => process.env[name]);

// It stays open, since tests may replace the whole file system.
let descriptor;

function add(runner, event, fields) {
  try {
    descriptor = descriptor || openSync(report, 'a', 0o600);
    writeSync(descriptor, JSON.stringify(Object.assign({ runner, event }, fields)) + '\n');
  } catch (_) {
    // The server then goes by the output alone.
  }
}

/** What a test starts is no run of its own, and needs no hook. */
function start(runner, fields) {
  delete process.env.SANDBOX_TESTS_REPORT;
  const options = (process.env.NODE_OPTIONS || '').replace(`--require=${__filename}`, '').trim();
  if (options) process.env.NODE_OPTIONS = options;
  else delete process.env.NODE_OPTIONS;
  add(runner, 'start', fields);
}

/** Some runners start a worker for each entry of `os.cpus()`, which lists the whole machine's. */
function listOwnCoresOnly() {
  const { cpus, availableParallelism } = os;
  if (availableParallelism) os.cpus = () => cpus().slice(0, availableParallelism());
}

/** Returns a check for whether `process.exit` was called from a place that `counts`: by default, not by Node. */
function watchForExit(counts = (caller) => !caller.includes('node:internal/test_runner')) {
  const exit = process.exit;
  let wasCalled = false;
  process.exit = function (...code) {
    const caller = String(new Error().stack).split('\n')[2] || '';
    wasCalled = wasCalled || counts(caller);
    return exit.apply(process, code);
  };
  return () => wasCalled;
}

const loadedNodeTest = () => process.moduleLoadList.includes('NativeModule test');
const usesNodeTest = () => process.moduleLoadList.includes('NativeModule internal/test_runner/harness');

/** Of Node's own reporters, only this one gives no summary. */
function reportsInDots() {
  try {
    const words = readFileSync(`/proc/${process.ppid}/cmdline`, 'utf8').replace(/\0/g, ' ');
    return String(words.match(/(?<=--test-reporter[= ])\S+/g)) === 'dot';
  } catch (_) {
    return false;
  }
}

/** As Node counts them, which takes a file with no tests for one. */
function reportEach(tests, exitCode) {
  const counted = tests.filter((test) => test.parent && !test.filtered && test.reportedType !== 'suite');
  if (!tests.some((test) => test.parent) && exitCode === 0) add('node:test', 'passed');
  for (const { skipped, isTodo, passed, name, error, loc } of counted) {
    const failure = { name: name.slice(0, 300), message: String(error && (error.cause || error)).slice(0, 300) };
    if (skipped || isTodo || passed) add('node:test', skipped || isTodo ? 'skipped' : 'passed');
    else add('node:test', 'failed', Object.assign(failure, loc));
  }
}

/** `node --test` takes a file that exits with 0 for a pass, whatever became of its tests. */
function watchTestFile() {
  start('node:test', { run: process.ppid });
  const isCounting = reportsInDots();
  if (isCounting) add('node:test', 'counting', { run: process.ppid });
  const tests = [];
  const init = (_id, type, _trigger, resource) => type === 'Test' && tests.push(resource);
  require('async_hooks').createHook({ init }).enable();
  const exitWasCalled = watchForExit();
  // Node prints no summary while a file whose tests have ended is kept alive by what they left open.
  let isIdle = false;
  const noteIdle = (idle) => {
    if (idle !== isIdle) add('node:test', idle ? 'idle' : 'busy');
    isIdle = idle;
  };
  setInterval(() => noteIdle(tests.length > 1 && tests.every((test) => !test.parent || test.endTime)), 500).unref();
  process.on('exit', (code) => {
    noteIdle(false);
    const isSettled = (test) => !test.parent || (test.endTime && (test.passed || test.isTodo));
    const wasCutShort = tests.some((test) => test.parent) ? !tests.every(isSettled) : loadedNodeTest();
    if (code === 0 && exitWasCalled() && wasCutShort) add('node:test', 'exited', { name: process.argv[1] });
    if (isCounting) reportEach(tests, code);
    add('node:test', 'end', { failed: code !== 0 });
  });
}

/** Any script may turn out to use node:test. */
function watchScript() {
  process.on('uncaughtExceptionMonitor', () => {
    const isHandled = process.listenerCount('uncaughtException') > 0 || process.hasUncaughtExceptionCaptureCallback();
    // After code on the command line, that word is only an argument.
    const hasScript = process.argv[1] && !process.execArgv.some((word) => /^(?:-[ep]+$|--(?:eval|print)\b)/.test(word));
    if (hasScript && !isHandled) add('', 'crashed', { name: process.argv[1] });
  });
  const exitWasCalled = watchForExit();
  process.on('exit', (code) => {
    if (usesNodeTest()) add('node:test', 'script', { run: process.pid, exited: code === 0 && exitWasCalled() });
  });
}

function describeFailure(test, error) {
  const frames = String(error && error.stack).split('\n');
  const places = frames.map((frame) => /^\s+at (?:.*\()?(?:file:\/\/)?([^()]+):(\d+):\d+\)?$/.exec(frame));
  const [, file, line] = places.find((place) => place && !/node_modules|^node:/.test(place[1])) || [];
  // The server reads only the first 4,096 bytes of a line.
  const fields = { name: test.fullTitle().slice(0, 300), message: String(error).slice(0, 300), line: Number(line) };
  return Object.assign(fields, { file: resolve(file || test.file || '') });
}

/** Mocha's tests print among its own lines. Its runner is no export of the program, but announces its start. */
function watchMocha() {
  const emit = EventEmitter.prototype.emit;
  let hasRunner = false;
  EventEmitter.prototype.emit = function (event, ...more) {
    if (event === 'start' && /Runner$/.test(this.constructor.name) && this.suite) {
      EventEmitter.prototype.emit = emit;
      hasRunner = true;
      let left = this.total;
      add('mocha', 'counting');
      this.on('pass', () => add('mocha', 'passed'));
      this.on('pending', () => add('mocha', 'skipped'));
      this.on('fail', (test, error) => add('mocha', 'failed', describeFailure(test, error)));
      this.on('test end', () => left--);
      this.once('end', () => add('mocha', 'end', { tests_left: left }));
    }
    return emit.call(this, event, ...more);
  };
  process.on('exit', (code) => hasRunner || add('mocha', 'end', { failed: code !== 0 }));
}

/** Jest passes a test's `process.exit` on to the real one, and then prints no summary. */
function watchSummarisingRunner(runner) {
  const testExited = watchForExit((caller) => caller.includes('jest-runner'));
  process.on('exit', (code) => {
    if (testExited()) add(runner, 'exited');
    add(runner, 'end', { failed: code !== 0 });
  });
}

function watch() {
  const [, program = '', ...words] = process.argv;
  const named =
    /\/(?:\.bin|bin|vitest)\/_?(jest|vitest|mocha|ava)(?:\.[cm]?js)?$/.exec(program) ||
    /\/(ava)\/entrypoints\/cli\.m?js$/.exec(program);
  const runsNoTests = /^(?:--(?:version|help|listTests|showConfig|clearCache|init)|list|bench|init|reset-cache)$/;
  if (process.env.NODE_TEST_CONTEXT) {
    watchTestFile();
  } else if (named && !words.some((word) => runsNoTests.test(word))) {
    start(named[1]);
    if (named[1] === 'mocha') watchMocha();
    else watchSummarisingRunner(named[1]);
  } else if (!process.execArgv.includes('--test')) {
    watchScript();
  }
}

listOwnCoresOnly();
if (report && !isInOuterRunner && require('worker_threads').isMainThread) watch();
