#pragma once

#include <algorithm>
#include <memory>
#include <mutex>

#include <fmt/format.h>

#include "app/cli/layout.hpp"
#include "core/base/progress.hpp"
#include "core/base/text.hpp"

namespace sandbox::app::cli {

/// One line on standard error, if that is a terminal, which is gone again when this is.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): writing to standard error never throws.
  ~ProgressBar() {
    const std::scoped_lock lock(line_->mutex);
    line_->is_over = true;
    if (line_->is_drawn) err().write("\r\x1b[K");
  }

  /// For any thread. It may outlive the bar, as a pull does that nobody awaits any more.
  ProgressSink sink() const {
    if (!err().is_capable()) return {};
    return [line = line_](const Progress& progress) {
      const std::scoped_lock lock(line->mutex);
      if (line->is_over) return;
      line->is_drawn = true;
      // Short of the last column, since a line that wraps cannot be taken back.
      err().write("\r" + fit(render(progress), err().columns().value_or(80) - 1) + "\x1b[K");
    };
  }

 private:
  struct Line {
    std::mutex mutex;
    bool is_drawn = false;
    bool is_over = false;
  };

  static std::string render(const Progress& progress) {
    constexpr int kWidth = 12;
    if (!progress.fraction) return printable(progress.text);
    const auto percent = static_cast<int>(std::clamp(*progress.fraction, 0.0, 1.0) * 100);
    const std::string filled(static_cast<std::size_t>(percent * kWidth / 100), '#');
    return fmt::format("[{:<{}}] {:3}% {}", filled, kWidth, percent, printable(progress.text));
  }

  std::shared_ptr<Line> line_ = std::make_shared<Line>();
};

}  // namespace sandbox::app::cli
