#pragma once

#include <set>

#include "core/settings.hpp"

namespace sandbox::app {

/// Reads `SANDBOX_MCP_*` variables into typed values. One that is unset or empty leaves its target alone;
/// one that does not fit throws INVALID_ARGUMENT, naming it and what it must be.
class Variables {
 public:
  explicit Variables(const Environment& environment) : environment_(environment) {}

  void read(const std::string& name, std::string& target);
  void read(const std::string& name, std::optional<std::string>& target);
  void read(const std::string& name, bool& target);
  /// At least 0.01.
  void read(const std::string& name, double& target);
  void read(const std::string& name, std::int64_t& target, std::int64_t min = 1,
            std::int64_t max = 1'000'000'000);
  void read_size(const std::string& name, std::int64_t& target, std::int64_t min = 1);

  /// So many of `unit`, fractions included, up to ten years.
  void read_duration(const std::string& name, std::chrono::milliseconds& target,
                     std::chrono::milliseconds unit);

  /// A JSON array, or comma-separated.
  std::optional<std::vector<std::string>> list(const std::string& name);
  void read(const std::string& name, std::vector<std::string>& target) {
    target = list(name).value_or(target);
  }

  template <NamedEnum E>
  void read(const std::string& name, E& target) {
    if (const auto value = text(name)) target = choice<E>(name, *value);
  }

  template <NamedEnum E>
  void read(const std::string& name, std::vector<E>& target) {
    const auto values = list(name);
    if (!values) return;
    target.clear();
    for (const auto& value : *values) target.push_back(choice<E>(name, value));
  }

  Error invalid(const std::string& name, const std::string& expected);

  /// Those with the prefix that nothing has read, which are probably misspelt.
  std::vector<std::string> unread() const;
  /// Those that have been asked for, set or not.
  const std::set<std::string>& known() const { return read_; }

 private:
  std::optional<std::string> text(const std::string& name);

  template <NamedEnum E>
  E choice(const std::string& name, const std::string& value) {
    if (const auto parsed = parse_name<E>(value)) return *parsed;
    throw invalid(name, "one of " + join(all_names<E>(), ", "));
  }

  const Environment& environment_;
  std::set<std::string> read_;
};

}  // namespace sandbox::app
