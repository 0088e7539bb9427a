// A run is judged by the built files that it really used, as they were at that time.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { makeRepository } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();
const ORIGINAL = 'module.exports = 42;\n';
const BROKEN = { 'src/index.js': 'module.exports = 0;\n' };
const REWORDED = { 'src/index.js': 'module.exports = 6 * 7;\n' };
const LINT = 'node --check src/index.js';
const SCAN = 'cat src/* dist/* >/dev/null';
const REPORT = 'mkdir -p build/coverage && echo >build/coverage/sorter.js';

const copyTo = (folder, name = 'index.js') => `mkdir -p ${folder} && cp src/index.js ${folder}/${name}`;
const testOf = (value) => `require('node:test').test('answer', async () => require('assert').equal(${value}, 42));`;
const loading = (path) => ({ 'a.test.js': testOf(`require('${path}')`) });

/** Builds, edits, and then checks the outcome of each command in turn. A command with no outcome is only run. */
async function check({ image = 'node22', tree, build = 'true', edits, runs }) {
  const files = { '.gitignore': 'dist\nbuild\nlib\nesm\n', 'src/index.js': ORIGINAL, ...tree };
  const experiment = await server.createExperiment({
    base_image: `sandbox-test/${image}`,
    project_path: makeRepository(server, files),
    setup_commands: [build],
  });
  for (const [path, content] of Object.entries(edits)) await experiment.call('write_sandbox_file', { path, content });
  for (const [command, outcome, reason = /built before the last change/] of runs) {
    if (!outcome) {
      await experiment.output(command);
      continue;
    }
    const { test_summary } = await experiment.call('run_tests', { command });
    assert.equal(test_summary.outcome, outcome, `${command}: ${test_summary.reason}`);
    if (outcome === 'unknown') assert.match(test_summary.reason, reason);
  }
  await experiment.call('destroy_experiment');
}

test('a build that comes after the tests excuses nothing, even if it is read again', () =>
  check({
    tree: loading('./dist'),
    build: copyTo('dist'),
    edits: BROKEN,
    runs: [
      [`${LINT} && chmod +x dist/index.js && node --test`, 'unknown'],
      ['cp -a dist saved && rm -r dist && mv saved dist'],
      [`node --test && ${copyTo('dist')} && ${SCAN}`, 'unknown'],
      ['node --test', 'failed'],
    ],
  }));

test('with no hook to tell, a build may compare its old output before the tests, but not follow them', () => {
  const build = 'sh update';
  return check({
    image: 'busybox',
    tree: { 'lib.sh': '', update: 'cmp -s lib.sh dist/lib.sh || cp lib.sh dist', suite: '. ./dist/lib.sh && echo "1 passed in 0.1s"' },
    build: `mkdir dist; ${build}`,
    edits: { 'lib.sh': '#\n' },
    runs: [
      [`${build} && sh suite`, 'passed'],
      ['sleep 0.1; echo >>lib.sh'],
      ['cat lib.sh >new && ! cmp -s new dist/lib.sh && mv new dist/lib.sh && sh suite', 'passed'],
      ['sleep 0.1; echo >>lib.sh'],
      [`sh suite && ${build}`, 'unknown'],
      ['sleep 0.1; echo >>lib.sh'],
      ['sh suite && rm -r dist && mkdir dist && cp lib.sh dist', 'unknown'],
    ],
  });
});

for (const [kind, folder, name, isCommitted] of [
  ['an ignored lib', 'lib', 'index.js'],
  ['any ignored folder', 'esm', 'index.js'],
  ['a bundle', 'build', 'bundle.js'],
  ['a committed dist', 'dist', 'bundle.js', true],
  ['a committed lib', 'lib', 'index.js', true],
]) {
  test(`neither a linter nor an HTML report hides that ${kind} is old`, () =>
    check({
      tree: { ...loading(`./${folder}/${name}`), ...(isCommitted && { '.gitignore': 'build\n', [`${folder}/${name}`]: ORIGINAL }) },
      build: isCommitted ? 'true' : copyTo(folder, name),
      edits: REWORDED,
      runs: [
        [`${LINT} && node --test && ${REPORT}`, 'unknown'],
        ['node --test', 'unknown'],
        [`${copyTo(folder, name)} && node --test`, 'passed'],
        ['node --test', 'passed'],
      ],
    }));
}

