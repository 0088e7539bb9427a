#pragma once

#include <optional>

#include "actors/service.hpp"
#include "app/cli/console.hpp"
#include "app/parts.hpp"

namespace sandbox::app::cli {

/// The actors, for a program that asks one thing at a time. They start at the first call, and share the state
/// directory with any servers.
class Client {
 public:
  explicit Client(Settings settings) : settings_(std::move(settings)) { settings_.max_wait_seconds = 0; }

  /// Change them only before the first call.
  Settings& settings() { return settings_; }

  /// Waits for as long as it takes, and throws the `Error`. Warnings go to standard error unless `caller`
  /// takes them. Under an `Interrupts` that cancels, a signal cancels the call, which is still awaited.
  template <class Request>
  typename Request::Response call(Request request, Caller caller = {}) {
    return unwrap(attempt(std::move(request), std::move(caller)));
  }

  template <class Request>
  Result<typename Request::Response> attempt(Request request, Caller caller = {}) {
    std::stop_source cancellation;
    if (!caller.cancellation.stop_possible()) caller.cancellation = cancellation.get_token();
    if (!caller.on_warning) caller.on_warning = warn;
    auto answer = service().ask(std::move(request), std::move(caller));
    // Polled, since a signal handler can do little more than set a flag.
    while (answer.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
      if (Interrupts::wants_cancellation()) cancellation.request_stop();
    }
    return answer.get();
  }

  /// As the store has it.
  Experiment experiment(const std::string& id) { return call(actors::ReadHistory{id}).experiment; }
  /// The one experiment that a person means. Throws if there is none, or several.
  std::string resolve(const std::string& typed);

  /// How often to tell the store that a sandbox is in use, so that it neither loses its slot nor expires.
  std::chrono::milliseconds renewal_interval(const Experiment& experiment) const;

  actors::Service& service() { return running().service; }
  store::StateDirectory& state() { return running().state; }

 private:
  Running& running();

  Settings settings_;
  std::optional<Running> running_;
};

/// For a sandbox that has just gone silent: the error that says it was destroyed, if it was.
std::optional<Error> destruction_of(Client& client, const std::string& id);

}  // namespace sandbox::app::cli
