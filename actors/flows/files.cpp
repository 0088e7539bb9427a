#include <filesystem>
#include <set>

#include <fmt/format.h>

#include "actors/flows/in_sandbox.hpp"
#include "actors/flows/visits.hpp"
#include "core/base/bad_argument.hpp"
#include "core/base/base64.hpp"
#include "core/base/ids.hpp"
#include "core/base/paths.hpp"
#include "core/os/spellings.hpp"
#include "core/policy/paths.hpp"
#include "project/changes/editing.hpp"
#include "project/files/artifact_search.hpp"
#include "project/files/path_filter.hpp"
#include "store/tables/artifacts.hpp"
#include "store/tables/file_writes.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::actors {
namespace {

/// Copies the file to the host, and fills in its size and hash. Returns why not.
std::optional<std::string> fetch_artifact(Artifact& artifact, const std::string& path, bool is_new,
                                          Guest& guest, const Context& context) {
  const auto most_bytes = context.settings.max_artifact_bytes;
  std::error_code ignored;
  const auto folder = context.state.artifact_path(artifact.experiment_id, "");
  if (is_new && std::filesystem::exists(artifact.host_path, ignored) &&
      os::Spellings(folder).differs(std::string_view(artifact.host_path).substr(folder.size())))
    return "the server's disk takes its name for an earlier artifact's";
  std::optional<Unread> unread;
  const auto stored = context.state.save_file(artifact.host_path, [&](const ByteSink& sink) {
    unread = guest.read(path, Links::refuse, most_bytes, sink);
    return !unread;
  });
  if (unread && unread->reason == Unread::too_large) return "larger than " + format_byte_size(most_bytes);
  if (unread) return "no longer a regular file";
  if (!stored) return "an earlier artifact is in the way of its path";
  artifact.size_bytes = stored->size;
  artifact.sha256 = stored->digest;
  return std::nullopt;
}

Collected collect_artifacts(const Experiment& experiment, const Strings& patterns,
                            const std::vector<Artifact>& earlier, Guest& guest, const Context& context) {
  constexpr std::size_t kMaxSkipped = 50;
  const auto most = context.settings.max_artifacts;
  std::set<std::string> held;
  for (const auto& artifact : earlier) held.insert(artifact.sandbox_path);
  auto matches = project::find_artifacts(patterns, guest, context.settings);
  auto& skipped = matches.skipped;
  std::vector<Artifact> artifacts;
  for (const auto& file : matches.files) {
    Artifact artifact{.id = new_id(kArtifactPrefix),
                      .experiment_id = experiment.id,
                      .sandbox_path = join_path(experiment.workspace_path, file.path),
                      .host_path = context.state.artifact_path(experiment.id, file.path),
                      .collected_at = current_time()};
    std::optional<std::string> refusal;
    try {
      refusal =
          held.contains(artifact.sandbox_path) || std::ssize(held) < most
              ? fetch_artifact(artifact, file.path, !held.contains(artifact.sandbox_path), guest, context)
              : fmt::format("over the limit of {} per experiment", counted(most, "artifact"));
    } catch (const Error& error) {
      // Files already replaced must still get their records.
      if (artifacts.empty()) throw;
      refusal = error.message;
    }
    if (refusal) {
      skipped.push_back(fmt::format("{} ({})", file.path, *refusal));
    } else {
      held.insert(artifact.sandbox_path);
      artifacts.push_back(std::move(artifact));
    }
  }
  if (const auto count = skipped.size(); count > kMaxSkipped) {
    skipped.resize(kMaxSkipped);
    skipped.push_back(fmt::format("{} more (not listed)", count - kMaxSkipped));
  }
  return {experiment.id, std::move(artifacts), std::move(skipped)};
}

std::string writable_path(const Experiment& experiment, const std::string& given) {
  auto path = confine(given, experiment.workspace_path);
  if (!experiment.is_bind_mounted()) return path;
  throw Error(ErrorCode::sandbox_backend_error,
              "The workspace is read-only. To change files, create an experiment with "
              "mount_strategy COPY_TO_SANDBOX.",
              {{"path", given}, {"reason", "read-only"}});
}

std::string decoded(const std::string& content) {
  if (auto bytes = from_base64(content)) return std::move(*bytes);
  throw bad_argument("content", "is not base64. Encode it, or leave encoding out");
}

/// Puts a write that has been made in the history. Gives a warning if its path will be in no patch.
Task<std::optional<std::string>> record_write(Actor& self, const std::string& id, const std::string& path,
                                              std::function<void(Database&)> add) {
  auto baseline = co_await result_of(self.write_store([=](Database& database) {
    add(database);
    return store::load_baseline_along(database, id, path);
  }));
  if (!baseline)
    baseline.error().message += " The file was written, but is missing from the experiment's history.";
  const auto exclusion = project::why_no_change(unwrap(std::move(baseline)).value_or(Baseline{}), path);
  if (!exclusion) co_return std::nullopt;
  const bool can_be_named = exclusion != project::Exclusion::git_folder;
  co_return fmt::format("This path will be in no diff or patch ({}). To keep the file, {}.",
                        name_of(*exclusion),
                        can_be_named ? "name it in the paths of apply_changes" : "use collect_artifacts");
}

}  // namespace

