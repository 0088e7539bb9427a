#pragma once

#include "project/environment/sources/draft.hpp"

namespace sandbox::environment {

/// A devcontainer.json, and the draft that is made of it.
class Devcontainer {
 public:
  Devcontainer(std::string file_path, Draft& its_draft);

  const std::string path;
  const Json json;
  Draft& draft;

  /// Fills in its `${...}` variables, and gives a value (see values.hpp).
  std::string value_of(const std::string& written) const;
  /// The same as plain text, for a string, a number or a boolean.
  std::string text_of(const Json& written) const;
  /// From the project's top, for a path from the file's own folder. `key` is where it was written.
  std::string path_of(const std::string& written, const std::string& key) const;

  /// Adds one to the recipe.
  void set_variable(const std::string& name, const std::string& value) const;
  [[noreturn]] void refuse(const std::string& fault) const { throw BadDocument(path, 0, fault); }
};

/// `Json::empty` is false for every string.
inline bool is_empty_string(const Json& value) { return value.is_string() && text_at(value, "").empty(); }

/// Warns of each of `keys` that `settings` has. `place` says where they are.
void warn_of_loosening(const Json& settings, const Strings& keys, const std::string& place, Draft& draft);
void warn_of_host_variable(const std::string& name, const std::string& file, Draft& draft);

struct ComposeService {
  /// Each is a name and a value.
  std::vector<std::pair<std::string, std::string>> variables;
  std::string user;
};

Strings compose_paths_of(const Devcontainer& container);
/// Adds the image or the build of its compose service.
ComposeService add_compose_service(const Devcontainer& container);

void add_features(const Devcontainer& container, const std::string& container_user,
                  const std::string& remote_user);

}  // namespace sandbox::environment
