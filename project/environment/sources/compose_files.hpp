#pragma once

#include <map>

#include "project/environment/project_files.hpp"

namespace sandbox::environment {

/// The services of some compose files, of which each goes over those before it. It throws `BadDocument`.
class ComposeFiles {
 public:
  ComposeFiles(const ProjectFiles& files, const Strings& paths);

  /// The first, from whose folder their paths start.
  const std::string& path() const { return path_; }
  /// By name. `environment` and `build/args` are objects, in which a host's variable is false, and `build` is
  /// one.
  const Json& services() const { return services_; }
  /// The `file` of a secret or a config, by its section and its name, as written. Empty if it has none.
  std::string file_of(const std::string& section, const std::string& name) const;

 private:
  std::string path_;
  std::map<std::pair<std::string, std::string>, std::string> files_;
  Json services_ = Json::object();
};

/// Fills in the defaults of its variables. `note_unset` gets the name of each, and whether it had one.
std::string with_defaults(const std::string& written,
                          const std::function<void(const std::string&, bool)>& note_unset);

/// Each set of files that Compose could be given in the project, the likeliest first.
std::vector<Strings> find_compose_files(const ProjectFiles& files, const std::string& workdir);

}  // namespace sandbox::environment
