#include <fmt/format.h>

#include "protocol/mcp/incoming.hpp"
#include "protocol/shapes/merge_shapes.hpp"
#include "protocol/shapes/shapes.hpp"
#include "protocol/tools/all.hpp"

namespace sandbox::protocol {
namespace {

using namespace actors;

constexpr const char* kPath = "Relative to the workspace, or absolute inside it.";

Tool read_sandbox_file(const Settings& settings) {
  auto tool =
      Declare<ReadFile>(
          {"read_sandbox_file", "Read a file", Effect::reads,
           fmt::format(
               "Read a file as it is now in the sandbox: up to {} of text, an image, or a folder's "
               "listing. Your own file tools see the host's copy, which lacks the experiment's changes.",
               format_byte_size(settings.max_diff_file_bytes))})
          .experiment_id()
          .required("path", &ReadFile::path, kPath)
          .optional("start_line", &ReadFile::start_line, "The first line to read, counted from 1.",
                    {.min = 1})
          .optional("line_count", &ReadFile::line_count, "How many lines. Default: to the end.", {.min = 1})
          .optional("encoding", &ReadFile::encoding, "base64 gives the exact bytes.")
          .returns(type_schema("string"), [](const ReadFile& /*any*/) {
            return [](const project::FileView& view) { return ToolOutput{view.text, view.image}; };
          });
  // A schema would promise structured content, which a result with an image lacks.
  tool.listing.erase("outputSchema");
  return tool;
}

Tool write_sandbox_file() {
  const auto confirm = [](const Written& written) {
    auto text = fmt::format("Wrote {} to {}", counted(written.bytes, "byte"), written.absolute_path);
    if (written.exclusion) text += "\n" + *written.exclusion;
    return Json(text);
  };
  return Declare<WriteFile>(
             {"write_sandbox_file", "Write a file", Effect::sets,
              "Create or replace a whole file in the sandbox, never on the host. It makes missing folders "
              "and keeps an existing file's mode. Prefer it to shell redirection."})
      .experiment_id()
      .required("path", &WriteFile::path, kPath)
      .required("content", &WriteFile::content, "The file's whole new text.",
                {.max_bytes = Incoming::kMaxBytes, .allow_nul = true})
      .optional("encoding", &WriteFile::encoding, "Of content; base64 for any bytes.")
      .returns(Shape<Written>{type_schema("string"), confirm});
}

Tool edit_sandbox_file() {
  return Declare<EditFile>(
             {"edit_sandbox_file", "Edit a file", Effect::alters,
              "Replace text in a file in the sandbox, never on the host, and get the diff. Prefer it to "
              "write_sandbox_file for part of a file. If old_text is not there, or is there more than once, "
              "nothing changes and the error shows the nearest lines. The file keeps its line endings."})
      .experiment_id()
      .required("path", &EditFile::path, kPath)
      .required("old_text", &EditFile::old_text,
                "The exact text, indentation included, and enough of it to match one place. LF matches CRLF.",
                {.allow_nul = true})
      .required("new_text", &EditFile::new_text, "What takes its place. Empty to delete it.",
                {.allow_nul = true})
      .optional("replace_all", &EditFile::replace_all, "Replace every match.")
      .returns(Object<Edited>()
                   .field("path", &Edited::path)
                   .field("replacements", &Edited::replacements)
                   .field("diff", &Edited::diff));
}

Tool sync_project() {
  static constexpr std::size_t kMaxListed = 100;
  const auto first_of = [](auto member) {
    return [member](const SyncOutcome& outcome) {
      const auto& list = outcome.*member;
      return std::vector(list.begin(),
                         list.begin() + static_cast<std::ptrdiff_t>(std::min(list.size(), kMaxListed)));
    };
  };
  const auto status = [](const SyncOutcome& it) {
    return !it.conflicts.empty() ? "CONFLICT" : it.is_dry_run ? "DRY_RUN" : "SYNCED";
  };
  const auto next = [](const SyncOutcome& it) -> std::optional<std::string> {
    if (it.conflicts.empty()) return std::nullopt;
    return "Nothing was changed. In each conflict, take the sandbox's edit back or make the file as the host "
           "has it, call sync_project again, and then redo the edit.";
  };
  return Declare<SyncProject>(
             {"sync_project", "Bring in the host's edits", Effect::sets,
              "Merge into the sandbox what has changed in the host's project since it was copied, keeping "
              "the sandbox's own edits and installed packages. Later diffs start from the host's new state. "
              "A "
              "conflict changes nothing. The host is only read."})
      .experiment_id()
      .optional("dry_run", &SyncProject::dry_run, "Only report what would change.")
      .returns(
          Object<SyncOutcome>()
              .field("experiment_id", &SyncOutcome::experiment_id)
              .field("status", status)
              .field("updated", first_of(&SyncOutcome::updated))
              .field("merged", first_of(&SyncOutcome::merged))
              .field("deleted", first_of(&SyncOutcome::deleted))
              .field("conflicts", first_of(&SyncOutcome::conflicts), conflict_shape())
              .field("totals", std::identity(),
                     Object<SyncOutcome>()
                         .field("updated", [](const SyncOutcome& it) { return std::ssize(it.updated); })
                         .field("deleted", [](const SyncOutcome& it) { return std::ssize(it.deleted); })
                         .field("conflicts", [](const SyncOutcome& it) { return std::ssize(it.conflicts); }))
              .field("truncated",
                     [](const SyncOutcome& it) {
                       return std::max({it.updated.size(), it.deleted.size(), it.conflicts.size()}) >
                              kMaxListed;
                     })
              .field("warnings", &SyncOutcome::warnings)
              .field("next", next));
}

Tool inspect_changes() {
  return Declare<InspectChanges>(
             {"inspect_changes", "Inspect the changes", Effect::reads,
              "See which files the experiment created, modified and deleted since the project was copied, "
              "with line counts and, on request, diffs. Ignored files such as node_modules do not count. Use "
              "it to review a fix. It also works after a destroy."})
      .experiment_id()
      .optional("include_diff", &InspectChanges::include_diffs, "Add each text file's unified diff.")
      .optional("max_files_with_diff", &InspectChanges::max_files, "How many files to detail.",
                {.min = 1, .max = 500})
      .optional("paths", &InspectChanges::paths, "Globs or folders, to show only some of the changes.",
                {.max = 100, .max_bytes = 1000})
      .returns(changes_shape());
}

Tool collect_artifacts() {
  const auto total_bytes = [](const Collected& collected) {
    std::int64_t total = 0;
    for (const auto& artifact : collected.artifacts) total += artifact.size_bytes;
    return total;
  };
  return Declare<CollectArtifacts>({"collect_artifacts", "Collect artifacts", Effect::sets,
                                    "Copy reports, logs or builds out of the sandbox, to outlive it. They go "
                                    "to the server's own folder, never into the project; the "
                                    "result gives each one's host_path. Ignored files can be collected too."})
      .experiment_id()
      .required("patterns", &CollectArtifacts::patterns,
                "Globs relative to the workspace, such as report.xml, dist/*.js or **/*.log.",
                {.max = 100, .max_bytes = 4096})
      .returns(Object<Collected>()
                   .field("experiment_id", &Collected::experiment_id)
                   .field("artifacts", &Collected::artifacts, artifact_shape())
                   .field("skipped", &Collected::skipped)
                   .field("total_bytes", total_bytes));
}

}  // namespace

std::vector<Tool> file_tools(const Settings& settings) {
  return {read_sandbox_file(settings), write_sandbox_file(), edit_sandbox_file(), sync_project(),
          inspect_changes(),           collect_artifacts()};
}

}  // namespace sandbox::protocol
