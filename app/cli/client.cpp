#include "app/cli/client.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/settings/configuration.hpp"

namespace sandbox::app::cli {
namespace {

int dispatch(Client& client, const Subcommand& subcommand) try {
  return std::visit([&client](const auto& command) { return run(client, command); }, subcommand);
} catch (const Error& error) {
  complain(error.message);
  return error.code == ErrorCode::invalid_argument ? kUsageError : kFailure;
}

}  // namespace

Running& Client::running() {
  if (!running_) {
    running_.emplace(settings_, /*keeps_house=*/false);
    const auto notices = attempt(actors::SettleApplies{});
    for (const auto& notice : notices ? *notices : std::vector{notices.error().message}) warn(notice);
  }
  return *running_;
}

std::string Client::resolve(const std::string& typed) {
  constexpr std::size_t kMostCandidates = 10;
  auto ids = call(actors::MatchIds{typed});
  if (ids.size() == 1) return ids.front();
  const auto shown = abbreviate(typed, 80);
  if (ids.empty()) {
    throw Error(ErrorCode::experiment_not_found,
                fmt::format("There is no experiment '{}' in {}. `sandbox-mcp ls -a` lists the ids.", shown,
                            settings_.state_dir));
  }
  const auto count = ids.size();
  ids.resize(std::min(count, kMostCandidates));
  throw Error(ErrorCode::experiment_not_found,
              fmt::format("'{}' is the start of {} ids: {}{}. Type more of the one you mean.", shown, count,
                          join(ids, ", "), count > ids.size() ? ", …" : ""));
}

std::chrono::milliseconds Client::renewal_interval(const Experiment& experiment) const {
  std::chrono::milliseconds interval = std::chrono::minutes(1);
  for (const auto limit : {experiment.idle_limit, settings_.expire_after}) {
    if (limit.count() > 0) interval = std::min(interval, limit / 4);
  }
  return interval;
}

std::optional<Error> destruction_of(Client& client, const std::string& id) {
  // A container goes before its record says so.
  client.state().await_destroying(id, [] { err().line("The sandbox is being destroyed…"); });
  const auto history = client.attempt(actors::ReadHistory{id});
  if (!history || history->experiment.status != ExperimentStatus::destroyed) return std::nullopt;
  return Error(ErrorCode::experiment_destroyed, fmt::format("The sandbox of {} was destroyed.", id));
}

void run_and_exit(const Subcommand& subcommand, const Configuration& configuration) {
  // Or the next file to be opened would stand in for a closed stream, and `run` would pass it on as input.
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
  for (const auto& name : configuration.unknown_variables) warn(name + " is no setting, and has no effect.");
  Client client(configuration.settings);
  // An editor keeps its server's variables to itself, and that server has admitted the image already.
  const bool creates = std::holds_alternative<Run>(subcommand) || std::holds_alternative<Env>(subcommand) ||
                       std::holds_alternative<Doctor>(subcommand);
  auto& settings = client.settings();
  if (!creates && settings.allowed_image_prefixes == Settings().allowed_image_prefixes) {
    settings.allow_any_image = true;
  }
  const int code = dispatch(client, subcommand);
  log::drain();
  // As with a server, nothing depends on a clean shutdown.
  std::_Exit(code);
}

}  // namespace sandbox::app::cli
