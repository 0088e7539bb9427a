#include "app/setup/insertion.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"

namespace sandbox::app::setup {
namespace {

using environment::BadDocument;
using environment::json_tokens;

bool is_toml(const ClientSettings& client) { return client.file.ends_with(".toml"); }

Json parse_settings(const ClientSettings& client, const std::string& bytes) {
  if (is_toml(client)) return environment::parse_toml(client.file, bytes);
  return json_tokens(bytes).empty() ? Json::object() : environment::parse_json(client.file, bytes);
}

Insertion insertion_in_toml(const ClientSettings& client, const std::string& name, const std::string& bytes) {
  std::string text = bytes.ends_with('\n') ? "\n" : "\n\n";
  if (environment::plain_text(bytes).empty()) text.clear();
  text += fmt::format("[{}.{}]\n", client.section, name);
  // JSON's strings and lists are TOML's too.
  for (const auto& [key, value] : client.entry.items()) text += fmt::format("{} = {}\n", key, value.dump());
  return {bytes.size(), text};
}

/// As the first member of its object, where it needs no comma before it.
Insertion insertion_in_json(const ClientSettings& client, const std::string& name, const std::string& bytes) {
  static const RE2 first_indentation(R"re(\n([ \t]+)")re", RE2::Latin1);
  const Json server{{name, client.entry}};
  const Json whole{{client.section, server}};
  const auto tokens = json_tokens(bytes);
  if (tokens.empty()) return {bytes.size(), (bytes.empty() ? "" : "\n") + whole.dump(2) + "\n"};

  std::size_t brace = 0;
  int depth = 0;
  for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
    if (tokens[at] == "{" || tokens[at] == "[") ++depth;
    if (tokens[at] == "}" || tokens[at] == "]") --depth;
    if (depth == 1 && tokens[at + 1] == ":" && Json::parse(tokens[at]) == client.section) brace = at + 2;
  }
  std::string step = "  ";
  RE2::PartialMatch(bytes, first_indentation, &step);
  const auto margin = brace == 0 ? "" : step;
  const auto dumped = (brace == 0 ? whole : server).dump(static_cast<int>(step.size()), step.front());
  const auto lines = split(dumped, '\n');
  Insertion insertion{static_cast<std::size_t>(tokens[brace].data() + 1 - bytes.data())};
  for (std::size_t at = 1; at + 1 < lines.size(); ++at)
    insertion.text += fmt::format("\n{}{}", margin, lines[at]);
  if (tokens.at(brace + 1) != "}") insertion.text += ",";
  if (bytes[insertion.offset] == '}') insertion.text += "\n" + margin;
  return insertion;
}

}  // namespace

std::optional<Insertion> plan_insertion(const ClientSettings& client, const std::string& name,
                                        const std::string& bytes) {
  const auto before = parse_settings(client, bytes);
  if (!before.is_object() || !before.value(client.section, Json::object()).is_object())
    throw BadDocument(client.file, 0,
                      fmt::format("'{}' is not an object with servers by name", client.section));
  if (environment::value_at(before, "/" + client.section).contains(name)) {
    const auto& command = environment::value_at(before, "/" + client.section + "/" + name + "/command");
    if (command == client.entry.at("command")) return std::nullopt;
    const auto words = environment::texts_at(command, "");
    const auto fault =
        !words.empty() && base_name(words.front()) == "sandbox-mcp"
            ? fmt::format("its server '{}' starts {} already; remove that to use this copy", name,
                          printable(words.front()))
            : fmt::format("it has another server named '{}'; --name gives this one another name", name);
    throw BadDocument(client.file, 0, fault);
  }
  auto insertion = (is_toml(client) ? insertion_in_toml : insertion_in_json)(client, name, bytes);
  if (bytes.find("\r\n") != std::string::npos) RE2::GlobalReplace(&insertion.text, "\n", "\r\n");
  try {
    parse_settings(client, std::string(bytes).insert(insertion.offset, insertion.text));
  } catch (const BadDocument&) {
    throw BadDocument(client.file, 0,
                      fmt::format("'{}' is written in a form that cannot be added to", client.section));
  }
  return insertion;
}

}  // namespace sandbox::app::setup
