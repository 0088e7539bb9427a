#include <fmt/format.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/model/job.hpp"
#include "project/environment/toolchains/kinds.hpp"
#include "project/environment/toolchains/patterns.hpp"
#include "project/environment/toolchains/python_installed.hpp"
#include "project/environment/toolchains/python_managers.hpp"
#include "project/environment/toolchains/python_requirements.hpp"
#include "project/environment/toolchains/versions.hpp"
#include "project/results/test_report/detection/project.hpp"

namespace sandbox::environment {
namespace python {
namespace {

constexpr const char* kManifests =
    R"(pyproject\.toml|setup\.(?:py|cfg)|Pipfile|tox\.ini|pytest\.ini)"
    R"(|(?:(?:dev|test)[-_])?requirements[\w.-]*\.txt|requirements/[\w.-]+\.txt)";
constexpr const char* kTestFiles = R"((?:.*/)?(?:test_[^/]*|tests?|[^/]*_test|conftest)\.py)";

/// Each folder's steps use its own environment, whichever is on `PATH`.
constexpr const char* kActivate = R"sh([ -d .venv ] || python3 -m venv .venv
export VIRTUAL_ENV="$PWD/.venv" PATH="$PWD/.venv/bin:$PATH"
)sh";

/// What the machine's Python has need not be fetched again, and uv makes environments with no pip.
constexpr const char* kTakeInstalled = R"sh([ -d .venv ] || python3 -m venv --system-site-packages .venv
[ -x .venv/bin/pip ] || .venv/bin/python -m ensurepip --default-pip >/dev/null
)sh";

bool is_package(const Folder& folder) {
  const Project project(folder);
  const bool lists_packages = project.is_installable || !project.name.empty() || folder.has("Pipfile") ||
                              folder.has_any(R"([^/]*requirements[^/]*\.txt|requirements/[^/]*\.txt)");
  const bool has_code =
      folder.has_any(kTestFiles) || folder.has_any(R"((?:app|main|server)\.py|[^/]+/__init__\.py)");
  return (lists_packages && has_code) || (project.is_installable && folder.has_any(R"(.*\.pyi?)")) ||
         folder.has_any(R"(manage\.py|(?:tests?/)?test_[^/]*\.py)");
}

bool has_member(const Folder& root, const Folder& member) {
  return std::ranges::count(workspace_members(root), member) > 0;
}

std::string version(const Plan& plan) {
  const auto& folder = plan.folder;
  auto pinned = pinned_version(plan, find_pin(folder, {"python"}, {".python-version"}));
  if (!pinned.empty()) return pinned;
  const auto settings = folder.toml("pyproject.toml");
  for (const auto& range :
       {text_at(settings, "/project/requires-python"), text_at(settings, "/tool/poetry/dependencies/python"),
        text_at(parse_ini(folder.text("setup.cfg")), "/options/python_requires"),
        capture(folder.text("setup.py"), R"(python_requires\s*=\s*["']([^"']*))"),
        text_at(folder.toml("Pipfile"), "/requires/python_version")}) {
    if (!range.empty())
      return best_in_range(range, {"3.12", "3.13", "3.11", "3.14", "3.10", "3.9", "3.8", "3.7"});
  }
  return "";
}

bool needs_pytest(const Folder& folder) {
  const auto found = folder.matching(fmt::format("[^/]+|{}", kTestFiles));
  const std::set<std::string> names(found.begin(), found.end());
  const auto runner =
      test_report::by_python_tests({names, [&](const std::string& name) { return folder.text(name); }});
  return runner && runner->framework == "pytest";
}

/// For a build that asks git for the version, where git has no tag to give one. It is a high one, so that a
/// dependency which needs the project accepts it.
std::string version_variables(const Strings& build_requirements) {
  const auto text = to_lower(join(build_requirements, " "));
  std::string variables;
  for (const auto& [tool, name] :
       {std::pair{"setuptools.scm|hatch.vcs|flit.scm", "SETUPTOOLS_SCM_PRETEND_VERSION"},
        {"pdm.backend|pdm.pep517", "PDM_BUILD_SCM_VERSION"},
        {"poetry.dynamic", "POETRY_DYNAMIC_VERSIONING_BYPASS"},
        {"uv.dynamic", "UV_DYNAMIC_VERSIONING_BYPASS"},
        {R"(\bpbr\b)", "PBR_VERSION"}}) {
    if (mentions(text, tool)) variables += fmt::format("{}=999.0.0 ", name);
  }
  return variables;
}

