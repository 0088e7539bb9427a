#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace sandbox::test_report {

/// A hook adds `-json` to `go test`, and says so in a line of its own. This turns the events after that line
/// back into about what `go test` would have printed. All other output passes unchanged.
class GoOutput {
 public:
  /// Chunks may end anywhere. Returns what is to be shown now.
  std::string feed(std::string_view bytes);
  /// Returns the rest, such as the output of a test that never ended.
  std::string finish();

 private:
  /// A package and a test.
  using Key = std::pair<std::string, std::string>;

  bool may_be_event(std::string_view start) const;
  /// False if the line is no event.
  bool render(std::string_view line, std::string& shown);
  void hold(const Key& key, std::string_view output, std::string& shown);
  std::string release(const Key& key);

  bool is_announced_ = false;
  bool is_verbose_ = false;
  /// The start of a line that may be an event.
  std::string line_;
  bool in_other_line_ = false;
  /// What running tests have printed, which is shown only if they fail.
  std::map<Key, std::string> held_;
  std::size_t held_bytes_ = 0;
};

}  // namespace sandbox::test_report
