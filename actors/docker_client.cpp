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

  void handle(CheckRuntime /*request*/, Reply<Health> reply) {
    offload([&backend = backend()] { return backend.health(); }).answer(reply);
  }

  void handle(EnsureImage request, Reply<Done> reply) {
    const auto image = request.image;
    auto& pull = pulls_[image];
    pull.waiters.push_back(reply);
    if (!pull.progress.empty()) reply.caller().report(pull.progress);
    if (pull.waiters.size() > 1) return;
    const auto progress = [self = address<Address>(), image](const Progress& made) {
      send(self, PullProgress{image, made});
    };
    offload([&backend = backend(), image, progress] {
      backend.ensure_image(image, progress);
    }).always([this, image](Result<Done> result) {
      const auto waiting = pulls_.extract(image);
      for (const auto& waiter : waiting.mapped().waiters) waiter(result);
    });
  }

  void handle(PullProgress news) {
    const auto pull = pulls_.find(news.image);
    if (pull == pulls_.end()) return;
    pull->second.progress = news.progress.text;
    for (const auto& waiter : pull->second.waiters)
      waiter.caller().report(news.progress.text, news.progress.fraction);
  }

  void handle(CreateSandbox request, Reply<NewSandbox> reply) {
    offload([&backend = backend(), spec = request.spec, spare = request.spare] {
      if (auto claimed = spare ? spare->claim(spec) : std::nullopt) return std::move(*claimed);
      if (spare) remove_all_of(backend, spec.experiment.id);
      return backend.create(spec);
    }).then(reply, [this, reply, id = request.spec.experiment.id](NewSandbox made) {
      keep_channel(id, made.guest);
      reply(std::move(made));
    });
  }

  void handle(StartSpare request, Reply<std::shared_ptr<Spare>> reply) {
    offload([&backend = backend(), request] { return backend.start_spare(request.spec); }).answer(reply);
  }

  void handle(Connect request, Reply<Connection> reply) {
    if (request.serves_proxy && request.experiment.network_mode == NetworkMode::allowlist) {
      reply =
          Reply<Connection>([reply, terms = proxy_terms(request.experiment)](Result<Connection> connection) {
            if (connection) connection->guest->serve_proxy(terms);
            reply(std::move(connection));
          });
    }
    const auto id = request.experiment.id;
    const auto open = channels_.find(id);
    if (open != channels_.end() && open->second->is_connected()) return reply(Connection{open->second});
    const std::pair attempt{id, request.if_stopped};
    connecting_[attempt].push_back(reply);
    if (connecting_[attempt].size() > 1) return;
    offload([&backend = backend(), request] {
      return backend.connect(request.experiment, request.if_stopped);
    }).always([this, attempt, experiment = request.experiment](Result<Connection> result) {
      if (result && result->restarted_after) note_restart(experiment, *result->restarted_after);
      if (result) keep_channel(attempt.first, result->guest);
      const auto waiting = connecting_.extract(attempt);
      for (const auto& waiter : waiting.mapped()) waiter(result);
    });
  }

  void handle(SaveSnapshot request, Reply<SavedSnapshot> reply) {
    offload([&backend = backend(), request] {
      return backend.save_snapshot(request.experiment, request.snapshot_id);
    }).answer(reply);
  }

  void handle(MarkLostSnapshots request, Reply<std::vector<Snapshot>> reply) {
    offload([&backend = backend(), snapshots = std::move(request.snapshots)]() mutable {
      for (auto& it : snapshots) it.is_gone = it.size_bytes && backend.has_lost(it);
      return std::move(snapshots);
    }).answer(reply);
  }

  void handle(MeasureDisk request, Reply<std::optional<DiskUse>> reply) {
    offload([&backend = backend(), request] {
      return backend.measure_disk(request.experiment, request.with_volumes);
    }).answer(reply);
  }

  void handle(StopSandbox request, Reply<Done> reply) {
    offload([&backend = backend(), request] { backend.stop(request.experiment); }).answer(reply);
  }

  void handle(Disconnect request) {
    if (const auto open = channels_.extract(request.experiment_id)) open.mapped()->disconnect();
  }

  void handle(RemoveSandbox request, Reply<bool> reply) {
    channels_.erase(request.experiment_id);
    offload([&backend = backend(), request] {
      return remove_all_of(backend, request.experiment_id);
    }).answer(reply);
  }

  void handle(ListEngineObjects /*request*/, Reply<std::vector<EngineObject>> reply) {
    offload([&backend = backend()] { return backend.list(std::nullopt); }).answer(reply);
  }

  void handle(ListLabelled request, Reply<std::vector<EngineObject>> reply) {
    offload([&backend = backend(), request] {
      return backend.list_labelled(request.identifier);
    }).answer(reply);
  }

  void handle(RemoveEngineObject request, Reply<Done> reply) {
    offload([&backend = backend(), request] { backend.remove(request.object); }).answer(reply);
  }

 private:
  struct Pull {
    std::vector<Reply<Done>> waiters;
    std::string progress;
  };

  Backend& backend() const { return runtime().context().backend; }
  std::string state() const override { return is_waiting() ? "working" : "ready"; }

  ProxyTerms proxy_terms(const Experiment& experiment) const {
    const auto record = [&runtime = runtime(), id = experiment.id](const Attempt& attempt,
                                                                   const std::function<void()>& recorded) {
      // A full disk is no reason to cut the network.
      send(runtime.persistence(),
           Transact{
               store::Access::write,
               [id, attempt](store::Database& database) { store::record_attempt(database, id, attempt); }},
           Reply<Done>([recorded](const Result<Done>& /*stored*/) { recorded(); }));
    };
    return {experiment.allowed_hosts, settings(), !runtime().context().keeps_house, record};
  }

  /// Whatever caused it, the sandbox holds a slot again, and its next job must tell the agent.
  void note_restart(const Experiment& experiment, const std::string& cause) {
    write_store([id = experiment.id,
                 notice = restart_notice(experiment, cause, settings())](store::Database& database) {
      store::note_use(database, id);
      store::add_notice(database, id, notice);
    }).answer(Reply<Done>::ignored());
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
