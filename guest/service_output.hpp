#pragma once

#include "guest/stream.hpp"

namespace sandbox::guest {

/// The start and the end of one of a service's streams, which any number of readers follow at their own pace.
class ServiceOutput {
 public:
  void add(std::string_view bytes);

  /// What comes after `position`, which counts bytes and is moved on: a chunk of this type, or a gap.
  std::optional<Stream::Output> read(wire::FrameType type, std::size_t& position) const;

 private:
  std::string head_;
  std::string tail_;
  std::size_t total_ = 0;
};

}  // namespace sandbox::guest