/// The project's own packages, as one `pip install` takes them.
struct OwnPackages {
  Strings arguments;
  Strings build_requirements;
  Strings native_folders;
  bool is_dynamic = false;
};

OwnPackages own_packages(const Folder& root, const Requirements& requirements) {
  OwnPackages own;
  for (const auto& [project, extras, is_wanted] : requirements.locals()) {
    if (!is_wanted || !project.is_installable) continue;
    const auto name = project.folder == root ? "." : "./" + root.name_of(project.folder.path());
    append(own.arguments, {"-e", extras.empty() ? name : fmt::format("{}[{}]", name, join(extras, ","))});
    for (const auto& requirement : project.build_requirements) {
      if (!requirement.starts_with('-')) add_once(own.build_requirements, requirement);
    }
    if (project.is_native) own.native_folders.push_back(project.folder.path());
    own.is_dynamic = own.is_dynamic || project.is_dynamic;
  }
  return own;
}

void install_manager(const Plan& plan, const Manager& manager) {
  // Apart from the project's packages, whose versions it must not decide.
  constexpr const char* kScript = R"sh(python3 -m venv {0}
{0}/bin/pip install --quiet --only-binary :all: {1}
mkdir -p {2}
ln -sf {0}/bin/{3} {2})sh";
  auto script = fmt::format(kScript, in_environment(manager.program), quote_command(manager.packages),
                            in_environment("bin"), manager.program);
  if (manager.packages.front() == manager.program) {
    script = fmt::format("if command -v {} >/dev/null; then exit 0; fi\n{}", manager.program, script);
  }
  plan.add({.command = "pip install " + quoted_word(manager.packages.front()),
            .script = script,
            .stage = Stage::system,
            .access = Access::package_manager});
}

/// Gives the shell text that installs the dependencies.
std::string install_with_manager(const Plan& plan, const Manager& manager) {
  install_manager(plan, manager);
  for (const auto& variable : manager.variables) plan.set(variable);
  plan.keep_matching(R"((?:uv|poetry|pdm)\.(?:lock|toml)|Pipfile(?:\.lock)?)");
  if (!manager.fetch.empty()) {
    // The next step builds what has no wheel, and reports any failure.
    plan.add({.command = manager.command,
              .script = fmt::format("{}[ -n \"${{PIP_INDEX_URL-}}\" ] || UV_PYTHON=python3 {} || true",
                                    kMakeScratch, manager.fetch),
              .stage = Stage::fetch,
              .access = Access::package_manager});
  }
  constexpr const char* kThroughMirror = R"sh({}if [ -z "${{PIP_INDEX_URL-}}" ] || ! {} >"$scratch/locked" ||
  ! pip install --no-deps -r "$scratch/locked"; then
  {}
fi
)sh";
  if (manager.print_locked.empty()) return manager.install + " || exit\n";
  return fmt::format(kThroughMirror, kMakeScratch, manager.print_locked, manager.install);
}

/// Each file has a call of its own, since one with hashes wants them for everything. They come first, so that
/// their pins hold.
std::string install_with_pip(const Requirements& requirements) {
  std::string script;
  for (const auto& file : requirements.files())
    script += fmt::format("pip install -r {}\n", quoted_word(file));
  const auto& arguments = requirements.arguments();
  if (std::ranges::any_of(arguments,
                          [](const std::string& argument) { return !argument.starts_with('-'); })) {
    script += fmt::format("pip install {}\n", quote_command(arguments));
  }
  return script;
}

std::string pip_command(const Project& project, const TestNeeds& needs, const Requirements& requirements,
                        const OwnPackages& own) {
  auto words = own.arguments;
  for (const auto& file : requirements.files()) append(words, {"-r", file});
  bool has_groups = false;
  for (const auto& group : needs.groups) {
    if (!value_at(project.settings, "/dependency-groups").contains(group)) continue;
    append(words, {"--group", group});
    has_groups = true;
  }
  if (words.empty()) words = requirements.arguments();
  if (words.empty()) return "python3 -m venv .venv";
  return fmt::format("{}pip install {}", has_groups ? "pip install 'pip>=25.1' && " : "",
                     quote_command(words));
}

/// Shell text that tries `install` first if git can give the version that `variables` would pretend.
std::string by_git(const std::string& variables, const std::string& install) {
  return variables.empty() ? ""
                           : fmt::format("{{ git describe --tags >/dev/null 2>&1 && {}; }} || ", install);
}

