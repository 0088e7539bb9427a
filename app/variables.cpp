#include "app/variables.hpp"

#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "protocol/incoming.hpp"

namespace sandbox::app {
namespace {

constexpr std::string_view kPrefix = "SANDBOX_MCP_";

template <class T>
std::optional<T> parse_number(const std::string& text) {
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<std::string> Variables::text(const std::string& name) {
  const auto found = environment_.find(*read_.insert(std::string(kPrefix) + name).first);
  if (found == environment_.end() || trim(found->second).empty()) return std::nullopt;
  return std::string(trim(found->second));
}

Error Variables::invalid(const std::string& name, const std::string& expected) {
  return {ErrorCode::invalid_argument,
          fmt::format("{}{} is '{}', but must be {}.", kPrefix, name,
                      abbreviate(text(name).value_or(""), 200), expected),
          {{"variable", std::string(kPrefix) + name}}};
}

void Variables::read(const std::string& name, std::string& target) { target = text(name).value_or(target); }

void Variables::read(const std::string& name, std::optional<std::string>& target) {
  if (auto value = text(name)) target = std::move(value);
}

void Variables::read(const std::string& name, bool& target) {
  static const std::set<std::string> yes{"1", "true", "t", "yes", "y", "on"};
  static const std::set<std::string> no{"0", "false", "f", "no", "n", "off"};
  const auto value = text(name);
  if (!value) return;
  target = yes.contains(to_lower(*value));
  if (!target && !no.contains(to_lower(*value))) throw invalid(name, "true or false");
}

void Variables::read(const std::string& name, double& target) {
  const auto value = text(name);
  if (!value) return;
  target = parse_number<double>(*value).value_or(0);
  if (!std::isfinite(target) || target < 0.01) throw invalid(name, "a number of at least 0.01, such as 1.5");
}

void Variables::read(const std::string& name, std::int64_t& target, std::int64_t min, std::int64_t max) {
  const auto value = text(name);
  if (!value) return;
  target = parse_number<std::int64_t>(*value).value_or(min - 1);
  if (target < min || target > max) {
    throw invalid(name, fmt::format("a whole number from {} to {}", min, max));
  }
}

void Variables::read_size(const std::string& name, std::int64_t& target, std::int64_t min) {
  const auto value = text(name);
  if (!value) return;
  target = parse_byte_size(*value).value_or(min - 1);
  if (target < min) {
    throw invalid(name,
                  fmt::format("a size of at least {}, in bytes or such as 512MB", format_byte_size(min)));
  }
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
  if (!value->starts_with('[')) {
    for (const auto item : split(*value, ',')) add(item);
    return items;
  }
  protocol::Incoming json;
  json.append(*value);
  const auto array = json.parse();
  if (!array || !std::ranges::all_of(*array, [](const auto& item) { return item.is_string(); })) {
    throw invalid(name, R"(a list: a,b or ["a", "b"])");
  }
  for (const auto& item : *array) add(item.get<std::string>());
  return items;
}

std::vector<std::string> Variables::unread() const {
  std::vector<std::string> names;
  for (const auto& [name, value] : environment_) {
    if (name.starts_with(kPrefix) && !read_.contains(name)) names.push_back(name);
  }
  return names;
}

}  // namespace sandbox::app
