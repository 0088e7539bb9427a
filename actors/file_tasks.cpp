#include <set>

#include <fmt/format.h>

#include "actors/in_sandbox.hpp"
#include "actors/sandbox_tasks.hpp"
#include "core/ids.hpp"
#include "core/paths.hpp"
#include "core/policy/paths.hpp"
#include "core/test_report/runner.hpp"
#include "store/artifacts.hpp"
#include "store/jobs.hpp"
#include "store/trees.hpp"
#include "workspace/artifact_search.hpp"
#include "workspace/changes.hpp"
#include "workspace/path_filter.hpp"

namespace sandbox::actors {
namespace {

Error unreadable(const std::string& path, const Unread& unread, std::int64_t limit) {
  const auto refusal = [&](const std::string& reason, const char* fix) {
    return Error(ErrorCode::sandbox_backend_error, fmt::format("'{}' {}. {}", path, reason, fix),
                 {{"path", path}, {"reason", reason}});
  };
  if (unread.reason == Unread::missing) {
    return refusal(
        "does not exist",
        "Check the name with execute_experiment and ls; secret and ignored files are not copied in.");
  }
  if (unread.reason == Unread::not_a_file) {
    return refusal("is not a regular file", "List a folder with execute_experiment and ls.");
  }
  auto error =
      refusal("is larger than " + format_byte_size(limit),
              "Read a part with execute_experiment (head, sed or grep), or take it with collect_artifacts.");
  error.details.emplace_back("size", unread.size);
  return error;
}

std::optional<TestRunner> find_runner(Guest& guest, const Settings& settings) {
  std::set<std::string> names;
  auto entries_left = settings.max_project_files;
  guest.list({""}, [&](FileInfo file) {
    if (--entries_left < 0) throw workspace::too_many_files(settings);
    if (file.kind != FileKind::folder) names.insert(std::move(file.path));
  });
  return detect_test_runner(names, [&](const std::string& name) {
    std::string text;
    guest.read(name, Links::refuse, kMiB, [&](std::string_view bytes) { text += bytes; });
    return text;
  });
}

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

void perform(Actor& self, const Visit& visit, const ReadFile& request, const Reply<std::string>& reply) {
  require_sandbox(visit.experiment);
  const auto& workspace = visit.experiment.workspace_path;
  in_sandbox(self, visit.experiment,
             [workspace, path = confine(request.path, workspace),
              limit = self.settings().max_diff_file_bytes](Guest& guest) {
               std::string content;
               const auto unread =
                   guest.read(path, Links::follow, limit, [&](std::string_view bytes) { content += bytes; });
               if (unread) throw unreadable(join_path(workspace, path), *unread, limit);
               return to_utf8(content);
             })
      .answer(reply);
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
  }).then(reply, [=, &self](Done /*done*/) { self.write_store(record).then(reply, confirm); });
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

Pending<Done> check_runnable(Actor& parent, const Experiment& experiment, const Job& job) {
  if (job.workdir.empty()) {
    return {parent, [&parent, experiment](Reply<Done> reply) {
              send(parent.runtime().docker_client(), Connect{experiment},
                   Reply<Connection>([reply](const Result<Connection>& open) {
                     open ? reply(Done{}) : reply.fail(open.error());
                   }));
            }};
  }
  return in_sandbox(parent, experiment, [workdir = job.workdir](Guest& guest) {
    const auto unread = guest.read(workdir, Links::follow, 0, [](std::string_view /*nothing*/) {});
    if (unread && unread->reason == Unread::not_a_file) return;
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format(
            "'workdir' must be a folder in the workspace, and '{}' is not. Make it first, or name another.",
            workdir),
        {{"argument", "workdir"}});
  });
}

Pending<Job> plan_tests(Actor& parent, const Experiment& experiment, const RunTests& request) {
  return in_sandbox(parent, experiment, [experiment, request, &settings = parent.settings()](Guest& guest) {
    const auto runner = find_runner(guest, settings);
    JobWish wish = request;
    if (!wish.command || trim(*wish.command).empty()) {
      if (!runner) {
        throw Error(
            ErrorCode::no_test_runner,
            "No test runner was found: the workspace's top folder has no Cargo.toml, go.mod, package.json, "
            "pytest configuration or Makefile. Pass the test command as 'command'.",
            {{"experiment_id", experiment.id}});
      }
      wish.command = runner->command;
    }
    auto job = plan_job(wish, JobKind::test, experiment, settings);
    if (runner) job.runner = runner->framework;
    return job;
  });
}

}  // namespace sandbox::actors