for (const image of ['node20', 'node22']) {
  test(`${image}: an old build may be scanned while the tests load the sources, but not loaded as well`, () => {
    const inVm = (path) => `vm.runInThisContext(fs.readFileSync('${path}', 'utf8'), { filename: path.resolve('${path}') })`;
    const alsoRuns = (code) => `node --test && node -e "${code}"`;
    return check({
      image,
      tree: loading('./src'),
      build: `${copyTo('dist')} && echo 1 >dist/more.mjs && echo 1 >dist/bundle.js`,
      edits: { ...REWORDED, 'src/unused.js': '', 'src/more.mjs': '2' },
      runs: [
        [`${SCAN} && node --test`, 'passed'],
        [alsoRuns("require('./dist/bundle')"), 'unknown'],
        [alsoRuns("child_process.execFileSync(process.execPath, ['dist'], { env: {} })"), 'unknown'],
        [alsoRuns("fs.createReadStream('dist/bundle.js').resume()"), 'unknown'],
        [alsoRuns("import('./dist/more.mjs')"), 'unknown'],
        [alsoRuns(inVm('dist/more.mjs')), 'unknown'],
      ],
    });
  });
}

test('a source that Node loads as it is needs no build, and does not vouch for another', () =>
  check({
    tree: { ...loading('./bin/cli.js'), 'bin/cli.js': "module.exports = require('../dist');" },
    build: copyTo('dist'),
    edits: { 'bin/cli.js': "module.exports = +require('../dist');" },
    runs: [['node --test', 'passed'], ['echo >>src/index.js'], [`${LINT} && node --test`, 'unknown']],
  }));

test('a program is old wherever it lies, and new whatever it is called', () => {
  const link = (program) => `cc lib.c test.c -o ${program}`;
  const lint = 'cc -fsyntax-only lib.c';
  return check({
    image: 'toolchains',
    tree: {
      'lib.c': 'int answer() { return 42; }\n',
      'test.c': '#include <stdio.h>\nint answer();\nint main() { puts("1 passed in 0.1s"); return answer() != 42; }\n',
    },
    build: `mkdir build && ${link('suite -s')} && ${link('build/test.out')} && cp build/test.out build/other`,
    edits: { 'lib.c': 'int answer() { return 6 * 7; }\n' },
    runs: [
      [`${lint} && ./suite | tee build/log`, 'unknown'],
      ['cc -c lib.c -o build/lib.o && ./suite', 'unknown'],
      [link('build/test.out')],
      ['build/test.out', 'passed'],
      ['build/other', 'unknown'],
      [`./suite && ${link('suite')}`, 'unknown'],
      ['./suite', 'passed'],
    ],
  });
});

test('Cargo may open an old program that it then replaces', () =>
  check({
    image: 'toolchains',
    tree: {
      '.gitignore': 'target\n',
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\n',
      'src/main.rs': 'fn main() {}\n',
      'tests/shop.rs': '#[test]\nfn works() {}\n',
    },
    build: 'cargo test --offline',
    edits: { 'src/main.rs': 'fn main() { }\n' },
    runs: [['cargo test --offline', 'passed']],
  }));

test('a fork knows whether a build came before an edit or after it', async () => {
  const experiment = await server.createExperiment({
    project_path: makeRepository(server, { '.gitignore': 'dist\ntarget\n', 'src/lib.sh': '' }),
    setup_commands: ['mkdir dist target && cp src/lib.sh target'],
  });
  await experiment.output('sleep 1.1; echo >>src/lib.sh; sleep 0.1; cp src/lib.sh dist');
  const [fork] = await experiment.fork('same');
  for (const [folder, outcome] of [['dist', 'passed'], ['target', 'unknown']]) {
    const command = `sh -n src/lib.sh && . ./${folder}/lib.sh && echo "1 passed in 0.1s"`;
    assert.equal((await fork.call('run_tests', { command })).test_summary.outcome, outcome);
  }
});

for (const [kind, folder, name] of [
  ['node_modules', 'node_modules/shop', 'index.js'],
  ['a folder outside the workspace', '/tmp/out', 'index.js'],
  ['a bundle outside the workspace', '/tmp/out', 'bundle.js'],
  ["another package's bundle", 'app/dist', 'bundle.js'],
]) {
  test(`a linter does not hide an old copy in ${kind}`, () =>
    check({
      tree: { 'package.json': '{"name": "shop"}', 'a.test.js': testOf(`require(require('path').resolve('${folder}/${name}'))`) },
      build: copyTo(folder, name),
      edits: BROKEN,
      runs: [
        [`${LINT} && node --test`, 'unknown'],
        [`${copyTo('dist')} && node --test`, 'unknown'],
        [`echo "module.exports = 6 * 7" >src/index.js && ${copyTo(folder, name)}`],
        [`${LINT} && node --test`, 'passed'],
      ],
    }));
}

test("a tool may depend on an older release of the project, while the tests load the project's source", () =>
  check({
    tree: { 'package.json': '{"name": "shop"}', 'a.test.js': testOf("require('shop') && require('./src')") },
    build: copyTo('node_modules/shop'),
    edits: { ...REWORDED, 'examples/index2.js': '' },
    runs: [['node --test', 'passed']],
  }));