void add_rebuilds(const Plan& plan, const OwnPackages& own, const std::string& environment) {
  constexpr const char* kSources = R"(.*\.(?:[ch](?:pp|xx)?|cc|pyx|px[di]|rs|f90))";
  // The machine's own build may serve, and its environment may lack the tools for another.
  constexpr const char* kIsFresh =
      R"sh(find . -name {0} -prune -o -name target -prune -o -type f -printf '%T@ %p\n' | sort -n | )sh"
      R"sh(grep -E '\.(so|[ch](pp|xx)?|cc|pyx|px[di]|rs|f90)$' | )sh"
      R"sh(awk '/\.so$/ {{ built = 1; next }} built {{ stale = 1 }} END {{ exit stale || !built }}' || )sh"
      R"sh({{ [ -x {0}/bin/pip ] || {0}/bin/python -m ensurepip --default-pip >/dev/null; {1}; }})sh";
  const auto variables = version_variables(own.build_requirements);
  for (const auto& path : own.native_folders) {
    const auto install =
        fmt::format(R"(PATH="$PWD"/{}/bin:"$PATH" pip install --no-build-isolation --no-deps -e {})",
                    quoted_word(environment), quoted_word("./" + plan.folder.name_of(path)));
    auto command = variables.empty()
                       ? install
                       : fmt::format("{{ {}{}{}; }}", by_git(variables, install), variables, install);
    if (plan.wish.installed)
      command = "{ " + fmt::format(kIsFresh, quoted_word(environment), command) + "; }";
    plan.recipe.rebuilds.push_back({in_folder(plan.folder.path(), command), pattern_under(path) + kSources});
  }
}

void install_own_packages(Plan& plan, const OwnPackages& own, bool is_locked) {
  // A project that pip cannot install can still be imported.
  constexpr const char* kScript =
      R"sh({0}if {3}{1}pip install --no-build-isolation {2} || {1}pip install {2}; then exit 0; fi
for packages in .venv/lib/*/site-packages; do printf '%s\n' "$PWD/src" "$PWD" >"$packages/workspace.pth"; done
exit 1)sh";
  const auto variables = version_variables(own.build_requirements);
  const auto arguments = quote_command(own.arguments);
  const bool asks_git = !variables.empty() ||
                        mentions(to_lower(join(own.build_requirements, " ")),
                                 "versioneer|versioningit|git.versioning|dunamai") ||
                        plan.folder.has("versioneer.py");
  const auto all = (is_locked ? "--no-deps " : "") + arguments;
  plan.add({.command = "pip install " + arguments,
            .script = fmt::format(
                kScript, kActivate, variables, all,
                by_git(variables,
                       fmt::format("{{ pip install --no-build-isolation {0} || pip install {0}; }}", all))),
            // Unless it is the step that installs the dependencies.
            .may_fail = is_locked || !own.is_dynamic || !own.native_folders.empty(),
            .on_edit = asks_git ? OnEdit::repeat_on_commit : OnEdit::keep});
  if (own.native_folders.empty()) return;
  if (!plan.has_official_image()) plan.require("command -v c++", {"build-essential"});
  if (mentions(join(own.build_requirements, " "), "maturin|setuptools.rust"))
    plan.set("MATURIN_PEP517_ARGS=--profile dev");
  add_rebuilds(plan, own, ".venv");
}

void use_installed(Plan& plan, const OwnPackages& own, const ReadyEnvironment& environment) {
  constexpr const char* kWritePath =
      R"sh(for packages in {}/lib/*/site-packages; do echo "{}" >"$packages/workspace.pth"; done)sh";
  constexpr const char* kAheadOfInstalled =
      "import os, sys; at = [it.endswith('site-packages') for it in sys.path].index(True); "
      "sys.path.insert(at, os.path.realpath(sys.prefix + '/../{}'))";
  const auto add_line = [&](const char* command, const std::string& line) {
    plan.add({.command = command,
              .script = fmt::format(kWritePath, quoted_word(environment.name), line),
              .access = Access::offline});
  };
  if (environment.copied_from) {
    add_line("put the project ahead of its installed copy",
             fmt::format(kAheadOfInstalled, *environment.copied_from));
  } else if (!environment.has_project && !own.arguments.empty() && plan.folder.has_any(R"(src/.*\.py)")) {
    add_line("add src to Python's path", "$PWD/src");
  }
  add_rebuilds(plan, own, environment.name);
}

