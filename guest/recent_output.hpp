#pragma once

#include <deque>

#include "guest/stream.hpp"

namespace sandbox::guest {

/// The end of a service's output, which any number of readers follow at their own pace, or none.
class RecentOutput {
 public:
  void add(Stream::Output output);

  /// What comes after `position`, which counts bytes from the very start and is moved on.
  std::optional<Stream::Output> read(std::size_t& position) const;

 private:
  std::deque<Stream::Output> chunks_;
  std::size_t dropped_ = 0;
  std::size_t total_ = 0;
};

}  // namespace sandbox::guest
