#include <set>

#include <fmt/format.h>

#include "actors/in_sandbox.hpp"
#include "actors/sandbox_tasks.hpp"
#include "core/ids.hpp"
#include "core/paths.hpp"
#include "core/policy/paths.hpp"
#include "store/artifacts.hpp"
#include "store/jobs.hpp"
#include "store/trees.hpp"
#include "workspace/artifact_search.hpp"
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
  const auto path = confine(request.path, experiment.workspace_path);
  if (experiment.is_bind_mounted()) {
    throw Error(
        ErrorCode::sandbox_backend_error,
        "The workspace is a read-only mount of the host's folder. To change files, create an experiment with "
        "mount_strategy COPY_TO_SANDBOX.",
        {{"path", request.path}, {"reason", "read-only"}});
  }
  const auto content = std::make_shared<const std::string>(request.content);
  const auto record = [id = experiment.id, path, content](store::Database& database) {
    store::add_file_write(database, id, path, *content);
    return store::load_baseline_along(database, id, path);
  };
  const auto confirm = [=,
                        workspace_path = experiment.workspace_path](const std::optional<Baseline>& baseline) {
    Written written{join_path(workspace_path, path), std::ssize(*content)};
    if (const auto exclusion = workspace::why_no_change(baseline.value_or(Baseline{}), path)) {
      written.exclusion = name_of(*exclusion);
    }
    reply(std::move(written));
  };
  in_sandbox(self, experiment, [path, content](Guest& guest) {
    guest.write(path, *content);
  }).then(reply, [=, &self](Done /*done*/) {
    self.write_store(record).always([=](Result<std::optional<Baseline>> baseline) {
      if (baseline) return confirm(*baseline);
      baseline.error().message += " The file was written, but is missing from the experiment's history.";
      reply.fail(baseline.error());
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
