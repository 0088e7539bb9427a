#pragma once

#include <string>

namespace sandbox::project {

struct Edit {
  std::string old_text;
  std::string new_text;
  bool replace_all = false;
};

}  // namespace sandbox::project
