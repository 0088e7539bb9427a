#include "protocol/shapes/run_shapes.hpp"

#include <algorithm>

#include "core/base/byte_size.hpp"

namespace sandbox::protocol {
namespace {

std::string time_or_zero(const std::optional<Timestamp>& time) {
  return time ? format_time(*time) : "0001-01-01T00:00:00Z";
}

template <class T>
auto time_in(std::optional<Timestamp> T::* member) {
  return [member](const T& value) { return time_or_zero(value.*member); };
}

Json without_values(const std::vector<std::string>& names) {
  auto variables = Json::object();
  for (const auto& name : names) variables[name] = "***redacted***";
  return variables;
}

Object<RunCommand> command_shape() {
  using Command = RunCommand;
  return Object<Command>()
      .field("index", &Command::index)
      .field_unless_empty("shell", &Command::shell)
      .field_unless_empty("argv", &Command::argv)
      .field("cwd", &Command::cwd)
      .field_if(
          "env", [](const Command& it) { return !it.environment_keys.empty(); }, &Command::environment_keys,
          Shape<std::vector<std::string>>{type_schema("object"), without_values})
      .field("status", &Command::status)
      .field("exit_code", &Command::exit_code)
      .field("started_at", time_in(&Command::started_at))
      .field("ended_at", time_in(&Command::ended_at))
      .field("stdout_bytes", [](const Command& it) { return it.out.bytes; })
      .field("stderr_bytes", [](const Command& it) { return it.err.bytes; })
      .field("stdout_truncated", [](const Command& it) { return it.out.truncated; })
      .field("stderr_truncated", [](const Command& it) { return it.err.truncated; })
      .field_unless_empty("stdout", [](const Command& it) -> const std::string& { return it.out.text; })
      .field_unless_empty("stderr", [](const Command& it) -> const std::string& { return it.err.text; })
      .field_unless_empty("job_id", &Command::job_id)
      .field_unless_empty("hint", &Command::hint);
}

Json event_facts(const Run& run, const RunEvent& event) {
  using enum RunEventKind;
  const auto command = std::ranges::find(run.commands, event.number, &RunCommand::index);
  switch (event.kind) {
    case run_started:
      return {{"identifier", run.identifier},
              {"sandbox_container_id", run.container_id},
              {"started_at", time_or_zero(run.started_at)}};
    case command_started:
      return {{"index", command->index},
              {"shell", command->shell},
              {"argv", command->argv.empty() ? Json() : Json(command->argv)},
              {"cwd", command->cwd},
              {"started_at", time_or_zero(command->started_at)}};
    case command_finished:
      return {{"index", command->index},
              {"exit_code", command->exit_code},
              {"status", name_of(command->status)},
              {"stdout_truncated", command->out.truncated},
              {"stderr_truncated", command->err.truncated},
              {"ended_at", time_or_zero(command->ended_at)}};
    case command_stdout:
    case command_stderr:
      return {{"index", event.number}, {"chunk", event.chunk}, {"truncated", event.truncated}};
    case artifacts_extracted:
      return {{"count", event.number}};
    case run_finished:
      return {{"ended_at", time_or_zero(run.ended_at)}};
    case run_failed:
      break;
  }
  return {{"ended_at", time_or_zero(run.ended_at)}, {"error", run.error.value_or("")}};
}

}  // namespace

Object<Run> run_summary_shape() {
  return Object<Run>()
      .field("run_id", &Run::id)
      .field("identifier", &Run::identifier)
      .field("state", &Run::state)
      .field_unless_empty("error", &Run::error)
      .field("created_at", &Run::created_at)
      .field("started_at", time_in(&Run::started_at))
      .field("ended_at", time_in(&Run::ended_at))
      .field_unless_empty("sandbox_container_id", &Run::container_id)
      .field_unless_empty("sandbox_name", &Run::sandbox_name)
      .field_unless_empty("experiment_id", &Run::experiment_id);
}

const Shape<Run>& run_shape() {
  const auto null_if_none = [](const Run& run) {
    return run.artifacts.empty() ? std::nullopt : std::optional(run.artifacts);
  };
  static const auto shape =
      run_summary_shape()
          .field("commands", &Run::commands, command_shape())
          .field("artifacts", null_if_none,
                 Object<RunArtifact>()
                     .field("path", &RunArtifact::path)
                     .field("size", &RunArtifact::size)
                     .field("sha256", &RunArtifact::sha256))
          .field_unless_empty("artifacts_not_listed", &Run::artifacts_not_listed)
          .field_unless_empty(
              "artifacts_dir",
              [](const Run& run) { return run.artifacts.empty() ? std::nullopt : run.artifacts_folder; })
          .field_unless_empty("artifacts_error", &Run::artifacts_error);
  return shape;
}

Json event_json(const RunEvents& batch, const RunEvent& event) {
  Json payload{{"run_id", batch.run.id}};
  payload.update(event_facts(batch.run, event));
  return payload;
}

Run fit_for_message(Run run) {
  std::size_t listed = 0;
  for (auto room = 512 * kKiB; room > 0 && listed < run.artifacts.size(); ++listed) {
    constexpr std::int64_t kOtherFields = 100;
    room -= std::ssize(dump(run.artifacts[listed].path)) + kOtherFields;
  }
  run.artifacts_not_listed = static_cast<std::int64_t>(run.artifacts.size() - listed);
  run.artifacts.resize(listed);

  // A result holds it twice, the second time escaped again.
  constexpr std::int64_t kMaxEscapedBytes = 2 * kMiB + 256 * kKiB;
  for (auto limit = static_cast<std::size_t>(kMaxEscapedBytes);; limit /= 2) {
    std::int64_t total = 0;
    for (auto& command : run.commands) {
      for (auto* output : {&command.out, &command.err}) {
        if (output->text.size() > limit) {
          output->text.resize(utf8_head(output->text, limit).size());
          output->truncated = true;
        }
        if (!output->text.empty()) total += std::ssize(dump(output->text));
      }
    }
    if (total <= kMaxEscapedBytes) return run;
  }
}

}  // namespace sandbox::protocol
