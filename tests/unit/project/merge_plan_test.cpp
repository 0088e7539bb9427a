#include "project/merge/merge_plan.hpp"

#include "core/base/paths.hpp"
#include "tests/support/workspace_fixture.hpp"

namespace sandbox::testing {
namespace {

/// Holds `Src/a`, and finds it under any letter case.
class DiskThatIgnoresCase : public FileTree {
 public:
  std::int64_t list(const Strings& folders, const std::function<void(FileInfo)>& found) override {
    for (const auto& folder : folders) {
      if (folder.empty()) found({.path = "Src", .kind = FileKind::folder, .permissions = 0755});
      if (to_lower(folder) == "src")
        found({.path = join_path(folder, "a"), .kind = FileKind::file, .permissions = 0644, .size = 4});
    }
    return 0;
  }

  std::optional<Unread> read(const std::string& /*path*/, Links /*links*/, std::int64_t /*max_bytes*/,
                             const ByteSink& sink) override {
    sink("text");
    return std::nullopt;
  }
};

TEST_CASE_METHOD(WorkspaceFixture, "a folder whose name changes only in letter case keeps its files") {
  const FileVersion file{FileKind::file, 0644, 4, contents.put(source_of("text")).digest};
  const project::Incoming incoming{.changes = {{"Src/a", file, std::nullopt}, {"src/a", std::nullopt, file}},
                                   .old_folders = {"Src"}};
  DiskThatIgnoresCase disk;
  Strings steps;
  for (const auto& step : plan_merge(project::MergeKind::apply, incoming, disk, contents, settings).steps)
    steps.push_back((step.to ? "make " : "remove ") + step.path);
  CHECK(steps == Strings{"remove Src/a", "remove Src", "make src", "make src/a"});
}

}  // namespace
}  // namespace sandbox::testing
