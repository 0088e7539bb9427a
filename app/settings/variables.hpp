#pragma once

#include <set>

#include "core/model/settings.hpp"

namespace sandbox::app {

inline constexpr const char* kVariablePrefix = "SANDBOX_MCP_";

inline constexpr std::int64_t kLeastMemoryMb = 6;
/// The guest, its relay, a supervisor, a shell and the engine's own helper need this many between them.
inline constexpr std::int64_t kLeastPids = 16;

/// For the log, which starts only once the variables have been read.
struct Warning {
  std::string event;
  Details fields;
};

struct VariableNotes {
  /// The names that have been asked for, set or not.
  std::set<std::string> known;
  std::vector<Warning> warnings;
};

/// Reads `SANDBOX_MCP_*` variables into typed values. One that is unset or empty leaves its target alone;
/// one that does not fit throws INVALID_ARGUMENT, naming it and what it must be.
class Variables {
 public:
  /// With `takes_bare_names`, the name without its prefix stands in for an unset one. As in mcp-sandboxd,
  /// such a value is ignored if it does not parse, though here with a warning.
  Variables(const Environment& environment, VariableNotes& notes, bool takes_bare_names = false)
      : environment_(environment), notes_(notes), takes_bare_names_(takes_bare_names) {}

  void read(const std::string& name, std::string& target) { target = text(name).value_or(target); }
  void read(const std::string& name, std::optional<std::string>& target) {
    if (auto value = text(name)) target = std::move(value);
  }
  void read(const std::string& name, bool& target);
  /// At least 0.01.
  void read(const std::string& name, double& target);
  void read(const std::string& name, std::int64_t& target, std::int64_t min = 1,
            std::int64_t max = 1'000'000'000);
  void read_size(const std::string& name, std::int64_t& target, std::int64_t min = 1);

  void read_image(const std::string& name, std::string& target);
  /// The four whose names start with `DEFAULT_`, or with `MAX_`.
  void read_limits(const std::string& start, Limits& target);

  /// So many of `unit`, fractions included, up to ten years.
  void read_duration(const std::string& name, std::chrono::milliseconds& target,
                     std::chrono::milliseconds unit);

  /// A whole number of the target's own unit.
  template <class Count, class Period>
  void read(const std::string& name, std::chrono::duration<Count, Period>& target) {
    std::int64_t count = target.count();
    read(name, count);
    target = std::chrono::duration<Count, Period>(count);
  }

  /// A JSON array, or comma-separated. Under a bare name, `[a-z]+` is an item and no broken array.
  std::optional<std::vector<std::string>> list(const std::string& name);
  void read(const std::string& name, std::vector<std::string>& target) {
    target = list(name).value_or(target);
  }

  /// As for an enum, where the choices are not one.
  void read_choice(const std::string& name, std::string& target, const std::vector<std::string>& choices);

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

  /// `path`, which came from this variable, made absolute and free of links.
  std::string resolve(const std::string& name, const std::string& path, const std::string& home);

  std::optional<std::string> text(const std::string& name);
  /// The name as the operator wrote it.
  std::string spelling(const std::string& name) const;
  Error invalid(const std::string& name, const std::string& expected);
  void warn(std::string event, Details fields) {
    notes_.warnings.push_back({std::move(event), std::move(fields)});
  }

  /// Those with the prefix that nothing has read, which are probably misspelt.
  std::vector<std::string> unread() const;

 private:
  std::string_view value_of(const std::string& spelt) const;
  /// Whether it is set and `fits`. If it does not, this throws, or for a bare name warns.
  bool accepts(const std::string& name, bool fits, const std::string& expected);

  /// Letter case and surrounding space do not matter.
  std::size_t index_among(const std::vector<std::string>& choices, const std::string& name,
                          const std::string& value);

  template <NamedEnum E>
  E choice(const std::string& name, const std::string& value) {
    return static_cast<E>(index_among(all_names<E>(), name, value));
  }

  const Environment& environment_;
  VariableNotes& notes_;
  bool takes_bare_names_;
};

/// Projects are compared with the settings' paths once their links are resolved, so those must be too.
std::string resolved(const std::string& path, const std::string& home);

}  // namespace sandbox::app
