#include "project/history/layout.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/text.hpp"

namespace sandbox::project {

Refs parse_refs(const std::string& text) {
  Refs refs;
  for (const auto line : split(text, '\n')) {
    const auto space = line.find_first_not_of("0123456789abcdef");
    if ((space == 40 || space == 64) && line[space] == ' ')
      refs[std::string(line.substr(space + 1))] = line.substr(0, space);
  }
  return refs;
}

std::string format_refs(const Refs& refs) {
  std::string text;
  for (const auto& [name, id] : refs) text += fmt::format("{} {}\n", id, name);
  return text;
}

std::string resolve_head(std::string_view head, const Refs& refs) {
  head = trim(head);
  if (!head.starts_with("ref: ")) return parse_refs(fmt::format("{} HEAD", head))["HEAD"];
  const auto found = refs.find(std::string(head.substr(5)));
  return found == refs.end() ? "" : found->second;
}

std::string repository_config(const std::string& object_format,
                              const std::map<std::string, std::string>& settings) {
  const bool is_usual = object_format == "sha1";
  // A copy keeps a file's size and date, and no more, so the index that was made on the host stays fresh.
  auto text = fmt::format(
      "[core]\n\trepositoryformatversion = {}\n\tlogallrefupdates = true\n\tcheckstat = minimal\n"
      "\ttrustctime = false\n\tattributesfile = .git/{}\n[gc]\n\tauto = 0\n",
      is_usual ? 0 : 1, kOuterAttributesFile);
  if (!is_usual) text += fmt::format("[extensions]\n\tobjectformat = {}\n", object_format);
  auto all = settings;
  all.insert({{"user.name", "Sandbox"}, {"user.email", "sandbox@localhost"}});
  for (auto& [name, value] : all) {
    RE2::GlobalReplace(&value, RE2(R"(["\\])", RE2::Latin1), R"(\\\0)");
    std::erase(value, '\n');
    const auto dot = name.find('.');
    text += fmt::format("[{}]\n\t{} = \"{}\"\n", name.substr(0, dot), name.substr(dot + 1), value);
  }
  return text;
}

std::string scratch_config(const StoredFiles& history, const Depot& depot) {
  auto config = depot.get(history, "config");
  if (config.ends_with(kPartialConfig)) config.resize(config.size() - kPartialConfig.size());
  return config;
}

bool describes_otherwise(const StoredFiles& one, const StoredFiles& other, const Depot& depot) {
  const auto landmarks = [&](const StoredFiles& history) {
    auto refs = parse_refs(depot.get(history, "packed-refs"));
    refs["HEAD"] = resolve_head(depot.get(history, "HEAD"), refs);
    std::erase_if(
        refs, [](const auto& ref) { return ref.first != "HEAD" && !ref.first.starts_with("refs/tags/"); });
    return refs;
  };
  return one != other && landmarks(one) != landmarks(other);
}

}  // namespace sandbox::project
