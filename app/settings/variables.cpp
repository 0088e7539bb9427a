#include "app/settings/variables.hpp"

#include <charconv>
#include <cmath>
#include <filesystem>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "core/policy/images.hpp"
#include "protocol/mcp/incoming.hpp"

namespace sandbox::app {
namespace {

template <class T>
std::optional<T> parse_number(const std::string& text) {
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

std::string_view Variables::value_of(const std::string& spelt) const {
  const auto found = environment_.find(spelt);
  return found == environment_.end() ? "" : trim(found->second);
}

std::string Variables::spelling(const std::string& name) const {
  const auto prefixed = kVariablePrefix + name;
  return takes_bare_names_ && value_of(prefixed).empty() ? name : prefixed;
}

std::optional<std::string> Variables::text(const std::string& name) {
  notes_.known.insert(kVariablePrefix + name);
  if (takes_bare_names_) notes_.known.insert(name);
  const auto value = value_of(spelling(name));
  return value.empty() ? std::nullopt : std::optional(std::string(value));
}

Error Variables::invalid(const std::string& name, const std::string& expected) {
  return {ErrorCode::invalid_argument,
          fmt::format("{} is '{}', but must be {}.", spelling(name), abbreviate(text(name).value_or(""), 200),
                      expected),
          {{"variable", spelling(name)}}};
}

bool Variables::accepts(const std::string& name, bool fits, const std::string& expected) {
  if (!text(name)) return false;
  if (fits) return true;
  if (spelling(name) != name) throw invalid(name, expected);
  warn("invalid_variable_ignored", {{"name", name}, {"hint", "The default applies. It must be " + expected}});
  return false;
}

void Variables::read(const std::string& name, bool& target) {
  static const std::set<std::string> yes{"1", "true", "t", "yes", "y", "on"};
  static const std::set<std::string> no{"0", "false", "f", "no", "n", "off"};
  const auto word = to_lower(text(name).value_or(""));
  if (accepts(name, yes.contains(word) || no.contains(word), "true or false")) target = yes.contains(word);
}

void Variables::read(const std::string& name, double& target) {
  const auto number = parse_number<double>(text(name).value_or("")).value_or(0);
  const bool fits = std::isfinite(number) && number >= 0.01;
  if (accepts(name, fits, "a number of at least 0.01, such as 1.5")) target = number;
}

void Variables::read(const std::string& name, std::int64_t& target, std::int64_t min, std::int64_t max) {
  const auto number = parse_number<std::int64_t>(text(name).value_or("")).value_or(min - 1);
  const auto expected = fmt::format("a whole number from {} to {}", min, max);
  if (accepts(name, min <= number && number <= max, expected)) target = number;
}

void Variables::read_size(const std::string& name, std::int64_t& target, std::int64_t min) {
  const auto size = parse_byte_size(text(name).value_or("")).value_or(min - 1);
  const auto expected =
      fmt::format("a size of at least {}, in bytes or such as 512MB", format_byte_size(min));
  if (accepts(name, size >= min, expected)) target = size;
}

void Variables::read_choice(const std::string& name, std::string& target,
                            const std::vector<std::string>& choices) {
  if (const auto value = text(name)) target = choices[index_among(choices, name, *value)];
}

std::size_t Variables::index_among(const std::vector<std::string>& choices, const std::string& name,
                                   const std::string& value) {
  const auto found = std::ranges::find(choices, to_lower(trim(value)), to_lower);
  if (found == choices.end()) throw invalid(name, "one of " + join(choices, ", "));
  return static_cast<std::size_t>(found - choices.begin());
}

void Variables::read_image(const std::string& name, std::string& target) try {
  read(name, target);
  parse_image(target);
} catch (const Error&) {
  throw invalid(name, "an image such as debian:bookworm-slim");
}

void Variables::read_limits(const std::string& start, Limits& target) {
  read(start + "CPU_LIMIT", target.cpu);
  read_size(start + "MEMORY_LIMIT", target.memory_bytes, kLeastMemoryMb * kMiB);
  read(start + "TIMEOUT_SECONDS", target.timeout_seconds);
  read(start + "PIDS_LIMIT", target.pids, kLeastPids);
}

void Variables::read_duration(const std::string& name, std::chrono::milliseconds& target,
                              std::chrono::milliseconds unit) {
  const auto value = text(name);
  if (!value) return;
  const auto duration = parse_number<double>(*value).value_or(-1) * unit;
  // A sandbox needs a moment to be of any use.
  const bool fits = duration >= std::chrono::milliseconds(500) && duration <= std::chrono::years(10);
  if (!std::isfinite(duration.count()) || (!fits && duration.count() != 0)) {
    throw invalid(name, "a number such as 30 or 0.5, for half a second to ten years, or 0 for never");
  }
  target = std::chrono::round<std::chrono::milliseconds>(duration);
}

std::optional<std::vector<std::string>> Variables::list(const std::string& name) {
  const auto value = text(name);
  if (!value) return std::nullopt;
  std::vector<std::string> items;
  const auto add = [&](std::string_view item) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  };
  protocol::Incoming json;
  json.append(*value);
  const auto array = json.parse();
  const bool is_json = array && array->is_array() &&
                       std::ranges::all_of(*array, [](const auto& item) { return item.is_string(); });
  // Under a plain name, as for mcp-sandboxd, the first item may start with a bracket.
  const bool is_plain = spelling(name) == name;
  if (!is_json) {
    if (value->starts_with('[') && !is_plain) throw invalid(name, R"(a list: a,b or ["a", "b"])");
    for (const auto item : split(*value, ',')) add(item);
    return items.empty() && is_plain ? std::nullopt : std::optional(items);
  }
  for (const auto& item : *array) add(item.get<std::string>());
  return items;
}

std::string Variables::resolve(const std::string& name, const std::string& path, const std::string& home) {
  // A restriction on the folder named `$HOME` would restrict nothing.
  if (RE2::PartialMatch(path, R"((^|/)(\$[{A-Za-z_]|%\w+%))")) {
    throw invalid(name, "free of variables, which are not expanded: write the path out, or start it with ~/");
  }
  return resolved(path, home);
}

std::vector<std::string> Variables::unread() const {
  std::vector<std::string> names;
  for (const auto& [name, value] : environment_) {
    if (name.starts_with(kVariablePrefix) && !notes_.known.contains(name)) names.push_back(name);
  }
  return names;
}

std::string resolved(const std::string& path, const std::string& home) {
  std::error_code error;
  const auto absolute = std::filesystem::absolute(expand_home(path, home), error);
  const auto real = std::filesystem::weakly_canonical(absolute, error);
  return normalise_path((error ? absolute : real).string());
}

}  // namespace sandbox::app
