// These build tools have no registry, so their projects need nothing from the mirror.
import { project } from './project.mjs';

const SOURCES = {
  'app.cpp': 'int add(int a, int b) { return a + b; }\nconst char* greet() { return "hello"; }\n',
  'app_test.cpp': `#include <cstring>

int add(int a, int b);
const char* greet();

int main(int, char** argv) {
  return std::strcmp(argv[1], "adds") == 0 ? add(2, 3) != 5 : std::strcmp(greet(), "hello") != 0;
}
`,
};

const CMAKE = `cmake_minimum_required(VERSION 3.20)
project(app CXX)
enable_testing()
add_executable(app_test app.cpp app_test.cpp)
add_test(NAME adds COMMAND app_test adds)
add_test(NAME greets COMMAND app_test greets)
`;

const MESON = `project('app', 'cpp')
app_test = executable('app_test', 'app.cpp', 'app_test.cpp')
test('adds', app_test, args: ['adds'])
test('greets', app_test, args: ['greets'])
`;

// It reports in TAP.
const MAKE = `app_test: app.cpp app_test.cpp
\t$(CXX) -o $@ $^

.PHONY: test
test: app_test
\t@echo 'TAP version 13'; echo 1..2; number=0; status=0; for name in adds greets; do number=$$((number + 1)); \\
\t  ./app_test $$name || { printf 'not '; status=1; }; echo "ok $$number - $$name"; done; exit $$status
`;

const builtBy = (file, text) => () => project('app.cpp', { ...SOURCES, [file]: text, '.gitignore': '/app_test\n' });

export const CPP_PROJECTS = {
  cmake: builtBy('CMakeLists.txt', CMAKE),
  meson: builtBy('meson.build', MESON),
  make: builtBy('Makefile', MAKE),
};
