#include <set>

#include <fmt/format.h>

#include "actors/tasks/in_sandbox.hpp"
#include "actors/tasks/sandbox_tasks.hpp"
#include "core/ids.hpp"
#include "core/paths.hpp"
#include "core/policy/paths.hpp"
#include "store/artifacts.hpp"
#include "store/file_writes.hpp"
#include "store/trees.hpp"
#include "workspace/artifact_search.hpp"
#include "workspace/editing.hpp"
#include "workspace/path_filter.hpp"

namespace sandbox::actors {
namespace {

class Collector {
 public:
  Collector(const Experiment& experiment, const std::vector<Artifact>& earlier, const Context& context)
      : experiment_(experiment), context_(context), collected_{.experiment_id = experiment.id} {
    for (const auto& artifact : earlier) held_.insert(artifact.sandbox_path);
  }

  Collected collect(const std::vector<std::string>& patterns, Guest& guest) && {
    constexpr std::size_t kMaxSkipped = 50;
    auto matches = workspace::find_artifacts(patterns, guest, context_.settings);
    auto& skipped = collected_.skipped = std::move(matches.skipped);
    for (const auto& file : matches.files) {
      if (const auto reason = take(file.path, guest)) {
        skipped.push_back(fmt::format("{} ({})", file.path, *reason));
      }
    }
    if (const auto count = skipped.size(); count > kMaxSkipped) {
      skipped.resize(kMaxSkipped);
      skipped.push_back(fmt::format("{} more (not listed)", count - kMaxSkipped));
    }
    return std::move(collected_);
  }

 private:
  /// Returns why not.
  std::optional<std::string> take(const std::string& path, Guest& guest) {
    const auto& settings = context_.settings;
    Artifact artifact{.id = new_id(kArtifactPrefix),
                      .experiment_id = experiment_.id,
                      .sandbox_path = join_path(experiment_.workspace_path, path),
                      .host_path = context_.state.artifact_path(experiment_.id, path),
                      .collected_at = current_time()};
    if (!held_.contains(artifact.sandbox_path) && std::ssize(held_) >= settings.max_artifacts) {
      return fmt::format("over the limit of {} per experiment", counted(settings.max_artifacts, "artifact"));
    }
    std::optional<Unread> unread;
    std::optional<Stored> stored;
    try {
      stored = context_.state.save_file(artifact.host_path, [&](const ByteSink& sink) {
        unread = guest.read(path, Links::refuse, settings.max_artifact_bytes, sink);
        return !unread;
      });
    } catch (const Error& error) {
      // Files already replaced must still get their records.
      if (collected_.artifacts.empty()) throw;
      return error.message;
    }
    if (unread && unread->reason == Unread::too_large) {
      return "larger than " + format_byte_size(settings.max_artifact_bytes);
    }
    if (unread) return "no longer a regular file";
    if (!stored) return "an earlier artifact is in the way of its path";
    artifact.size_bytes = stored->size;
    artifact.sha256 = stored->digest;
    held_.insert(artifact.sandbox_path);
    collected_.artifacts.push_back(std::move(artifact));
    return std::nullopt;
  }

