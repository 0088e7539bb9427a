#include "project/results/test_report/detection/manifest.hpp"

#include "core/base/text.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {
namespace {

std::string string_in(const nlohmann::json& object, const std::string& key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

/// Nothing deeper than a script's name matters.
bool is_shallow(int depth, nlohmann::json::parse_event_t /*event*/, nlohmann::json& /*value*/) {
  return depth <= 2;
}

}  // namespace

Manifest::Manifest(const std::string& text) : json_(nlohmann::json::parse(text, is_shallow, false)) {}

std::string Manifest::text_at(const char* key) const { return string_in(json_, key); }

std::string Manifest::script(const std::string& name) const {
  const auto scripts = json_.find("scripts");
  return scripts == json_.end() ? "" : std::string(trim(string_in(*scripts, name)));
}

bool Manifest::has_test_script() const {
  static const Pattern placeholder(R"((?i)^echo\b[^;&|]*no tests?\b[^;&|]*(?:(?:&&|;) *exit \d+)?$)");
  const auto text = script("test");
  return !text.empty() && !placeholder.find(text);
}

bool Manifest::depends_on(const char* package) const {
  const auto lists = [&](const char* kind) {
    const auto found = json_.find(kind);
    return found != json_.end() && found->contains(package);
  };
  return lists("devDependencies") || lists("dependencies");
}

}  // namespace sandbox::test_report
