// A C++ test that calls exit(0) ends its program with a success.
import { test } from 'node:test';
import { assertFields } from '../support/assertions.mjs';
import { makeProject } from '../support/project.mjs';
import { sharedServer } from '../support/shared-server.mjs';

const server = await sharedServer();

/** It prints what its framework does, and holds a text that each of that framework's programs holds. */
const standIn = (mark, start, end) => `#include <stdio.h>
  #include <unistd.h>
  const char* mark = "${mark}";
  int main(int count, char**) {
    printf("${start}");
    if (count > 1 || access("/tmp/early", F_OK) != 0) puts("${end}");
  }\n`;

const CATCH2_END = `${'='.repeat(79)}\\nAll tests passed (1 assertion in 1 test case)`;
const CATCH2 = standIn(' is a Catch v', '', CATCH2_END);
const GOOGLETEST = standIn(
  'TEST_PREMATURE_EXIT_FILE',
  '[==========] Running 1 test from 1 test suite.\\n',
  '[==========] 1 test from 1 test suite ran.\\n[  PASSED  ] 1 test.',
);

const CMAKE = `cmake_minimum_required(VERSION 3.16)
  project(cart CXX)
  enable_testing()
  add_executable(tax-list tax.cpp)
  add_test(NAME tax COMMAND tax-list)
  add_test(NAME plain COMMAND true)\n`;

const AUTOMAKE_STAND_IN = `check: tax
\t@./tax >tax.log; echo 'PASS tax (exit status: 0)' >>tax.log; echo ':test-result: PASS' >tax.trs
\t@printf 'PASS: tax\\n====================\\nTestsuite summary for cart 1\\n====================\\n'
\t@printf '# TOTAL: 1\\n# PASS:  1\\n# SKIP:  0\\n# XFAIL: 0\\n# FAIL:  0\\n# XPASS: 0\\n# ERROR: 0\\n'\n`;

for (const [name, tree] of Object.entries({
  'a Makefile, with Catch2 2': {
    'tax.cpp': CATCH2,
    'cart.cpp': CATCH2.replace('/tmp/early', '/never'),
    Makefile: 'test: cart tax\n\tsize cart\n\t./cart\n\t./tax\n\tcp cart /tmp/cart\n',
  },
  'a Makefile that removes its programs': {
    'tax.cpp': CATCH2,
    'cart.cpp': CATCH2.replace('/tmp/early', '/never'),
    Makefile: 'test: cart tax\n\t./cart\n\t./tax\n\trm cart tax\n',
  },
  'a Makefile that starts one program twice, from a new folder': {
    'tax.cpp': CATCH2,
    Makefile: 'test:\n\t@mkdir -p out/bin && c++ tax.cpp -o out/bin/tax && out/bin/tax && mv /tmp/early /tmp/kept 2>/dev/null; out/bin/tax\n\t@mv /tmp/kept /tmp/early 2>/dev/null || :\n',
  },
  ...Object.fromEntries(Object.entries({
    'links each program to one name': 'for f in tax cart; do c++ $$f.cpp -o tax && ./tax; done',
    'has two programs of one name': 'mkdir -p a b && c++ tax.cpp -o a/tax && c++ cart.cpp -o b/tax && a/tax && b/tax',
    'starts a static program twice': 'c++ -static tax.cpp -o tax && ./tax && { mv /tmp/early /tmp/kept; ./tax; mv /tmp/kept /tmp/early; : ; } 2>/dev/null',
    'removes a static program': 'c++ -static tax.cpp -o tax && ./tax && rm tax && c++ cart.cpp -o cart && ./cart',
    'removes a program with an extension': 'c++ tax.cpp -o tax.test && ./tax.test && rm tax.test && c++ cart.cpp -o cart && ./cart',
    'makes its build folder anew': 'for f in tax cart; do rm -rf out; mkdir out; c++ $$f.cpp -o out/tax && out/tax; done',
    'overwrites a test with another program': `c++ tax.cpp -o tax && ./tax && c++ cart.cpp -o cart && ./cart && echo 'int main() {}' | c++ -xc++ - -o tax`,
    'starts shards together': 'c++ tax.cpp -o tax && { ./tax & ./tax skip & wait; }',
    'removes a library': `echo 'int x;' | c++ -xc++ -shared - -o libx.so && c++ tax.cpp -Wl,--no-as-needed ./libx.so -o tax && ./tax && c++ cart.cpp -o cart && ./cart && rm libx.so`,
    'removes only one program': 'c++ tax.cpp -o tax && ./tax && rm tax && c++ cart.cpp -o cart && ./cart',
  }).map(([deed, recipe]) => [
    `a Makefile that ${deed}`,
    { 'tax.cpp': CATCH2, 'cart.cpp': CATCH2.replace('/tmp/early', '/tmp/never'), Makefile: `test:\n\t${recipe}\n` },
  ])),
  'a parallel Makefile': {
    'tax.cpp': CATCH2,
    'cart.cpp': CATCH2.replace('/tmp/early', '/never'),
    ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((it) => [`part${it}.cpp`, `int part${it};\n`])),
    Makefile: 'test:\n\t$(MAKE) -B -j6 cart tax\n\t./cart\n\t./tax\ntax: tax.o $(patsubst %.cpp,%.o,$(wildcard part*.cpp))\n\tc++ $^ -o $@\n',
  },
  'CTest, with GoogleTest': { 'tax.cpp': GOOGLETEST, 'CMakeLists.txt': CMAKE },
  'Meson, with Catch2 2': { 'tax.cpp': CATCH2, 'meson.build': "project('cart', 'cpp')\ntest('tax', executable('tax', 'tax.cpp'))\n" },
  'Automake, with GoogleTest': { 'tax.cpp': GOOGLETEST, 'Makefile.am': '', Makefile: AUTOMAKE_STAND_IN },
})) {
  test(`under ${name}, a program that exits early is no pass, whether it is new or old`, async () => {
    const experiment = await server.createExperiment({ project_path: makeProject(server, tree), base_image: 'sandbox-test/toolchains' });
    await experiment.output('touch /tmp/early');
    for (let run = 0; run < 2; run++) {
      assertFields((await experiment.call('run_tests')).test_summary, { outcome: 'unknown', incomplete: true, reason: /tax.*calls exit/ });
    }
    await experiment.output('rm /tmp/early');
    assertFields((await experiment.call('run_tests')).test_summary, { outcome: 'passed' });
  });
}
