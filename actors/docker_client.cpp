#include "actors/docker_client.hpp"

#include "actors/experiment/waking.hpp"
#include "actors/framework/spawn.hpp"
#include "store/experiments.hpp"
#include "store/hosts.hpp"

namespace sandbox::actors {
namespace {

/// Returns whether a container was among it.
bool remove_all_of(Backend& backend, const std::string& experiment_id) {
  bool had_container = false;
  for (const auto& object : backend.list(experiment_id)) {
    backend.remove(object);
    had_container |= object.kind == EngineObject::Kind::container;
  }
  return had_container;
}

class DockerClient : public Actor {
 public:
  using Address = DockerClientAddress;

  Pending<Done> handle(UseEngine request) {
    return offload([&backend = backend(), work = std::move(request.work)] { work(backend); });
  }

  void handle(EnsureImage request, Reply<Done> reply) {
    auto& pull = pulls_[request.image];
    pull.waiters.push_back(reply);
    if (!pull.progress.empty()) reply.caller().report(pull.progress);
    if (pull.waiters.size() == 1) launch(pull_image(request.image));
  }

  void handle(PullProgress news) {
    const auto pull = pulls_.find(news.image);
    if (pull == pulls_.end()) return;
    pull->second.progress = news.progress.text;
    for (const auto& waiter : pull->second.waiters)
      waiter.caller().report(news.progress.text, news.progress.fraction);
  }

  Task<NewSandbox> handle(CreateSandbox request) {
    auto made = co_await offload([&backend = backend(), request] {
      const auto& [spec, spare] = request;
      if (auto claimed = spare ? spare->claim(spec) : std::nullopt) return std::move(*claimed);
      if (spare) remove_all_of(backend, spec.experiment.id);
      return backend.create(spec);
    });
    keep_channel(request.spec.experiment.id, made.guest);
    co_return made;
  }

  Task<Connection> handle(Connect request) {
    const auto& experiment = request.experiment;
    const auto open = channels_.find(experiment.id);
    Connection connection;
    if (open != channels_.end() && open->second->is_connected()) {
      connection.guest = open->second;
    } else {
      auto [opened, reply] = expect<Connection>();
      auto& waiters = connecting_[{experiment.id, request.if_stopped}];
      waiters.push_back(std::move(reply));
      if (waiters.size() == 1) launch(open_channel(request));
      connection = co_await opened;
    }
    if (request.serves_proxy && experiment.network_mode == NetworkMode::allowlist) {
      connection.guest->serve_proxy(proxy_terms(experiment));
    }
    co_return connection;
  }

  void handle(Disconnect request) {
    if (const auto open = channels_.extract(request.experiment_id)) open.mapped()->disconnect();
  }

  Pending<bool> handle(RemoveSandbox request) {
    channels_.erase(request.experiment_id);
    return offload([&backend = backend(), request] { return remove_all_of(backend, request.experiment_id); });
  }

 private:
  struct Pull {
    std::vector<Reply<Done>> waiters;
    std::string progress;
  };

  Backend& backend() const { return context().backend; }
  std::string state() const override { return is_waiting() ? "working" : "ready"; }

  ProxyTerms proxy_terms(const Experiment& experiment) const {
    const auto record = [&runtime = runtime(), id = experiment.id](const Attempt& attempt,
                                                                   const std::function<void()>& recorded) {
      // A full disk is no reason to cut the network.
      send(runtime.persistence(), Transact{[id, attempt](store::Database& database) {
             store::record_attempt(database, id, attempt);
           }},
           Reply<Done>([recorded](const Result<Done>& /*stored*/) { recorded(); }));
    };
    return {experiment.allowed_hosts, settings(), !context().keeps_house, record};
  }

  Task<> pull_image(std::string image) {
    const auto pulled = co_await result_of(offload([&backend = backend(), image, self = address<Address>()] {
      backend.ensure_image(image,
                           [self, image](const Progress& made) { send(self, PullProgress{image, made}); });
    }));
    const auto pull = pulls_.extract(image);
    for (const auto& waiter : pull.mapped().waiters) waiter(pulled);
  }

  Task<> open_channel(Connect request) {
    const auto& experiment = request.experiment;
    const auto opened = co_await result_of(offload(
        [&backend = backend(), request] { return backend.connect(request.experiment, request.if_stopped); }));
    if (opened) keep_channel(experiment.id, opened->guest);
    if (opened && opened->restarted_after) {
      // Whatever caused it, the sandbox holds a slot again, and its next job must tell the agent.
      const auto notice = restart_notice(experiment, *opened->restarted_after, settings());
      co_await result_of(write_store([id = experiment.id, notice](store::Database& database) {
        store::note_use(database, id);
        store::add_notice(database, id, notice);
      }));
    }
    const auto waiting = connecting_.extract({experiment.id, request.if_stopped});
    for (const auto& waiter : waiting.mapped()) waiter(opened);
  }

  void keep_channel(const std::string& experiment_id, std::shared_ptr<Guest> guest) {
    // Other servers destroy sandboxes too.
    std::erase_if(channels_, [](const auto& entry) { return !entry.second->is_connected(); });
    channels_[experiment_id] = std::move(guest);
  }

  /// By image. The first to wait starts the work, here and below.
  std::map<std::string, Pull> pulls_;
  /// By experiment.
  std::map<std::pair<std::string, IfStopped>, std::vector<Reply<Connection>>> connecting_;
  std::map<std::string, std::shared_ptr<Guest>> channels_;
};

}  // namespace

DockerClientAddress spawn_docker_client(Actor& parent, const ActorIdentity& identity) {
  return spawn_child<DockerClient>(parent, identity);
}

}  // namespace sandbox::actors
