#include "protocol/mcp/resources.hpp"

#include <algorithm>

#include "protocol/shapes/run_shapes.hpp"
#include "protocol/shapes/shapes.hpp"

namespace sandbox::protocol {
namespace {

using namespace actors;

/// `make(variable)` gives the request, and `render(variable, response)` the body.
template <class Make, class Render>
auto reader(Make make, Render render) {
  return [make, render](Service& service, const std::string& variable, Caller caller, JsonReceiver receiver) {
    service.call(
        make(variable),
        [=](const auto& result) {
          receiver(result.map([&](const auto& response) -> Json { return render(variable, response); }));
        },
        std::move(caller));
  };
}

template <class Request>
Request about(const std::string& id) {
  return Request{id};
}

template <class T>
auto body_of(const Shape<T>& shape) {
  return [render = shape.render](const std::string& /*variable*/, const T& value) { return render(value); };
}

template <class T>
auto list_for_experiment(const std::string& key, const Shape<T>& item) {
  return
      [key, render = lift<std::vector<T>>(item).render](const std::string& id, const std::vector<T>& items) {
        return Json{{"experiment_id", id}, {key, render(items)}};
      };
}

template <class Request, class T>
auto list_reader(Request request, const std::string& key, const Shape<T>& item) {
  return reader([request](const std::string& /*none*/) { return request; },
                body_of(Object<std::vector<T>>().field(key, std::identity(), item)));
}

Json backend_metadata(const Experiment& experiment) {
  if (!experiment.sandbox) return Json::object();
  const auto& sandbox = *experiment.sandbox;
  Json metadata{
      {"network", sandbox.network}, {"image", experiment.base_image}, {"image_id", sandbox.image_id}};
  if (!sandbox.user.empty()) metadata["user"] = sandbox.user;
  return metadata;
}

Object<History> history_shape() {
  const auto record =
      Object<Experiment>()
          .field("id", &Experiment::id)
          .field("project_name", &Experiment::project_name)
          .field("project_path", &Experiment::project_path)
          .field("objective", &Experiment::objective)
          .field("base_image", &Experiment::base_image)
          .field("status", &Experiment::status)
          .field("network_mode", &Experiment::network_mode)
          .field("mount_strategy", &Experiment::mount_strategy)
          .field("allowed_hosts", &Experiment::allowed_hosts)
          .field("parent_id", &Experiment::parent_id)
          .field("replay_of", &Experiment::replay_of)
          .field(
              "resources", &Experiment::limits,
              bounds_shape().field("memory_bytes", &Limits::memory_bytes).field("pids_limit", &Limits::pids))
          .field("workspace_path", &Experiment::workspace_path)
          .field("container_id",
                 [](const Experiment& it) {
                   return it.sandbox ? std::optional(it.sandbox->container_id) : std::nullopt;
                 })
          // The host keeps no working copy of the project.
          .field("snapshot_dir", [](const Experiment& /*any*/) { return std::optional<std::string>(); })
          .field("backend_metadata", std::identity(),
                 Shape<Experiment>{type_schema("object"), backend_metadata})
          .field("environment_keys", &Experiment::environment_keys)
          .field("setup_commands", &Experiment::setup_commands)
          .field("workdir", &Experiment::workdir)
          .field("test_command", &Experiment::test_command)
          .field("error", &Experiment::error)
          .field("created_at", &Experiment::created_at)
          .field("ready_at", &Experiment::ready_at)
          .field("started_at", &Experiment::started_at)
          .field("completed_at", &Experiment::completed_at)
          .field("destroyed_at", &Experiment::destroyed_at);
  return Object<History>()
      .field("experiment", &History::experiment, record)
      .field("state_history", &History::transitions,
             Object<Transition>()
                 .field("from", &Transition::from)
                 .field("to", &Transition::to)
                 .field("reason", &Transition::reason)
                 .field("at", &Transition::at));
}

Object<Job> log_shape(const Settings& settings) {
  // Wide enough for all that was captured, even if every byte has to be replaced.
  const auto limit = static_cast<std::size_t>(uncut_output_bytes(settings));
  return Object<Job>()
      .field("job_id", &Job::id)
      .field("kind", &Job::kind)
      .field("command", &Job::command)
      .field("status", &Job::status)
      .field("exit_code", &Job::exit_code)
      .field("duration_ms", &Job::duration_ms)
      .field("usage", &Job::usage, usage_shape())
      .field("stdout", [limit](const Job& job) { return job.out.excerpt(limit).text; })
      .field("stderr", [limit](const Job& job) { return job.err.excerpt(limit).text; })
      .field("error", &Job::error)
      .field("started_at", &Job::started_at);
}

Object<NetworkRecord> network_shape() {
  return Object<NetworkRecord>()
      .embed(&NetworkRecord::experiment, Object<Experiment>()
                                             .field("experiment_id", &Experiment::id)
                                             .field("network_mode", &Experiment::network_mode)
                                             .field("allowed_hosts", &Experiment::allowed_hosts))
      .field(
          "hosts", &NetworkRecord::hosts,
          Object<HostRecord>()
              .embed(
                  &HostRecord::destination,
                  Object<Destination>().field("host", &Destination::host).field("port", &Destination::port))
              .field("allowed", &HostRecord::allowed)
              .field("refused", &HostRecord::refused)
              .field("failed", &HostRecord::failed)
              .field("reason", &HostRecord::reason));
}

Object<ActorView> actor_shape() {
  return Object<ActorView>()
      .embed(&ActorView::identity, Object<ActorIdentity>()
                                       .field("id", &ActorIdentity::id)
                                       .field("kind", &ActorIdentity::kind)
                                       .field("parent", &ActorIdentity::parent)
                                       .field("restarts", &ActorIdentity::restarts))
      .field("state", &ActorView::state)
      .field("pending_requests", &ActorView::pending_requests)
      .field("children", &ActorView::children);
}

auto one_actor() {
  using Message = ActorView::Message;
  const auto message = Object<Message>().field("name", &Message::name).field("at", &Message::at);
  const auto shape = actor_shape().field("recent_messages", &ActorView::recent_messages, message);
  return [shape](const std::string& id, const std::vector<ActorView>& actors) {
    const auto found = std::ranges::find(actors, id, [](const auto& actor) { return actor.identity.id; });
    return found == actors.end() ? Json() : shape.render(*found);
  };
}

InspectChanges whole_diff(const std::string& id) {
  return {
      {.include_diffs = true, .max_files = 500, .bytes_per_list = 512 * kKiB, .bytes_of_changes = 3 * kMiB},
      id};
}

}  // namespace

std::optional<std::string> Resource::match(std::string_view wanted) const {
  if (!is_template()) return wanted == uri ? std::optional<std::string>("") : std::nullopt;
  const auto before = uri.substr(0, uri.find('{'));
  const auto after = uri.substr(uri.find('}') + 1);
  if (wanted.size() <= before.size() + after.size() || !wanted.starts_with(before) ||
      !wanted.ends_with(after)) {
    return std::nullopt;
  }
  const auto variable = wanted.substr(before.size(), wanted.size() - before.size() - after.size());
  return variable.find('/') == std::string_view::npos ? std::optional<std::string>(variable) : std::nullopt;
}

std::vector<Resource> all_resources(const Settings& settings) {
  const std::string experiment = "sandbox://experiments/{experiment_id}";
  const auto describe_actors = [](const std::string& /*any*/) { return DescribeActors{}; };
  const auto as_text = [](const std::string& /*id*/, const std::string& text) { return text; };
  const auto its_own = Subject::Kind::experiment;
  std::vector<Resource> resources{
      {"sandbox://experiments", "experiments", "The newest 100 experiments.",
       list_reader(ListExperiments{.limit = 100}, "experiments", summary_shape()),
       Subject::Kind::experiments},
      {experiment, "experiment", "An experiment's record, and each change of its status with the reason.",
       reader(about<ReadHistory>, body_of(history_shape())), its_own},
      {experiment + "/logs", "experiment_logs", "Every job with its captured output, oldest first.",
       reader(about<ReadJobs>, list_for_experiment("jobs", log_shape(settings))), its_own},
      {experiment + "/diff", "experiment_diff",
       "The changed files with their diffs. It outlives the sandbox.",
       reader(whole_diff, body_of(changes_shape())), its_own},
      {experiment + "/patch", "experiment_patch",
       "All changes as one patch, for `git apply` in the project's folder. It outlives the sandbox.",
       reader(about<ReadPatch>, as_text), its_own, "text/x-diff"},
      {experiment + "/artifacts", "experiment_artifacts",
       "The collected files, with their paths on the host and checksums.",
       reader(about<ReadArtifacts>, list_for_experiment("artifacts", artifact_shape())), its_own},
      {experiment + "/network", "experiment_network",
       "In allowlist mode, the hosts that were asked for, and how often each was allowed or refused.",
       reader(about<ReadNetwork>, body_of(network_shape())), its_own},
      {"sandbox://snapshots", "snapshots",
       "The snapshots that an experiment can start from, with their sizes.",
       list_reader(ListSnapshots{}, "snapshots", snapshot_shape()), Subject::Kind::snapshots},
      {"sandbox://actors", "actors",
       "This server's live actors, for finding out what it is doing. Their kinds and states may change in "
       "any release.",
       list_reader(DescribeActors{}, "actors", actor_shape())},
      {"sandbox://actors/{actor_id}", "actor",
       "One actor's state, and the names and times of its recent messages, which may change likewise.",
       reader(describe_actors, one_actor())},
  };
  if (settings.tools == ToolSet::experiments) return resources;
  const auto whole = [](const std::string& /*id*/, const Run& run) { return run_json(fit_for_message(run)); };
  resources.push_back({"sandbox://runs", "runs", "The newest 100 runs.",
                       list_reader(ListRuns{.limit = 100}, "runs", run_summary_shape()),
                       Subject::Kind::runs});
  resources.push_back({"sandbox://runs/{run_id}", "run",
                       "A run's state, its commands with their output, and its artifacts.",
                       reader(about<ReadRun>, whole), Subject::Kind::run});
  return resources;
}

}  // namespace sandbox::protocol
