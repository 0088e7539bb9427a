#pragma once

#include "project/environment/toolchains/plan.hpp"

// Which version of a tool a project asks for.
namespace sandbox::environment {

/// One to three numbers with dots between, and so fit for an image's name or a command.
bool is_version(const std::string& text);
/// By their numbers. An empty version is the lowest.
bool is_older(const std::string& version, const std::string& other);

/// `version` is that of a release, and `range` as `best_in_range` takes it.
bool is_in_range(const std::string& version, const std::string& range);

/// The first of `lines`, such as `3.12`, whose newest release is in `range`. With none, the first version
/// that the range names. It reads the ranges of npm, Python, Poetry and RubyGems. Empty if it names no
/// version.
std::string best_in_range(const std::string& range, const Strings& lines);

struct Pin {
  std::string path;
  /// As it was written. Empty if there is no pin.
  std::string text;
};

/// The nearest from `folder` upwards: in one of `own_files`, or under one of `names` in asdf's or mise's
/// file.
Pin find_pin(const Folder& folder, const Strings& names, const Strings& own_files = {});

/// The version in a pin such as `v20.1` or `ruby-3.3.0`. Otherwise it is empty, and the recipe gets a
/// warning.
std::string pinned_version(const Plan& plan, const Pin& pin);

}  // namespace sandbox::environment
