#include "project/environment/toolchains/python_managers.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/text.hpp"
#include "project/environment/toolchains/patterns.hpp"
#include "project/environment/toolchains/versions.hpp"

namespace sandbox::environment::python {
namespace {

std::string options(const std::string& option, const Strings& values) {
  std::string text;
  for (const auto& value : values) text += fmt::format(" {} {}", option, quoted_word(value));
  return text;
}

/// As a requirement for pip.
std::string pinned_package(const Folder& folder, const std::string& program, std::string range = "") {
  if (range.empty()) range = find_pin(folder, {program}).text;
  if (is_version(range)) return fmt::format("{}=={}.*", program, range);
  return matches(range, R"((?:[<>=!~]=?\s*\d[\w.*]*[\s,]*)+)") ? program + range : program;
}

std::vector<Folder> locked_folders(const Folder& root, const std::string& lockfile,
                                   const std::string& pattern) {
  std::vector<Folder> folders;
  for (const auto& name : captures(root.text(lockfile), pattern)) {
    if (!root.folder(name).first_of({"pyproject.toml", "setup.py"}).empty())
      add_once(folders, root.folder(name));
  }
  return folders;
}

/// uv's own check would also reject a lockfile that was made with another mirror, so it runs only if this
/// fails.
bool uv_lock_names_all(const Project& project) {
  const auto lock = project.folder.text("uv.lock");
  const auto locked = captures(lock, R"re(\bname = "([^"]+)")re");
  auto wanted = texts_at(project.settings, "/project/dependencies");
  for (const auto& [name, lines] : project.groups)
    append(wanted, name == "dev" || name.starts_with("test") ? lines : Strings{});
  const auto is_locked = [&](const std::string& line) {
    const auto name = package_name(line);
    const auto bounds =
        captures(lock, R"re(\{ name = ")re" + RE2::QuoteMeta(name) + R"re(",[^}]*specifier = "([^"]*)")re");
    const auto is_bound = [all = join(bounds, " ")](const std::string& version) {
      return all.find(version) != std::string::npos;
    };
    return std::ranges::count(locked, name) > 0 &&
           (bounds.empty() ||
            std::ranges::all_of(captures(line.substr(0, line.find(';')), R"([=<>] *(\d+(?:\.\d+)*))"),
                                is_bound));
  };
  return std::ranges::all_of(wanted, is_locked);
}

Manager uv(const Project& project, const TestNeeds& needs) {
  const auto& folder = project.folder;
  const bool is_workspace = workspace_members(folder).size() > 1;
  const auto chosen = std::string(is_workspace ? " --all-packages" : "") + options("--extra", needs.extras) +
                      options("--group", needs.groups);
  auto locals =
      locked_folders(folder, "uv.lock", R"re((?m)^source = \{ (?:editable|directory|virtual) = "([^"]+)")re");
  Strings names;
  for (const auto& local : locals) append(names, texts_at(local.toml("pyproject.toml"), "/project/name"));
  const std::string lock = uv_lock_names_all(project) ? "--frozen" : "--locked";
  const auto install = fmt::format("uv sync {} --inexact --no-install-workspace{}{}", lock, chosen,
                                   options("--no-install-package", names));
  return {.program = "uv",
          .packages = {pinned_package(folder, "uv", text_at(project.settings, "/tool/uv/required-version"))},
          .command = "uv sync --inexact" + chosen,
          .install = install,
          // Elsewhere, since a wheel can hold code that Python runs whenever it starts.
          .fetch = fmt::format("UV_PROJECT_ENVIRONMENT=$scratch/venv {} --no-build", install),
          .print_locked = fmt::format("uv export --quiet {} --no-emit-workspace{}{}", lock, chosen,
                                      options("--no-emit-package", names)),
          .locals = std::move(locals),
          // Or `uv run` would want the network.
          .variables = {"UV_NO_SYNC=1"}};
}

/// Poetry has no setting for a mirror, so the manifest names it for as long as the install takes. A lockfile
/// that was made meanwhile would not fit the real manifest.
std::string with_mirror_as_source(const std::string& install) {
  constexpr const char* kScript = R"sh(if [ -z "${{PIP_INDEX_URL-}}" ]; then {0}; else (
  {1}cp -p pyproject.toml "$scratch"
  poetry source add --quiet --priority=primary mirror "$PIP_INDEX_URL" && {0} && code=0 || code=$?
  cp -p "$scratch/pyproject.toml" . && rm -f poetry.lock
  exit "$code"
) fi)sh";
  return fmt::format(kScript, install, kMakeScratch);
}

Manager poetry(const Project& project, const TestNeeds& needs) {
  const auto& folder = project.folder;
  const auto chosen = options("--extras", needs.extras) + options("--with", needs.groups);
  auto locals = locked_folders(folder, "poetry.lock", R"re(type = "directory"\s+url = "([^"]+)")re");
  const bool is_locked = folder.has("poetry.lock");
  const auto& sources = value_at(project.settings, "/tool/poetry/source");
  const bool names_own_index = std::ranges::any_of(sources, [](const auto& source) {
    return !matches(text_at(source, "/priority"), "supplemental|explicit");
  });
  const auto install = fmt::format("poetry install --no-interaction --no-root{}{}",
                                   locals.empty() ? "" : " --no-directory", chosen);
  // The project's own packages come later, with the source.
  const auto print_locked = fmt::format(
      R"({{ poetry export --no-interaction --all-groups{} -o "$scratch/all" >&2 && sed '/file:\/\//d' "$scratch/all"; }})",
      options("--extras", needs.extras));
  return {.program = "poetry",
          .packages = {pinned_package(folder, "poetry",
                                      text_at(project.settings, "/tool/poetry/requires-poetry")),
                       "poetry-plugin-export"},
          .command = "poetry install" + chosen,
          .install = is_locked || names_own_index ? install : with_mirror_as_source(install),
          .print_locked =
              is_locked && !mentions(folder.text("poetry.lock"), R"(type = "file")") ? print_locked : "",
          .locals = std::move(locals),
          .variables = {"POETRY_KEYRING_ENABLED=false"}};
}

Manager pdm(const Project& project, const TestNeeds& needs) {
  // It refuses a group that was not locked.
  const auto locked = texts_at(project.folder.toml("pdm.lock"), "/metadata/groups");
  auto groups = needs.groups;
  append(groups, needs.extras);
  std::erase_if(groups, [&](const std::string& name) { return std::ranges::count(locked, name) == 0; });
  const auto command = "pdm install" + options("--group", groups);
  return {.program = "pdm",
          // PDM does not bound this library, and crashes on its second major version.
          .packages = {pinned_package(project.folder, "pdm"), "hishel<2"},
          .command = command,
          .install = command + " --check --frozen-lockfile --no-self",
          .variables = {"PDM_CHECK_UPDATE=false"}};
}

Manager pipenv(const Project& project) {
  const auto& folder = project.folder;
  // Only for its errors, which name the line.
  folder.toml("Pipfile");
  return {
      .program = "pipenv",
      .packages = {pinned_package(folder, "pipenv")},
      .command = "pipenv install --dev",
      .install = folder.has("Pipfile.lock") ? "pipenv verify && pipenv sync --dev" : "pipenv install --dev",
      .locals = locked_folders(folder, "Pipfile", R"re(\b(?:path|file)\s*=\s*["']([^"']+))re"),
      .variables = {"PIPENV_VERBOSITY=-1"}};
}

}  // namespace

std::optional<Manager> choose_manager(const Project& project, const TestNeeds& needs) {
  const auto& folder = project.folder;
  const auto& table = value_at(project.settings, "/tool/poetry");
  if (folder.has("pyproject.toml")) {
    if (folder.has("uv.lock")) return uv(project, needs);
    if (folder.has("pdm.lock")) return pdm(project, needs);
    if (folder.has("poetry.lock") || table.contains("dependencies") || table.contains("group"))
      return poetry(project, needs);
  }
  if (folder.has("Pipfile")) return pipenv(project);
  return std::nullopt;
}

std::vector<Folder> workspace_members(const Folder& root) {
  const auto settings = root.toml("pyproject.toml");
  auto globs = texts_at(settings, "/tool/uv/workspace/members");
  globs.emplace_back(".");
  for (const auto& glob : texts_at(settings, "/tool/uv/workspace/exclude")) globs.push_back("!" + glob);
  return root.members(globs, "pyproject.toml");
}

}  // namespace sandbox::environment::python
