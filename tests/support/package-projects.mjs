// A small project for each package manager. `PACKAGE_PROJECTS[name](mirror)` publishes its dependency there, and gives:
//   files     for makeProject or makeRepository, with a lockfile that fits that mirror
//   lockfile  the lockfile's path, if it has one
//   tests     how many tests it has; they all pass
//   fault     `{ path, from, to }`, a replacement in one source file that makes one test fail
import { CPP_PROJECTS } from './package-projects/cpp.mjs';
import { GO_PROJECTS } from './package-projects/go.mjs';
import { JAVA_PROJECTS } from './package-projects/java.mjs';
import { NODE_PROJECTS } from './package-projects/node.mjs';
import { PYTHON_PROJECTS } from './package-projects/python.mjs';
import { RUBY_PROJECTS } from './package-projects/ruby.mjs';
import { RUST_PROJECTS } from './package-projects/rust.mjs';

export const PACKAGE_PROJECTS = {
  ...NODE_PROJECTS,
  ...PYTHON_PROJECTS,
  ...GO_PROJECTS,
  ...RUST_PROJECTS,
  ...JAVA_PROJECTS,
  ...RUBY_PROJECTS,
  ...CPP_PROJECTS,
};

/** What the file at `fault.path` holds with the fault in it. */
export const faultySource = ({ files, fault }) => files[fault.path].replace(fault.from, fault.to);
