#include "project/environment/sources/commands.hpp"

#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"

namespace sandbox::environment {
namespace {

std::string without_shell_comments(std::string script) {
  static const RE2 comment(R"((?m)(^|\s)#.*$|\\\n)", RE2::Latin1);
  RE2::GlobalReplace(&script, comment, " ");
  return script;
}

/// A word may start with a variable, as in `$root/tools/setup.sh`, so each of its endings is tried.
std::optional<std::string> file_named(std::string word, const Strings& folders, const ProjectFiles& files) {
  for (;; word.erase(0, word.find('/') + 1)) {
    for (const auto& folder : folders) {
      if (auto path = project_path(folder, word); path && files.has(*path)) return path;
    }
    if (word.find('/') == std::string::npos) return std::nullopt;
  }
}

}  // namespace

bool names_dependencies(const std::string& path) {
  static const RE2 manifest(
      R"((^|/)(package\.json|npm-shrinkwrap\.json|[^/]*[.-]lock(b|file|\.json|\.yaml|\.toml)?|pnpm-workspace\.yaml|)"
      R"(\.npmrc|\.yarnrc(\.yml)?|\.nvmrc|\.(node|python|ruby)-version|\.tool-versions|\.?mise\.toml|)"
      R"(pyproject\.toml|setup\.(py|cfg)|Pipfile|tox\.ini|environment\.ya?ml|requirements/[^/]*\.(txt|in)|)"
      R"([^/]*(requirements|constraints)[^/]*\.(txt|in)|go\.(mod|sum|work)|Cargo\.toml|rust-toolchain(\.toml)?|)"
      R"(pom\.xml|[^/]*\.gradle(\.kts)?|gradle(-wrapper)?\.properties|libs\.versions\.toml|Gemfile|[^/]*\.gemspec|)"
      R"(composer\.json|mix\.exs|[^/]*\.[cf]sproj|conanfile\.(txt|py)|vcpkg\.json|patches/[^/]*\.patch)$)",
      RE2::Latin1);
  static const RE2 sample(R"((^|/)(node_modules|testdata|_*fixtures_*)/)", RE2::Latin1);
  return RE2::PartialMatch(path, manifest) && !RE2::PartialMatch(path, sample);
}

bool is_source_code(const std::string& path) {
  static const RE2 code(
      R"([^/]\.(py[ix]?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|rb|php|cs|swift|exs?|[ch](pp|xx)?|cc|hh)$)",
      RE2::Latin1);
  static const RE2 tooling(R"(^(\.|(docker|scripts?|ci)/)|(^|/)\.(devcontainer|yarn|mvn|pnpmfile))",
                           RE2::Latin1);
  return RE2::PartialMatch(path, code) && !RE2::PartialMatch(path, tooling) && !names_dependencies(path);
}

std::optional<std::string> project_path(const std::string& folder, const std::string& path) {
  // No name has a NUL, so a path that climbs out cannot come back.
  const std::string top("/\0", 2);
  const auto whole = normalise_path(top + "/" + folder + "/" + path);
  if (path.starts_with('/') || !is_within(whole, top)) return std::nullopt;
  return whole.substr(std::min(whole.size(), top.size() + 1));
}

bool CommandReach::installs_dependencies() const {
  static const RE2 install(
      R"((?m)\b((npm|pnpm|bun|yarn)( +-\S+( +[\w./]+)?)* +(ci|i|install)|yarn|bundle)( +-\S+)* *($|[;&|)>"'])|)"
      R"(\b(npm|pnpm|bun|yarn) +(ci|install) +(--(prefix|cwd|dir|filter)|\d>)|)"
      R"(\bpip[\d.]* +install\b[^;&|\n]* ["']?(-[re]|--requirement|--editable|--group|\.)|)"
      R"(\b(uv|uv +pip|pdm|pipenv|rye|poetry)[ -]+sync\b|\bpip-sync\b|\bsetup\.py +(develop|install)\b|)"
      R"(\b(poetry|pdm|pipenv|bundle|composer|pixi) +install\b|\b(conda|mamba) +env +(create|update)\b|)"
      R"(\bgo +mod +(download|tidy)\b|\bcargo +(fetch|build)\b|\b(mvnw?|gradlew?) +[^-\s]|\bmvnw? +-[^v-]|)"
      R"(\bdotnet +restore\b|\bmix +deps\.get\b|\b(make|just) +(install|setup|deps|init|bootstrap|develop)\b)",
      RE2::Latin1);
  // These install a tool, or only ask about one.
  static const RE2 other(R"([^;&|\n]*( -g| --global| --version|corepack|which|command -v)\b[^;&|\n]*)",
                         RE2::Latin1);
  auto rest = text;
  RE2::GlobalReplace(&rest, other, "");
  return RE2::PartialMatch(rest, install);
}

bool CommandReach::only_builds() const {
  static const RE2 build(
      R"(\s*((npm|pnpm|yarn|bun)( run)? (build|compile)|(npx )?tsc|go build)\b[^;&|\n]*\s*)", RE2::Latin1);
  return RE2::FullMatch(text, build);
}

bool CommandReach::only_installs_system_packages() const {
  static const RE2 calls(R"((\s*(sudo +)?(\w+=\w+ +)*(apt|apt-get|apk) [\w :=+.-]+(&&|;|\n))+\s*)",
                         RE2::Latin1);
  return files.empty() && RE2::FullMatch(text, calls);
}

bool CommandReach::uses_sudo() const {
  static const RE2 sudo(R"((?m)(^|[;&|({"']|\b(then|else|do|if))\s*sudo\s)", RE2::Latin1);
  return RE2::PartialMatch(text, sudo);
}

CommandReach reach_of(const std::string& command, const std::string& folder, const ProjectFiles& files) {
  static const RE2 word_pattern(R"(([\w@+./-]{1,300}))", RE2::Latin1);
  static const RE2 interpreter(R"(python[\d.]*|node|ruby|tsx|ts-node|php)");
  static const RE2 shell_script(R"(^#!.*sh\b)", RE2::Latin1);
  CommandReach reach;
  // Each is a script, with the folder that it lies in.
  std::vector<std::pair<std::string, std::string>> unread{{command, folder}};
  while (!unread.empty()) {
    const auto script = without_shell_comments(unread.back().first);
    Strings folders{folder, unread.back().second, ""};
    unread.pop_back();
    reach.text += script + "\n";
    re2::StringPiece rest(script);
    for (std::string word, before; RE2::FindAndConsume(&rest, word_pattern, &word); before = word) {
      if (before == "cd") folders.push_back(project_path(folder, word).value_or(""));
      const auto name = word == "make" ? "Makefile" : word == "just" ? "justfile" : word;
      const auto path = file_named(name, folders, files);
      if (!path || (is_source_code(*path) && !RE2::FullMatch(before, interpreter))) continue;
      if (!reach.files.insert(*path).second) continue;
      if (auto text = files.text(*path); path->ends_with(".sh") || RE2::PartialMatch(text, shell_script))
        unread.emplace_back(std::move(text), parent_of(*path));
    }
  }
  return reach;
}

bool makes_users(const std::string& script) {
  static const RE2 maker(R"(\b(useradd|adduser)\b|\busermod\b.* (-l|--login)\b|>> */etc/passwd)",
                         RE2::Latin1);
  return RE2::PartialMatch(without_shell_comments(script), maker);
}

}  // namespace sandbox::environment