test('a program outside the workspace is old until a compiler has had the edit', () => {
  const link = (program) => `cc answer.c test.c -o ${program}`;
  return check({
    image: 'toolchains',
    tree: {
      'answer.c': 'int answer() { return 42; }\n',
      'test.c': '#include <stdio.h>\nint answer();\nint main() { puts("1 passed in 0.1s"); return answer() != 42; }\n',
    },
    build: link('/tmp/suite'),
    edits: { 'answer.c': 'int answer() { return 6 * 7; }\n' },
    runs: [
      ['cc -fsyntax-only answer.c && /tmp/suite', 'unknown'],
      ['cp -p /tmp/suite /tmp/old && strip /tmp/suite && touch -r /tmp/old /tmp/suite && rm /tmp/old'],
      ['/tmp/suite', 'unknown', /Nothing has been compiled since the edit of answer.c/],
      [`${link('/tmp/once')} && /tmp/once && rm /tmp/once`, 'passed'],
      [link('/tmp/suite')],
      ['/tmp/suite', 'passed'],
    ],
  });
});

test('reading a script does not renew its installed copy', () =>
  check({
    image: 'busybox',
    tree: { 'lib/cart.sh': '', suite: '. /tmp/cart.sh && echo "1 passed in 0.1s"' },
    build: 'cp lib/cart.sh /tmp',
    edits: { 'lib/cart.sh': '#\n' },
    runs: [['cat lib/cart.sh'], ['sh suite', 'unknown'], ['sleep 1.1; cp lib/cart.sh /tmp'], ['sh suite', 'passed']],
  }));

const PASSES = 'echo "1 passed in 0.1s"';

test('a script of the same name is no copy, and an unedited one-liner is', () =>
  check({
    image: 'busybox',
    tree: { 'scripts/build.sh': 'echo 1\n', 'a.py': '', suite: `cat a.py && ${PASSES}` },
    build: 'echo true >/tmp/build.sh',
    edits: { 'scripts/build.sh': 'echo 2\n', 'a.py': '#\n' },
    runs: [['sh suite', 'passed'], ['echo echo 1 >/tmp/build.sh && touch -t 200101010000 /tmp/build.sh'], ['sh suite', 'unknown']],
  }));

test('a build of an edit that was then taken back is old, and a needless rewrite needs no build', () => {
  const link = 'cc lib.c test.c -o build/suite';
  return check({
    image: 'toolchains',
    tree: { 'lib.c': 'int answer() { return 10; }\n', 'test.c': 'int answer();\nint main() { return answer() == 0; }\n' },
    edits: {},
    runs: [
      [`sed -i s/10/42/ lib.c && mkdir build && ${link} && sleep 0.05 && sed -i s/42/10/ lib.c`],
      [`build/suite && ${PASSES}`, 'unknown'],
      [`build/suite && ${PASSES}`, 'unknown'],
      [`${link} && build/suite && ${PASSES}`, 'passed'],
      ['sleep 0.05; sed -i s/x/x/ lib.c'],
      [`build/suite && ${PASSES}`, 'passed'],
    ],
  });
});

test("one Cargo build does not vouch for another profile's program, nor for a copied library", () =>
  check({
    image: 'toolchains',
    tree: {
      '.gitignore': 'target\n*.so\nCargo.lock\n',
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\n[lib]\ncrate-type = ["cdylib"]\n',
      'src/lib.rs': '',
      'src/main.rs': 'fn main() {}\n',
    },
    build: 'cargo build --offline --release && cp target/release/libshop.so native.so',
    edits: { 'src/lib.rs': '\n', 'src/main.rs': 'fn main() { }\n' },
    runs: [
      ['cargo build --offline'],
      [`target/debug/shop && ${PASSES}`, 'passed'],
      [`target/release/shop && ${PASSES}`, 'unknown'],
      [`cat native.so >/dev/null && ${PASSES}`, 'unknown'],
      ['cp target/debug/libshop.so native.so'],
      [`cat native.so >/dev/null && ${PASSES}`, 'passed'],
    ],
  }));

test('new classes vouch for an installed jar only if the run uses them', () => {
  const source = (rate) => `class Tax { public static void main(String[] words) { int rate = ${rate}; } }\n`;
  const compile = 'javac -d target/classes src/Tax.java';
  return check({
    image: 'toolchains',
    tree: { '.gitignore': 'target\n', 'src/Tax.java': source(1) },
    build: `${compile} && jar cf /tmp/tax.jar -C target/classes . && jar cf /tmp/other.jar target`,
    edits: { 'src/Tax.java': source(2) },
    runs: [
      [compile],
      [`java -cp /tmp/tax.jar Tax && ${PASSES}`, 'unknown'],
      [`java -cp target/classes Tax && ${PASSES}`, 'passed'],
      ['rm /tmp/tax.jar'],
      [PASSES, 'passed'],
    ],
  });
});