  const Experiment& experiment_;
  const Context& context_;
  std::set<std::string> held_;
  Collected collected_;
};

std::string writable_path(const Experiment& experiment, const std::string& given) {
  auto path = confine(given, experiment.workspace_path);
  if (!experiment.is_bind_mounted()) return path;
  throw Error(ErrorCode::sandbox_backend_error,
              "The workspace is read-only. To change files, create an experiment with "
              "mount_strategy COPY_TO_SANDBOX.",
              {{"path", given}, {"reason", "read-only"}});
}

/// Puts a write that has been made in the history. Gives a warning if its path will be in no patch.
Pending<std::optional<std::string>> record_write(Actor& self, const std::string& id, const std::string& path,
                                                 const std::function<void(store::Database&)>& add) {
  const auto record = [=](store::Database& database) {
    add(database);
    return store::load_baseline_along(database, id, path);
  };
  return {self, [=, &self](Reply<std::optional<std::string>> reply) {
            self.write_store(record).always([=](Result<std::optional<Baseline>> baseline) {
              if (!baseline) {
                baseline.error().message +=
                    " The file was written, but is missing from the experiment's history.";
                return reply.fail(baseline.error());
              }
              std::optional<std::string> warning;
              if (const auto exclusion = workspace::why_no_change(baseline->value_or(Baseline{}), path)) {
                const bool can_be_named =
                    exclusion != workspace::Exclusion::cache && exclusion != workspace::Exclusion::git_folder;
                warning = fmt::format(
                    "This path will be in no diff or patch ({}). To keep the file, {}.", name_of(*exclusion),
                    can_be_named ? "name it in the paths of apply_changes" : "use collect_artifacts");
              }
              reply(std::move(warning));
            });
          }};
}

}  // namespace

void perform(Actor& self, const Visit& visit, const ReadFile& request,
             const Reply<workspace::FileView>& reply) {
  require_sandbox(visit.experiment);
  const auto& top = visit.experiment.workspace_path;
  in_sandbox(self, visit.experiment,
             [top, request, path = confine(request.path, top), &settings = self.settings()](Guest& guest) {
               return workspace::view_path(path, request, top, guest, settings);
             })
      .then(reply, [reply](workspace::FileView view) {
        if (view.warning) reply.caller().warn(*view.warning);
        reply(std::move(view));
      });
}

void perform(Actor& self, const Visit& visit, const WriteFile& request, const Reply<Written>& reply) {
  const auto& experiment = visit.experiment;
  const auto path = writable_path(experiment, request.path);
  const auto content = std::make_shared<const std::string>(request.content);
  const auto record = [id = experiment.id, path, content, now = current_time()](store::Database& database) {
    store::add_file_write(database, id, path, *content, now);
  };
  const auto confirm = [=, top = experiment.workspace_path](std::optional<std::string> exclusion) {
    reply(Written{join_path(top, path), std::ssize(*content), std::move(exclusion)});
  };
  in_sandbox(self, experiment, [path, content, top = experiment.workspace_path](Guest& guest) {
    workspace::write_file(path, *content, top, guest);
  }).then(reply, [=, &self, id = experiment.id](Done /*done*/) {
    record_write(self, id, path, record).then(reply, confirm);
  });
}

void perform(Actor& self, const Visit& visit, const EditFile& request, const Reply<Edited>& reply) {
  const auto& experiment = visit.experiment;
  const auto path = writable_path(experiment, request.path);
  const auto edit = std::make_shared<const workspace::Edit>(request);
  const auto record = [id = experiment.id, path, edit, now = current_time()](store::Database& database) {
    store::add_file_edit(database, id, path, edit->old_text, edit->new_text, edit->replace_all, now);
  };
  in_sandbox(self, experiment, [path, edit, top = experiment.workspace_path](Guest& guest) {
    return workspace::edit_file(path, *edit, top, guest);
  }).then(reply, [=, &self, id = experiment.id](const workspace::EditOutcome& outcome) {
    record_write(self, id, path, record).then(reply, [=](const std::optional<std::string>& exclusion) {
      for (const auto& warning : outcome.warnings) reply.caller().warn(warning);
      if (exclusion) reply.caller().warn(*exclusion);
      reply(Edited{path, outcome.replacements, outcome.diff});
    });
  });
}

void perform(Actor& self, const Visit& visit, const CollectArtifacts& request,
             const Reply<Collected>& reply) {
  const auto record = [&self, reply](Collected collected) {
    self.write_store([collected](store::Database& database) {
          for (const auto& artifact : collected.artifacts) store::add_artifact(database, artifact);
          return collected;
        })
        .answer(reply);
  };
  const auto collect = [=, &self, &context = self.runtime().context()](std::vector<Artifact> earlier) {
    in_sandbox(self, visit.experiment, [=, &context](Guest& guest) {
      return Collector(visit.experiment, earlier, context).collect(request.patterns, guest);
    }).then(reply, record);
  };
  self.read_store([id = visit.experiment.id](store::Database& database) {
        return store::load_artifacts(database, id);
      })
      .then(reply, collect);
}

}  // namespace sandbox::actors
