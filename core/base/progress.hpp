#pragma once

#include <functional>
#include <optional>
#include <string>

namespace sandbox {

struct Progress {
  std::string text;
  /// From 0 to 1, of the step that `text` names, where that is known.
  std::optional<double> fraction;
};

using ProgressSink = std::function<void(const Progress&)>;

}  // namespace sandbox
