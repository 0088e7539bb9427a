#pragma once

#include "actors/service.hpp"
#include "tests/support/fake_backend.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {

using namespace std::chrono_literals;

/// An answer that may not have come yet.
template <class T>
class Answer {
 public:
  typename Reply<T>::Receiver receiver() const {
    return [slot = slot_](Result<T> result) { slot->emplace(std::move(result)); };
  }

  bool arrived() const { return slot_->has_value(); }

  T value() const {
    REQUIRE(arrived());
    return unwrap(**slot_);
  }

  std::string code() const {
    REQUIRE(arrived());
    return code_of([&] { value(); });
  }

 private:
  std::shared_ptr<std::optional<Result<T>>> slot_ = std::make_shared<std::optional<Result<T>>>();
};

/// One server's actors over a real store, on CAF's test scheduler: time passes only in `pass`.
class FakeServer {
 public:
  FakeServer(const Settings& settings, Backend& backend);
  FakeServer(const FakeServer&) = delete;
  FakeServer& operator=(const FakeServer&) = delete;
  /// Ends as a killed process does, with no chance to tidy up.
  ~FakeServer();

  /// Queues the call, and lets nothing run.
  template <class Request>
  Answer<typename Request::Response> post(Request request, Caller caller = {}) {
    Answer<typename Request::Response> answer;
    service_.call(std::move(request), answer.receiver(), std::move(caller));
    return answer;
  }

  template <class Request>
  Answer<typename Request::Response> call(Request request, Caller caller = {}) {
    auto answer = post(std::move(request), std::move(caller));
    run();
    return answer;
  }

  /// Runs until every actor waits, or for so many messages.
  void run(std::size_t steps = std::numeric_limits<std::size_t>::max());
  void pass(std::chrono::milliseconds time);

  /// `persistence`, `docker_client`, `run_manager`, or an experiment's id.
  void kill(const std::string& actor_id);
  std::optional<actors::ActorView> actor(const std::string& actor_id);
  store::Database& database() { return *database_; }
  actors::Service& service() { return service_; }

 private:
  store::StateDirectory state_;
  std::shared_ptr<store::Database> database_;
  actors::Service service_;
};

struct ActorFixture {
  ActorFixture();

  void restart_server();

  /// A ready experiment's id.
  std::string create(ExperimentWish wish = {});
  Answer<Job> execute(const std::string& id, const std::string& command, Caller caller = {});
  /// A background job's id.
  std::string start(const std::string& id, const std::string& command);
  Job job(const std::string& job_id);

  FakeGuest& guest(const std::string& id) { return *backend.guests.at(id); }
  FakeCommand& command(const std::string& id, std::size_t index = 0) { return *guest(id).commands.at(index); }
  /// Ends a command, and lets the actors react.
  void exit(const std::string& id, int code, std::size_t index = 0);

  std::string status(const std::string& id) { return history(id).back(); }
  Strings history(const std::string& id);

  TemporaryFolder folder;
  Settings settings;
  FakeBackend backend;
  std::unique_ptr<FakeServer> server;
};

}  // namespace sandbox::testing
