#include "project/environment/toolchains/python_project.hpp"

#include "core/base/text.hpp"
#include "project/environment/toolchains/patterns.hpp"

namespace sandbox::environment::python {
namespace {

Strings listed_lines(const std::string& text) {
  return captures(without(text, R"((?m)(?:^|\s)#.*)"), R"((\S.*))");
}

Strings listed_names(const std::string& text) { return captures(text, R"(([\w.-]+))"); }

/// The strings of a literal list that follows `start` in `setup.py`.
Strings literal_list(const std::string& program, const std::string& start) {
  const auto list =
      capture(without(program, R"((?m)(?:^|\s)#.*)"), start + R"(\s*\[((?:\s|,|"[^"]*"|'[^']*')*)\])");
  auto texts = captures(list, R"(("[^"]*"|'[^']*'))");
  for (auto& text : texts) text = text.substr(1, text.size() - 2);
  return texts;
}

void add_lists(const Json& table, Lists& lists) {
  for (const auto& item : table.items()) append(lists[item.key()], texts_at(item.value(), ""));
}

Lists dependency_groups(const Json& settings) {
  const auto& table = value_at(settings, "/dependency-groups");
  Lists groups;
  for (const auto& name : keys_at(table, "")) {
    Strings included{package_name(name)};
    for (std::size_t index = 0; index < included.size(); ++index) {
      for (const auto& group : table.items()) {
        if (package_name(group.key()) != included[index]) continue;
        append(groups[name], texts_at(group.value(), ""));
        for (const auto& entry : group.value()) {
          for (const auto& other : texts_at(entry, "/include-group")) add_once(included, package_name(other));
        }
      }
    }
  }
  add_lists(value_at(settings, "/tool/pdm/dev-dependencies"), groups);
  if (const auto more = texts_at(settings, "/tool/uv/dev-dependencies"); !more.empty())
    append(groups["dev"], more);
  for (const auto& group : value_at(settings, "/tool/poetry/group").items()) {
    append(groups[group.key()], keys_at(group.value(), "/dependencies"));
  }
  return groups;
}

Strings requirements_to_build(const Json& settings, const std::string& program) {
  auto requirements = texts_at(settings, "/build-system/requires");
  const auto backend = text_at(settings, "/build-system/build-backend");
  if (backend.empty() || backend.starts_with("setuptools")) append(requirements, {"setuptools>=64", "wheel"});
  append(requirements, literal_list(program, R"(setup_requires\s*=)"));
  if (mentions(backend, "hatchling|pdm")) requirements.emplace_back("editables");
  if (mentions(backend, "scikit_build")) requirements.emplace_back("cmake");
  if (mentions(backend, "scikit_build|mesonpy")) requirements.emplace_back("ninja");
  if (mentions(program, "(?m)^(?:from|import) Cython")) requirements.emplace_back("Cython");
  return requirements;
}

/// Those named for tests. Failing that, or if only they have pytest, those for development, and then any.
Lists lists_for_tests(const Lists& lists) {
  const auto has_pytest = [](const auto& list) {
    return mentions(join(list.second, "\n"), R"((?im)^\s*pytest)");
  };
  Lists chosen;
  const auto take = [&](const std::string& words, bool needs_pytest) {
    for (const auto& list : lists) {
      const auto name = without(to_lower(list.first), R"(^\w+:|requirements|\.(?:txt|in)$)");
      if (matches(name, "[-_./]*(?:" + words + ")[-_./]*") && (!needs_pytest || has_pytest(list)))
        chosen.insert(list);
    }
  };
  take("(?:unit[-_]?)?test(?:s|ing)?", false);
  if (std::ranges::none_of(chosen, has_pytest)) take("dev(?:el(?:op(?:ment)?)?)?", !chosen.empty());
  if (std::ranges::none_of(chosen, has_pytest)) take(".*(?:test|dev|ci|local).*", true);
  return chosen;
}

/// Without the lines that are for only some of tox's environments, unless those are the tests'.
std::string for_every_environment(const std::string& value) {
  const auto text = without(value, R"((?m)^(?:tests?|py3?):\s+|\{tox(?:inidir|_root)\}/)");
  return without(text, R"((?m)^[\w!{},. -]+:\s.*|^.*\{.*)");
}

void add_runner_needs(const Project& project, TestNeeds& needs) {
  const auto tox = value_at(parse_ini(project.folder.text("tox.ini")), "/testenv");
  append(needs.lines, listed_lines(for_every_environment(text_at(tox, "/deps"))));
  append(needs.extras, listed_names(for_every_environment(text_at(tox, "/extras"))));
  append(needs.groups, listed_names(for_every_environment(text_at(tox, "/dependency_groups"))));
  append(needs.lines,
         captures(for_every_environment(text_at(tox, "/commands_pre") + "\n" + text_at(tox, "/commands")),
                  R"((?m)\bpip install (?:-e )?["']?(\.\[[\w, -]+\]))"));
  const auto& hatch = value_at(project.settings, "/tool/hatch/envs");
  const auto* hatch_name =
      hatch.contains("hatch-test") ? "/hatch-test" : (hatch.contains("test") ? "/test" : "/default");
  for (const auto& table :
       {value_at(project.settings, "/tool/tox/env_run_base"),
        value_at(project.folder.toml("tox.toml"), "/env_run_base"), value_at(hatch, hatch_name)}) {
    for (const auto* key : {"/deps", "/dependencies", "/extra-dependencies"}) {
      append(needs.lines, listed_lines(for_every_environment(join(texts_at(table, key), "\n"))));
    }
    for (const auto* key : {"/extras", "/features"}) append(needs.extras, texts_at(table, key));
    append(needs.groups, texts_at(table, "/dependency_groups"));
  }
  append(needs.lines, literal_list(project.folder.text("setup.py"), R"(tests_require\s*=)"));
}

Strings known_names(const Strings& names, const Lists& lists) {
  Strings known;
  for (const auto& name : names) {
    if (lists.contains(name)) add_once(known, name);
  }
  return known;
}

}  // namespace

Project::Project(const Folder& place) : folder(place), settings(place.toml("pyproject.toml")) {
  const auto config = parse_ini(folder.text("setup.cfg"));
  const auto program = folder.text("setup.py");
  name = package_name(text_at(settings, "/project/name") + " " + text_at(settings, "/tool/poetry/name") +
                      " " + text_at(config, "/metadata/name"));
  dependencies = texts_at(settings, "/project/dependencies");
  append(dependencies, listed_lines(without(text_at(config, "/options/install_requires"), "^file:.*")));
  append(dependencies, literal_list(program, R"(install_requires\s*=)"));

  add_lists(value_at(settings, "/project/optional-dependencies"), extras);
  add_lists(value_at(settings, "/tool/poetry/extras"), extras);
  for (const auto& extra : value_at(config, "/options.extras_require").items()) {
    extras[extra.key()] = listed_lines(without(text_at(extra.value(), ""), R"(^file:.*|.*%\(.*)"));
  }
  if (mentions(program, "extras_require")) {
    for (const auto& extra : captures(program, R"(["'](test(?:s|ing)?|dev)["']\s*(?::|\]\s*=))")) {
      extras[extra] = literal_list(program, "[\"']" + extra + R"(["']\s*:)");
    }
  }
  for (const auto& extra : keys_at(settings, "/tool/setuptools/dynamic/optional-dependencies")) extras[extra];
  groups = dependency_groups(settings);

  const bool has_backend = settings.contains("build-system") || folder.has("setup.py");
  const bool is_application = value_at(settings, "/tool/poetry/package-mode") == false ||
                              value_at(settings, "/tool/uv/package") == false ||
                              value_at(settings, "/tool/pdm/distribution") == false;
  is_installable = !is_application && (has_backend || !text_at(settings, "/project/name").empty());
  is_dynamic = settings.contains("project")
                   ? mentions(join(texts_at(settings, "/project/dynamic"), " "), "dependencies")
                   : has_backend && value_at(settings, "/tool/poetry").is_null();
  build_requirements = requirements_to_build(settings, program);
  // A backend of the project's own may ask for it only during a build.
  if (folder.has_any(R"((?:src/)?\w+/\w+\.pyx)") &&
      !value_at(settings, "/build-system/backend-path").is_null())
    build_requirements.emplace_back("Cython");
  is_native = mentions(join(build_requirements, " "),
                       "(?i)maturin|setuptools.rust|cython|scikit.build|meson|pybind|nanobind") ||
              mentions(program, "ext_modules|cffi_modules") ||
              !value_at(settings, "/tool/setuptools/ext-modules").is_null();
}

TestNeeds test_needs(const Project& project) {
  Lists lists;
  for (const auto& [name, lines] : project.extras) lists["extra:" + name] = lines;
  for (const auto& [name, lines] : project.groups) lists["group:" + name] = lines;
  for (const auto& name : project.folder.matching(
           R"((?:tests?/)?(?:[\w.-]*[-_.])?requirements(?:[-_.][\w.-]*)?\.txt|requirements/[\w.-]+\.txt)")) {
    lists["file:" + name] = listed_lines(project.folder.text(name));
  }
  TestNeeds needs;
  const auto main = project.folder.first_of(
      {"requirements.txt", "requirements/base.txt", "requirements/main.txt", "requirements/common.txt",
       "requirements/prod.txt", "requirements/production.txt", "requirements-prod.txt"});
  if (!main.empty()) needs.files.push_back(main);
  for (const auto& [key, lines] : lists_for_tests(lists)) {
    auto& names =
        key.starts_with("extra:") ? needs.extras : (key.starts_with("group:") ? needs.groups : needs.files);
    names.push_back(key.substr(key.find(':') + 1));
  }
  add_runner_needs(project, needs);
  if (!project.is_dynamic) needs.extras = known_names(needs.extras, project.extras);
  needs.groups = known_names(needs.groups, project.groups);
  return needs;
}

std::string package_name(const std::string& requirement) {
  return join(captures(to_lower(capture(requirement, R"(^\s*([\w.-]+))")), "([a-z0-9]+)"), "-");
}

}  // namespace sandbox::environment::python
