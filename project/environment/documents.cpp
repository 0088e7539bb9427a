#include "project/environment/documents.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include "core/base/text.hpp"

namespace sandbox::environment {
namespace {

/// The library takes comments, but not these. Every other byte keeps its place.
std::string without_trailing_commas(std::string text) {
  // One scan is far quicker than a search for each token.
  static const RE2 suspect(R"(,\s*[}\]/])", RE2::Latin1);
  if (!RE2::PartialMatch(text, suspect)) return text;
  std::string_view last;
  for (const auto token : json_tokens(text)) {
    if (last == "," && (token == "}" || token == "]"))
      text[static_cast<std::size_t>(last.data() - text.data())] = ' ';
    last = token;
  }
  return text;
}

/// Aliases can make a small file stand for any number of values.
// NOLINTNEXTLINE(misc-no-recursion): `values_left` bounds the depth too.
Json json_of_yaml(const YAML::Node& node, int depth, int& values_left) {
  if (--values_left < 0 || depth > 100) throw YAML::Exception(node.Mark(), "it is too large");
  if (node.IsScalar()) return node.Scalar();
  Json value;
  for (const auto& item : node) {
    if (node.IsMap()) value[item.first.Scalar()] = json_of_yaml(item.second, depth + 1, values_left);
    if (node.IsSequence()) value.push_back(json_of_yaml(item, depth + 1, values_left));
  }
  return value;
}

}  // namespace

BadDocument::BadDocument(const std::string& path, std::size_t line, const std::string& fault)
    : std::runtime_error(
          fmt::format("{}{}: {}", printable(path), line == 0 ? "" : fmt::format(", line {}", line), fault)) {}

std::string plain_text(std::string_view bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  std::string text(bytes);
  std::erase(text, '\r');
  return text;
}

std::vector<std::string_view> json_tokens(std::string_view bytes) {
  static const RE2 token(R"((?s)("(?:[^"\\]|\\.)*"|//[^\n]*|/\*.*?\*/|[!-~]))", RE2::Latin1);
  std::vector<std::string_view> tokens;
  re2::StringPiece rest(bytes.data(), bytes.size());
  for (re2::StringPiece found; RE2::FindAndConsume(&rest, token, &found);) {
    if (found.size() == 1 || found[0] != '/') tokens.emplace_back(found.data(), found.size());
  }
  return tokens;
}

Json parse_json(const std::string& path, std::string_view bytes) {
  const auto text = without_trailing_commas(plain_text(bytes));
  const auto limit_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    return depth <= 100 ? true : throw BadDocument(path, 0, "it is nested too deeply");
  };
  try {
    return Json::parse(text, limit_depth, true, true);
  } catch (const Json::parse_error& error) {
    const auto before = std::string_view(text).substr(0, std::max<std::size_t>(error.byte, 1) - 1);
    throw BadDocument(path, static_cast<std::size_t>(std::ranges::count(before, '\n')) + 1,
                      "it is not JSON in UTF-8");
  } catch (const Json::out_of_range&) {
    throw BadDocument(path, 0, "a number in it is too large");
  }
}

Json parse_yaml(const std::string& path, std::string_view bytes) try {
  int values_left = 1'000'000;
  return json_of_yaml(YAML::Load(plain_text(bytes)), 0, values_left);
} catch (const YAML::Exception& error) {
  throw BadDocument(path, static_cast<std::size_t>(std::max(error.mark.line + 1, 0)),
                    "it is not usable YAML");
}

Json parse_ini(std::string_view bytes) {
  static const RE2 heading(R"(\[(.+)\].*)", RE2::Latin1);
  static const RE2 entry(R"(([^=:]+?)\s*[=:]\s*(.*))", RE2::Latin1);
  const auto text = plain_text(bytes);
  auto sections = Json::object();
  std::string section;
  std::string key;
  for (const auto whole_line : split(text, '\n')) {
    const std::string line(trim(whole_line));
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    if (std::string value; !key.empty() && whole_line.front() != line.front()) {
      sections[section][key].get_ref<std::string&>() += "\n" + line;
    } else if (RE2::FullMatch(line, heading, &section)) {
      key.clear();
    } else if (RE2::FullMatch(line, entry, &key, &value)) {
      key = to_lower(key);
      sections[section][key] = value;
    }
  }
  return sections;
}

const Json& value_at(const Json& document, const std::string& pointer) {
  static const Json nothing;
  const Json::json_pointer place(pointer);
  return document.contains(place) ? document.at(place) : nothing;
}

std::string text_at(const Json& document, const std::string& pointer) {
  const auto& value = value_at(document, pointer);
  return value.is_string() ? value.get<std::string>() : "";
}

Strings texts_at(const Json& document, const std::string& pointer) {
  Strings texts;
  const auto& list = value_at(document, pointer);
  for (const auto& value : list) {
    if (value.is_string() && !list.is_object()) texts.push_back(value);
  }
  return texts;
}

Strings keys_at(const Json& document, const std::string& pointer) {
  Strings keys;
  const auto& object = value_at(document, pointer);
  if (!object.is_object()) return keys;
  for (const auto& item : object.items()) keys.push_back(item.key());
  return keys;
}

}  // namespace sandbox::environment
