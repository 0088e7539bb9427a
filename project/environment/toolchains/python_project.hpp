#pragma once

#include "project/environment/toolchains/plan.hpp"

// What a Python project declares, in whichever of its files.
namespace sandbox::environment::python {

/// Lines as in `requirements.txt`, by the name of an extra or a group.
using Lists = std::map<std::string, Strings>;

struct Project {
  explicit Project(const Folder& place);

  Folder folder;
  /// `pyproject.toml`.
  Json settings;
  /// In its normal form. May be empty.
  std::string name;
  Strings dependencies;
  Lists extras;
  /// With what they include.
  Lists groups;
  /// Whether there is something for pip to install.
  bool is_installable = false;
  /// Only its build can tell all its dependencies.
  bool is_dynamic = false;
  /// What a build of it needs, with what the backend would ask for later.
  Strings build_requirements;
  /// It has an extension to compile.
  bool is_native = false;
};

/// What a project's tests need beside its dependencies.
struct TestNeeds {
  Strings extras;
  Strings groups;
  /// Names of requirements files.
  Strings files;
  /// What tox, Hatch or `setup.py` lists, as lines of such a file.
  Strings lines;
};

TestNeeds test_needs(const Project& project);

/// The normal form of the name that a requirement starts with.
std::string package_name(const std::string& requirement);

}  // namespace sandbox::environment::python
