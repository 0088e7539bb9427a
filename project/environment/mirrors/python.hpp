#pragma once

#include <vector>

#include "project/environment/mirrors/survey.hpp"

namespace sandbox::environment {

struct PythonIndexes {
  /// Takes the place of the public index.
  std::optional<RegistryAddress> main;
  std::vector<RegistryAddress> extra;
  /// Pages that list files, as `--find-links` takes them.
  std::vector<RegistryAddress> flat;
};

PythonIndexes read_pip_indexes(MirrorSurvey& survey);
PythonIndexes read_uv_indexes(MirrorSurvey& survey);

/// Admits an index with the login in its URL, or else `login`, or else that of the netrc file.
std::optional<RegistryAddress> admit_python_index(MirrorSurvey& survey, const UserSetting& url,
                                                  const std::string& login = "");

}  // namespace sandbox::environment