Task<project::FileView> perform(Actor& self, const Visit& visit, const ReadFile& request) {
  require_sandbox(visit.experiment);
  const auto& top = visit.experiment.workspace_path;
  const auto read = [top, request, path = confine(request.path, top),
                     &settings = self.settings()](Guest& guest) {
    const auto view = request.encoding == project::Encoding::text ? project::view_path : project::view_bytes;
    return view(path, request, top, guest, settings);
  };
  auto view = co_await in_sandbox(self, visit.experiment, read);
  if (view.warning) visit.caller.warn(*view.warning);
  co_return view;
}

Task<Written> perform(Actor& self, const Visit& visit, const WriteFile& request) {
  const auto& id = visit.experiment.id;
  const auto& top = visit.experiment.workspace_path;
  const auto path = writable_path(visit.experiment, request.path);
  const bool is_text = request.encoding == project::Encoding::text;
  const auto content =
      std::make_shared<const std::string>(is_text ? request.content : decoded(request.content));
  const auto now = current_time();
  co_await in_sandbox(self, visit.experiment, [=](Guest& guest) {
    is_text ? project::write_file(path, *content, top, guest) : guest.write(path, *content);
  });
  auto exclusion = co_await record_write(
      self, id, path, [=](Database& database) { store::add_file_write(database, id, path, *content, now); });
  co_return {join_path(top, path), std::ssize(*content), std::move(exclusion)};
}

Task<Edited> perform(Actor& self, const Visit& visit, const EditFile& request) {
  const auto& id = visit.experiment.id;
  const auto& top = visit.experiment.workspace_path;
  const auto path = writable_path(visit.experiment, request.path);
  const auto edit = std::make_shared<const project::Edit>(request);
  const auto now = current_time();
  const auto outcome = co_await in_sandbox(
      self, visit.experiment, [=](Guest& guest) { return project::edit_file(path, *edit, top, guest); });
  const auto exclusion = co_await record_write(self, id, path, [=](Database& database) {
    store::add_file_edit(database, id, path, edit->old_text, edit->new_text, edit->replace_all, now);
  });
  for (const auto& warning : outcome.warnings) visit.caller.warn(warning);
  if (exclusion) visit.caller.warn(*exclusion);
  co_return {path, outcome.replacements, outcome.diff};
}

Task<Collected> perform(Actor& self, const Visit& visit, const CollectArtifacts& request) {
  const auto& experiment = visit.experiment;
  const auto earlier = co_await self.read_store(store::load_artifacts, experiment.id);
  auto collected = co_await in_sandbox(self, experiment, [=, &context = self.context()](Guest& guest) {
    return collect_artifacts(experiment, request.patterns, earlier, guest, context);
  });
  co_await self.write_store([artifacts = collected.artifacts](Database& database) {
    for (const auto& artifact : artifacts) store::add_artifact(database, artifact);
  });
  co_return collected;
}

}  // namespace sandbox::actors
