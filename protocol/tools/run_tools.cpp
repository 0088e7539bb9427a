#include <fmt/format.h>

#include "protocol/shapes/run_shapes.hpp"
#include "protocol/tools/all.hpp"

namespace sandbox::protocol {
namespace {

using namespace actors;

constexpr const char* kIdentifier = "The one that run_sandbox was given.";

Strictness strictness_of(const Settings& settings) {
  return settings.profile == Profile::sandboxd ? Strictness::lax : Strictness::strict;
}

/// With its description as the operator has it.
template <class Request>
Declare<Request> declare(ToolInfo info, const Settings& settings) {
  const auto& overrides = settings.runs.description_overrides;
  const auto& additions = settings.runs.description_additions;
  if (additions.contains(info.name)) info.description += " " + additions.at(info.name);
  if (overrides.contains(info.name)) info.description = overrides.at(info.name);
  return Declare<Request>(std::move(info), strictness_of(settings));
}

template <class Response>
Object<Response> result_of(const char* tool) {
  return Object<Response>().field("tool", [tool](const Response& /*any*/) { return tool; });
}

/// An object, or a list of `NAME=value`. Its errors show no value.
template <class T, Environment T::* member>
void read_variables(const Argument& argument, const Json& json, T& into) {
  auto& variables = into.*member;
  const auto given = unquoted(json);
  if (given.is_object()) {
    for (const auto& [name, value] : given.items()) {
      const Argument entry{member_path(argument.name, abbreviate(name.substr(0, name.find('=')), 80))};
      if (value.is_null()) continue;
      read(entry, value.is_number() || value.is_boolean() ? Json(dump(value)) : value, variables[name]);
    }
    return;
  }
  if (!given.is_array()) throw argument.invalid(R"(must be an object, such as {"NAME": "value"})");
  for (const auto& item : given) {
    std::string entry;
    if (item.is_string()) read(argument, item, entry);
    const auto equals = entry.find('=');
    if (equals != std::string::npos && equals > 0)
      variables[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
}

Declare<CommandWish> command_record(const Settings& settings) {
  const auto read_shell = [](const Argument& argument, const Json& json, CommandWish& command) {
    // Models take it for the switch that it is in other interfaces.
    if (!json.is_boolean()) read(argument, json, command.shell);
  };
  return Declare<CommandWish>({"a command"}, strictness_of(settings))
      .custom({"shell"}, type_schema("string"),
              "Shell text, run by a login bash, else sh. Give this or argv.", read_shell)
      .optional("argv", &CommandWish::argv, "A program and its arguments, run with no shell.")
      .optional("cwd", &CommandWish::cwd, "An absolute folder.")
      .custom({"env"}, argument_schema<Environment>(), "Variables, over default_env.",
              read_variables<CommandWish, &CommandWish::environment>)
      .optional("timeout_ms", &CommandWish::timeout_ms,
                fmt::format("Then it is killed. 0 means {}000.", settings.runs.limits.timeout_seconds))
      .optional("allow_failure", &CommandWish::allow_failure, "Its failure neither stops nor fails the run.");
}

std::string about_ttl(const Settings& settings) {
  return fmt::format("The sandbox is deleted this long from now. Default: {}.",
                     choose_ttl(std::nullopt, settings).count());
}

Declare<RunOptions> options_record(const Settings& settings) {
  return Declare<RunOptions>({"options"}, strictness_of(settings))
      .optional("await_completion", &RunOptions::await_completion,
                fmt::format("Wait for the end, and get the output in 'final'. Default: {}.",
                            settings.runs.awaits_completion))
      .optional("await_timeout_ms", &RunOptions::await_timeout_ms,
                fmt::format("After this, 'final' is null and the run goes on. Default: {}.",
                            settings.runs.await_timeout.count()))
      .optional("ttl_seconds", &RunOptions::ttl_seconds, about_ttl(settings))
      .optional("default_cwd", &RunOptions::default_cwd, fmt::format("Default: {}.", settings.workspace_path))
      .custom({"default_env"}, argument_schema<Environment>(), "Variables for every command.",
              read_variables<RunOptions, &RunOptions::default_environment>)
      .optional("as_user", &RunOptions::as_user, "Use root to install packages.",
                {.choices = {"sandbox", "root"}})
      .optional("continue_on_error", &RunOptions::continue_on_error,
                "Go on after a failure; the run still fails.")
      .optional("lock_sandbox", &RunOptions::lock_sandbox, "Wait for earlier runs that set this too.");
}

std::string summary_of(const SubmittedRun& submitted) {
  const auto& run = submitted.run;
  return fmt::format("run_sandbox: run {} in {} {}{}", run.id, run.identifier,
                     run.has_ended() ? name_of(run.state) : "is " + name_of(run.state),
                     run.error ? ": " + abbreviate(run.error->substr(0, run.error->find('\n')), 200) : "");
}

Tool run_sandbox(const Settings& settings) {
  const auto description = fmt::format(
      "Run commands, one after another, in a Linux sandbox ({}) that keeps its files and background "
      "processes between calls. The first call with an identifier makes it; use one identifier for a whole "
      "conversation. It holds none of the user's files{}. Set options.await_completion to get the output. "
      "Files left in {} "
      "are saved for the user after each run.",
      settings.runs.image, settings.runs.network_mode == NetworkMode::none ? ", and has no network" : "",
      kArtifactsPath);
  const auto route = [path = settings.mcp_path == "/" ? "" : settings.mcp_path](const char* infix) {
    return [prefix = path + infix](const SubmittedRun& it) { return prefix + it.run.id; };
  };
  const auto final = [must_fit = settings.profile != Profile::sandboxd](const SubmittedRun& it) {
    return it.run.has_ended() ? std::optional(must_fit ? fit_for_message(it.run) : it.run) : std::nullopt;
  };
  const auto next = [](const SubmittedRun& it) -> std::string {
    if (it.run.has_ended()) return "";
    return fmt::format(
        "The run goes on: do not start it again. Read the resource sandbox://runs/{} for its state and "
        "output.",
        it.run.id);
  };
  const auto command = command_record(settings);
  const auto read_commands = [command](const Argument& argument, const Json& json, RunSandbox& request) {
    const auto list = unquoted(json);
    if (!list.is_array()) throw argument.invalid("must be a list of objects");
    for (const auto& item : list) {
      request.commands.push_back(
          command.read_object(fmt::format("commands[{}]", request.commands.size()), item));
    }
  };
  const auto options = options_record(settings);
  const auto read_options = [options](const Argument& argument, const Json& json, RunSandbox& request) {
    request.options = options.read_object(argument.name, unquoted(json));
  };
  return declare<RunSandbox>({"run_sandbox", "Run commands in a lasting sandbox", Effect::runs, description},
                             settings)
      .required("identifier", &RunSandbox::identifier, "Names the sandbox: 1 to 36 letters, digits, _ or -.")
      .custom({"commands", {.min = 1}}, list_schema(command.schema()), "The first failure stops the rest.",
              read_commands, true)
      .custom({"options"}, options.schema(), "For the whole run.", read_options)
      .returns(result_of<SubmittedRun>("run_sandbox")
                   .field("run_id", [](const SubmittedRun& it) { return it.run.id; })
                   .field("events_url", route("/events?run_id="))
                   .field("status_url", route("/runs/"))
                   .field("identifier", [](const SubmittedRun& it) { return it.run.identifier; })
                   .field("sandbox_name",
                          [](const SubmittedRun& it) {
                            return it.run.sandbox_name.empty() ? sandbox_name(it.run.identifier)
                                                               : it.run.sandbox_name;
                          })
                   .field_if("final", &SubmittedRun::was_awaited, final, run_shape())
                   .field_unless_empty("next", next),
               summary_of);
}

Tool delete_sandbox(const Settings& settings) {
  const auto next = [](const DeletedSandbox& it) -> std::string {
    return it.is_done ? "" : "The deletion goes on. Call delete_sandbox again to wait for it.";
  };
  return declare<DeleteSandbox>(
             {"delete_sandbox", "Delete a lasting sandbox", Effect::ends,
              "Delete a sandbox of run_sandbox, with its files and processes. Saved artifacts "
              "stay. One that does not exist is no error."},
             settings)
      .required("identifier", &DeleteSandbox::identifier, kIdentifier)
      .returns(result_of<DeletedSandbox>("delete_sandbox")
                   .field("deleted", &DeletedSandbox::is_done)
                   .field("identifier", &DeletedSandbox::identifier)
                   .field_unless_empty("next", next),
               [](const DeletedSandbox& it) -> std::string {
                 return it.is_done ? "delete_sandbox: deleted" : "delete_sandbox: deleting";
               });
}

Tool restart_sandbox(const Settings& settings) {
  const auto sandbox =
      Object<Experiment>()
          .field("identifier", [](const Experiment& it) { return it.identifier.value_or(""); })
          .field("container_id",
                 [](const Experiment& it) { return it.sandbox.value_or(Sandbox{}).container_id; })
          .field("name",
                 [](const Experiment& it) {
                   return it.sandbox ? it.sandbox->name : sandbox_name(it.identifier.value_or(""));
                 })
          .field("created_at", &Experiment::created_at)
          .field("expires_at", [](const Experiment& it) { return it.expires_at.value_or(it.created_at); })
          .field("image", &Experiment::base_image)
          .field_unless_empty("experiment_id", [](const Experiment& it) { return it.sandbox ? it.id : ""; });
  const auto next = [](const Experiment& it) -> std::string {
    return it.sandbox ? "" : "The sandbox is still being made. Go on with run_sandbox, which waits for it.";
  };
  const auto options = Declare<RestartSandbox>({"options"}, strictness_of(settings))
                           .optional("ttl_seconds", &RestartSandbox::ttl_seconds, about_ttl(settings));
  const auto read_options = [options](const Argument& argument, const Json& json, RestartSandbox& request) {
    request.ttl_seconds = options.read_object(argument.name, unquoted(json)).ttl_seconds;
  };
  return declare<RestartSandbox>(
             {"restart_sandbox", "Start a lasting sandbox afresh", Effect::ends,
              "Replace a sandbox of run_sandbox with a new, empty one. Its files and processes "
              "are lost; saved artifacts stay."},
             settings)
      .required("identifier", &RestartSandbox::identifier, kIdentifier)
      .custom({"options"}, options.schema(), "For the new sandbox.", read_options)
      .returns(result_of<Experiment>("restart_sandbox")
                   .field("sandbox", std::identity(), sandbox)
                   .field_unless_empty("next", next),
               [](const Experiment& it) -> std::string {
                 return it.sandbox ? "restart_sandbox: restarted" : "restart_sandbox: restarting";
               });
}

}  // namespace

std::vector<Tool> run_tools(const Settings& settings) {
  std::vector tools{run_sandbox(settings), delete_sandbox(settings), restart_sandbox(settings)};
  for (auto& tool : tools) {
    // As mcp-sandboxd's schemas have it, though a new sandbox needs a shorter one.
    tool.listing["inputSchema"]["properties"]["identifier"].update({{"minLength", 1}, {"maxLength", 256}});
  }
  return tools;
}

}  // namespace sandbox::protocol
