#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "docker/json.hpp"

namespace sandbox::docker {

struct PullProgress {
  std::int64_t layers = 0;
  std::int64_t layers_done = 0;
  std::int64_t downloaded_bytes = 0;
  /// Of the layers whose size is known. The engine tells a size only once it has begun to download.
  std::int64_t total_bytes = 0;
  bool is_total_known = true;

  /// Such as `3MB of 40MB downloaded, 1 of 4 layers done`.
  std::string describe() const;
};

/// Reads the lines of JSON in which the engine reports on a pull or a build, failures included. It takes any
/// bytes, cut anywhere, in bounded memory, and never throws.
class PullLog {
 public:
  /// The engine's lines have about 200 bytes, unless they quote a registry's error page.
  static constexpr std::size_t kMaxLineBytes = 65'536;
  /// Twice what an image can have.
  static constexpr std::size_t kMaxLayers = 256;

  void feed(std::string_view bytes);
  /// Takes a last line that has no end.
  void finish() { feed("\n"); }

  PullProgress progress() const;
  /// The first that the engine reported, in short.
  const std::optional<std::string>& failure() const { return failure_; }
  /// Of a build, in short: the instruction that it has reached, and the last line that this printed.
  const std::string& step() const { return step_; }
  const std::string& last_output() const { return last_output_; }

 private:
  struct Layer {
    std::int64_t downloaded_bytes = 0;
    std::int64_t total_bytes = 0;
    bool is_downloaded = false;
    bool is_done = false;
  };

  void take_line();
  void take_status(const Json& event);
  void take_build_output(const std::string& text);

  std::string line_;
  std::map<std::string, Layer> layers_;
  std::optional<std::string> failure_;
  std::string step_;
  std::string last_output_;
};

}  // namespace sandbox::docker
