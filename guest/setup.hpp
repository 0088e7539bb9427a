#pragma once

#include <map>
#include <string>

#include "guest/messages.hpp"
#include "guest/workspace.hpp"

namespace sandbox::guest {

/// Where, as whom and with which variables commands run.
struct Setup {
  explicit Setup(const wire::Hello& hello);

  Workspace workspace;
  std::map<std::string, std::string> environment;
};

/// Supplies what a bare or damaged root lacks: `localhost`, and the `/dev/null` that an engine's exec needs.
void repair_root();

}  // namespace sandbox::guest
