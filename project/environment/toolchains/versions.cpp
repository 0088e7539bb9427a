#include "project/environment/toolchains/versions.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "project/environment/toolchains/patterns.hpp"

namespace sandbox::environment {
namespace {

using VersionNumbers = std::vector<int>;
constexpr const char* kVersionInText = R"((\d{1,6}(?:\.\d{1,6}){0,2}))";

VersionNumbers version_numbers(const std::string& version) {
  VersionNumbers numbers;
  for (const auto& number : captures(version, R"((\d{1,6}))")) numbers.push_back(std::stoi(number));
  return numbers;
}

/// `comparison` is such as `>=3.9` or `^20`.
bool line_satisfies(const std::string& line, const std::string& comparison) {
  const auto sign = capture(comparison, "^([<>=!~^]*)");
  const auto bound = version_numbers(comparison);
  auto newest = version_numbers(line);
  newest.resize(bound.size(), 999'999);
  const auto shares = [&](std::size_t count) {
    return newest >= bound && std::equal(bound.data(), bound.data() + count, newest.data());
  };
  if (sign == ">=") return newest >= bound;
  if (sign == ">") return newest > bound;
  if (sign == "<=") return newest <= bound;
  if (sign == "<") return newest < bound;
  if (sign == "!=") return newest != bound;
  if (sign == "^") return shares(bound.size() > 1 && bound[0] == 0 ? 2 : 1);
  if (sign == "~") return shares(std::min<std::size_t>(bound.size(), 2));
  if (sign == "~=" || sign == "~>") return shares(std::max<std::size_t>(bound.size() - 1, 1));
  return newest == bound;
}

bool line_is_in_range(const std::string& line, const std::string& range) {
  return std::ranges::any_of(split(range, '|'), [&](std::string_view piece) {
    const std::string choice(piece);
    auto comparisons = captures(choice, fmt::format(R"(([<>=!~^]*\s*v?{})[\w.*+-]*)", kVersionInText));
    for (auto& comparison : comparisons) comparison = trim(comparison);
    if (comparisons.size() == 2 && mentions(choice, R"(\s-\s)")) {
      comparisons = {">=" + comparisons[0], "<=" + comparisons[1]};
    }
    const auto holds = [&](const std::string& comparison) { return line_satisfies(line, comparison); };
    return !comparisons.empty() && std::ranges::all_of(comparisons, holds);
  });
}

std::string pin_in_file(const Folder& folder, const std::string& file, const std::string& name) {
  if (file == ".tool-versions")
    return capture(folder.text(file), "(?m)^[ \t]*" + name + R"([ \t]+([^\s#]+))");
  const auto settings = folder.toml(file);
  const auto& entry = value_at(settings, "/tools/" + name);
  const auto& first = entry.is_array() && !entry.empty() ? entry.front() : entry;
  if (first.is_number()) return first.dump();
  return text_at(first, first.is_object() ? "/version" : "");
}

}  // namespace

bool is_version(const std::string& text) { return matches(text, kVersionInText); }

bool is_older(const std::string& version, const std::string& other) {
  return version_numbers(version) < version_numbers(other);
}

bool is_in_range(const std::string& version, const std::string& range) {
  return line_is_in_range(capture(version, kVersionInText) + ".0.0", range);
}

std::string best_in_range(const std::string& range, const Strings& lines) {
  const auto best =
      std::ranges::find_if(lines, [&](const auto& line) { return line_is_in_range(line, range); });
  return best != lines.end() ? *best : capture(range, kVersionInText);
}

Pin find_pin(const Folder& folder, const Strings& names, const Strings& own_files) {
  for (const auto& place : folder.upwards()) {
    for (const auto& file : own_files) {
      const auto text = capture(place.text(file), R"((?m)^[ \t]*([^\s#]+))");
      if (!text.empty()) return {place.path_of(file), text};
    }
    for (const auto* file : {".tool-versions", "mise.toml", ".mise.toml", ".config/mise.toml"}) {
      for (const auto& name : names) {
        const auto text = pin_in_file(place, file, name);
        if (!text.empty()) return {place.path_of(file), text};
      }
    }
  }
  return {};
}

std::string pinned_version(const Plan& plan, const Pin& pin) {
  const auto version =
      capture(pin.text, fmt::format(R"(^(?:v|ruby-|c?python[-@]?)?{}(?:\.x|-?p\d+)?$)", kVersionInText));
  if (version.empty() && !matches(pin.text, R"(|system|latest|stable|current|node|lts(?:/\*)?)")) {
    add_once(
        plan.recipe.warnings,
        fmt::format("The {} version in {} is not a release's number, so it was ignored. Pass base_image to "
                    "choose the image.",
                    plan.toolchain, printable(pin.path)));
  }
  return version;
}

}  // namespace sandbox::environment
