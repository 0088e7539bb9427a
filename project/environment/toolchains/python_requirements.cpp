#include "project/environment/toolchains/python_requirements.hpp"

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/environment/toolchains/patterns.hpp"

// NOLINTBEGIN(misc-no-recursion): each project, extra and file is entered once.
namespace sandbox::environment::python {
namespace {

std::string included_file(const std::string& line) {
  return capture(line, R"(^\s*(?:-[rc]|--requirement|--constraint)[\s=]*["']?([^\s"']+))");
}

}  // namespace

Requirements::Local& Requirements::know(const Folder& folder) {
  const auto known =
      std::ranges::find_if(locals_, [&](const Local& local) { return local.project.folder == folder; });
  if (known != locals_.end()) return *known;
  for (const auto* name : {"setup.py", "setup.cfg"}) plan_.depend_on(folder.path_of(name));
  plan_.keep(folder.path_of("pyproject.toml"));
  return locals_.emplace_back(Local{Project(folder)});
}

void Requirements::add_project(const Folder& folder, const Strings& extras) {
  auto& local = know(folder);
  if (!local.is_wanted) {
    local.is_wanted = true;
    add_lines(folder, local.project.dependencies);
    for (const auto& name : texts_at(local.project.settings, "/tool/setuptools/dynamic/dependencies/file")) {
      add_lines(folder, {"-r " + name});
    }
  }
  for (const auto& extra : extras) {
    if (!add_once(local.extras, extra)) continue;
    for (const auto& [name, lines] : local.project.extras) {
      if (package_name(name) == package_name(extra)) add_lines(folder, lines);
    }
  }
}

void Requirements::add_lines(const Folder& folder, const Strings& lines) {
  for (const auto& line : lines) {
    if (const auto name = included_file(line); !name.empty()) {
      if (!folder.has(name)) continue;
      keep_file(folder.path_of(name));
      const auto shown = plan_.folder.name_of(folder.path_of(name));
      mentions(line, "^--?c") ? add_once(arguments_, "--constraint=" + shown) : add_once(files_, shown);
    } else if (!add_if_local(line) && !line.starts_with('-')) {
      add_once(arguments_, line);
    }
  }
}

bool Requirements::add_if_local(const std::string& line) {
  const auto target = without(line, R"(^\s*(?:(?:-e|--editable)[\s=]*)?["']?|\s#.*)");
  const auto extras = captures(capture(target, R"(^[^;]*?\[(.*?)\])"), R"(([\w.-]+))");
  // pip reads a path from where it runs, whichever file names it.
  const auto path =
      capture(without(target, R"(^(?:[\w.\[\], -]+@\s*)?file:(?:/*\$?\{[^}]*\}/?)?)"), R"(^([^\s\[;#"']+))");
  const bool is_path = path.starts_with('.') || mentions(line, R"(^\s*(?:-e|--editable)|file:|^[\w.-]+/)");
  if (is_path && !path.empty()) {
    plan_.keep(plan_.folder.path_of(path));
    const auto folder = plan_.folder.folder(path);
    if (folder.first_of({"pyproject.toml", "setup.py"}).empty()) return false;
    add_project(folder, extras);
    return true;
  }
  const auto name = package_name(target);
  const auto local =
      std::ranges::find_if(locals_, [&](const Local& known) { return known.project.name == name; });
  if (name.empty() || local == locals_.end()) return false;
  add_project(local->project.folder, extras);
  return true;
}

void Requirements::keep_file(const std::string& path) {
  if (!add_once(kept_, path)) return;
  const Folder folder(plan_.folder.files(), std::string(parent_of(path)));
  const auto text = folder.files().text(path);
  // pip also reads UTF-16, in which Windows' shell saves its output.
  if (text.find('\0') != std::string::npos) return plan_.keep(path);
  std::string kept;
  const auto joined = without(text, R"(\\\n)");
  for (const auto piece : split(joined, '\n')) {
    const std::string line(piece);
    if (const auto name = included_file(line); !name.empty()) keep_file(folder.path_of(name));
    if (line.starts_with('#') || !add_if_local(line)) kept += line + "\n";
  }
  plan_.keep(path, kept);
}

}  // namespace sandbox::environment::python
// NOLINTEND(misc-no-recursion)