test("an edited script does not hide that a header's includer was built before it", () =>
  check({
    image: 'toolchains',
    tree: { 'rate.h': '', 'rates.h': '#include "rate.h"\n', 'levy.c': '#include "rates.h"\nint main() {}\n', 'a.py': '' },
    build: 'cc levy.c -o /tmp/levy',
    edits: { 'rate.h': '\n', 'a.py': '\n' },
    runs: [
      [`cat a.py && /tmp/levy && ${PASSES}`, 'unknown'],
      ['cc levy.c -o /tmp/levy'],
      [`cat a.py && /tmp/levy && ${PASSES}`, 'passed'],
    ],
  }));

test('a Go edit that has been read does not hold up the tests of a front end', () =>
  check({
    tree: { 'api/a.go': '', 'a.test.js': testOf(42) },
    edits: { 'api/a.go': '\n' },
    runs: [['cat api/a.go'], ['node --test', 'passed']],
  }));

test('a script that a test writes does not vouch for an installed copy', () =>
  check({
    tree: {
      'package.json': '{"name": "shop"}',
      'a.test.js': `require('fs').writeFileSync('/tmp/config.js', ''); require('/tmp/config.js'); ${testOf("require('shop')")}`,
    },
    build: copyTo('node_modules/shop'),
    edits: BROKEN,
    runs: [[`${LINT} && node --test`, 'unknown']],
  }));

test('a script that sets NODE_OPTIONS may scan an old build, but not load it', () =>
  check({
    tree: loading('./src'),
    build: copyTo('dist'),
    edits: REWORDED,
    runs: [
      [`${SCAN} && NODE_OPTIONS=--no-warnings node --test`, 'passed'],
      ['node --test && NODE_OPTIONS=--no-warnings node dist', 'unknown'],
    ],
  }));

test('a helper that is given as code may crash beside the tests', () =>
  check({ tree: loading('./src'), edits: {}, runs: [['node -e "throw 1" 130; node --test', 'passed']] }));

test('a fork knows of an edit that was built and taken back', async () => {
  const tree = { '.gitignore': 'dist\n', ...BROKEN, ...loading('./dist') };
  const experiment = await server.createExperiment({ base_image: 'sandbox-test/node22', project_path: makeRepository(server, tree) });
  await experiment.output(`sed -i s/0/42/ src/index.js && ${copyTo('dist')} && sed -i s/42/0/ src/index.js`);
  const [fork] = await experiment.fork('same');
  assert.equal((await fork.call('run_tests', { command: 'node --test' })).test_summary.outcome, 'unknown');
});

test('neither a side build nor a needless rewrite makes an unaffected program old', () =>
  check({
    image: 'toolchains',
    tree: Object.fromEntries(['a.c', 'b.c', 'examples/c.c'].map((path) => [path, 'int main() {}\n'])),
    edits: {},
    runs: [
      ['mkdir build out && cc a.c -o build/a && cc b.c -o build/b && sleep 0.05 && sed -i s/x/x/ examples/c.c'],
      [`build/a && build/b && ${PASSES}`, 'passed'],
      ['echo >>a.c && cc a.c -o build/a && cc a.c -o out/a && cc b.c -o out/b'],
      [`build/a && build/b && ${PASSES}`, 'passed'],
    ],
  }));

test('what a test starts gets variables of any name', () =>
  check({
    tree: {
      'a.test.js': `const env = { ...process.env, 'A-B': require('./src') };
        ${testOf(`+require('child_process').execFileSync('node', ['-p', 'process.env["A-B"]'], { env })`)}`,
    },
    edits: REWORDED,
    runs: [['node --test', 'passed'], ['NODE_OPTIONS=--no-warnings node --test', 'passed']],
  }));

test('a build in the clock tick of an edit may have come before it, and one that follows a write has not', async () => {
  const tie = `i=0; until [ $(stat -c %z dist/index.js src/index.js | uniq | wc -l) = 1 ] && [ $i -gt 0 ]; do i=1
    rm dist/index.js src/index.js; echo 'module.exports = 42' >dist/index.js; echo 'module.exports = 41' >src/index.js; done`;
  await check({ tree: loading('./dist'), build: copyTo('dist'), edits: {}, runs: [[tie], [`${LINT} && node --test`, 'unknown']] });
  const experiment = await server.createExperiment({ project_path: makeRepository(server, { a: '' }) });
  for (let round = 0; round < 20; round++) {
    await experiment.writeFile('a', `${round}`);
    await experiment.output(`: >b${round}; [ "$(stat -c %y a b${round} | sort -u | tail -n 1)" != "$(stat -c %y a)" ]`);
  }
});