void use_environment(const Plan& plan, const std::string& name) {
  const auto is_set = [](const std::string& variable) { return variable.starts_with("VIRTUAL_ENV="); };
  if (std::ranges::any_of(plan.recipe.variables, is_set)) return;
  const auto environment = join_path(plan.wish.workspace, plan.folder.path_of(name));
  plan.set("VIRTUAL_ENV=" + literal_value(environment));
  // Or uv would replace the environment on an image whose Python is not the pinned one.
  plan.set("UV_PYTHON=" + literal_value(environment));
  plan.set("PIP_DISABLE_PIP_VERSION_CHECK=1");
  plan.add_to_path(in_environment("bin"));
  plan.add_to_path(environment + "/bin");
}

void plan(Plan& plan) {
  const auto& folder = plan.folder;
  Requirements requirements(plan);
  const auto& project = requirements.know(folder).project;
  const auto needs = test_needs(project);
  const auto manager = choose_manager(project, needs);
  for (const auto& member : workspace_members(folder)) requirements.know(member);
  for (const auto& source : value_at(project.settings, "/tool/uv/sources")) {
    const auto other = folder.folder(text_at(source, "/path"));
    if (other.has("pyproject.toml")) requirements.know(other);
  }
  requirements.add_project(folder, needs.extras);
  if (const auto inner = folder.folder("src");
      !manager && !project.is_installable && !inner.first_of({"pyproject.toml", "setup.py"}).empty())
    requirements.add_project(inner, {});
  for (const auto& other : manager ? manager->locals : workspace_members(folder))
    requirements.add_project(other, {});
  if (!manager) {
    for (const auto& file : needs.files) requirements.add_lines(folder, {"-r " + file});
    for (const auto& group : needs.groups) requirements.add_lines(folder, project.groups.at(group));
    requirements.add_lines(folder, needs.lines);
    for (const auto* name : {"tox.ini", "tox.toml"}) plan.depend_on(folder.path_of(name));
  }
  // A step's folder has to exist before the source.
  for (const auto& name : folder.matching(kManifests))
    plan.recipe.manifests.try_emplace(folder.path_of(name));
  const auto own = own_packages(folder, requirements);
  const auto ready = find_installed(plan, project, needs_pytest(folder) ? Strings{"pytest"} : Strings());
  use_environment(plan, ready ? ready->name : ".venv");
  if (ready) return use_installed(plan, own, *ready);

  auto script = std::string(plan.wish.installed ? kTakeInstalled : "") + kActivate +
                (manager ? install_with_manager(plan, *manager) : install_with_pip(requirements));
  if (needs_pytest(folder)) script += "[ -x .venv/bin/pytest ] || pip install pytest\n";
  if (!own.arguments.empty()) {
    // If they conflict, the build gets an environment of its own.
    script += fmt::format("pip install {} || true\n", quote_command(own.build_requirements));
  }
  // An older setuptools asks for it only in a build of its own, which a rebuild with no network cannot have.
  if (!own.native_folders.empty() && mentions(join(own.build_requirements, " "), "setuptools"))
    script += "python -c 'import setuptools.command.bdist_wheel' 2>/dev/null || pip install wheel || true\n";
  const auto command = manager ? manager->command : pip_command(project, needs, requirements, own);
  plan.add({.command = command, .script = script, .stage = Stage::install, .access = Access::open});
  if (!own.arguments.empty()) install_own_packages(plan, own, manager.has_value());
}

constexpr const char* kDiscovery = R"sh(pip='python3 -m pip'
$pip --version >/dev/null 2>&1 || { python3 -m venv venv; pip=venv/bin/pip; }
$pip download --disable-pip-version-check --no-cache-dir --retries 0 --no-deps --only-binary :all: iniconfig)sh";

}  // namespace
}  // namespace python

ToolchainKind python_toolchain() {
  return {.name = "python",
          .image = "python:{version}",
          .default_version = "3.12",
          .manifests = python::kManifests,
          .frameworks = "pytest|unittest",
          .probe = "python3 -c 'import ensurepip'",
          .packages = {"python3", "python3-venv", "python3-dev"},
          .is_package = python::is_package,
          .has_member = python::has_member,
          .version = python::version,
          .plan = python::plan,
          .discovery = python::kDiscovery};
}

}  // namespace sandbox::environment
