#pragma once

#include <string>
#include <vector>

#include "core/base/environment.hpp"
#include "project/environment/documents.hpp"

// The MCP clients that `setup` knows: where each keeps its servers, and in what form.
namespace sandbox::app::setup {

using environment::Json;

struct ClientSettings {
  /// As its makers write it.
  std::string title;
  /// The user's own, which holds for all projects.
  std::string file;
  /// The member of the file that has the servers, by name.
  std::string section;
  Json entry;
};

std::vector<std::string> client_names();

/// `program` is the server's absolute path.
ClientSettings settings_of(const std::string& client, const std::string& program, const std::string& home,
                           const Environment& variables);

}  // namespace sandbox::app::setup
