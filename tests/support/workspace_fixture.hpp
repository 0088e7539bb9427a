#pragma once

#include "project/changes/changes.hpp"
#include "project/changes/import.hpp"
#include "store/files/state_directory.hpp"
#include "tests/support/fake_backend.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {

/// A project on the host, and a workspace in memory.
struct WorkspaceFixture {
  void write(const std::string& path, const std::string& content = "") const {
    folder.write("project/" + path, content);
  }

  void git(const std::string& arguments) const {
    const auto command = "cd '" + folder / "project" + "' && GIT_CONFIG_GLOBAL=/dev/null git " + arguments;
    REQUIRE(std::system(command.c_str()) == 0);
  }

  void init_repository() const {
    git("init -q");
    git("config core.excludesfile /dev/null");
  }

  void import() {
    const Experiment experiment{.project_path = folder / "project"};
    baseline =
        project::import_project(*experiment.project_path, project::select_files(experiment, {}, settings),
                                guest, contents, settings)
            .baseline;
  }

  Strings copied() const {
    Strings paths;
    for (const auto& [path, file] : guest.files) {
      if (file.info.kind != FileKind::folder) paths.push_back(path);
    }
    return paths;
  }

  Strings changed(const project::Look& look = project::Keep::diffable) {
    changes = project::detect_changes(baseline, changes, look, guest, contents, settings);
    Strings paths;
    for (const auto& change : changes.changes) paths.push_back(change.path);
    return paths;
  }

  TemporaryFolder folder;
  Settings settings{.state_dir = folder / "state"};
  store::StateDirectory contents{settings.state_dir};
  FakeGuest guest;
  Baseline baseline;
  ChangeSet changes;
};

}  // namespace sandbox::testing
