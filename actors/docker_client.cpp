#include "actors/docker_client.hpp"

#include "actors/spawn.hpp"

namespace sandbox::actors {
namespace {

class DockerClient : public Actor {
 public:
  using Address = DockerClientAddress;

  void handle(CheckRuntime /*request*/, Reply<Health> reply) {
    offload([&backend = backend()] { return backend.health(); }).answer(reply);
  }

  void handle(EnsureImage request, Reply<Done> reply) {
    const auto image = request.image;
    pulls_[image].push_back(reply);
    if (pulls_[image].size() > 1) return;
    const auto progress = [self = address<Address>(), image](std::string text) {
      send(self, PullProgress{image, std::move(text)});
    };
    offload([&backend = backend(), image, progress] {
      backend.ensure_image(image, progress);
    }).always([this, image](Result<Done> result) {
      const auto waiting = pulls_.extract(image);
      for (const auto& waiter : waiting.mapped()) waiter(result);
    });
  }

  void handle(PullProgress progress) {
    const auto pull = pulls_.find(progress.image);
    if (pull == pulls_.end()) return;
    for (const auto& waiter : pull->second) waiter.caller().report(progress.text);
  }

  void handle(CreateSandbox request, Reply<NewSandbox> reply) {
    offload([&backend = backend(), spec = request.spec] {
      return backend.create(spec);
    }).then(reply, [this, reply, id = request.spec.experiment.id](NewSandbox made) {
      keep_channel(id, {made.guest});
      reply(std::move(made));
    });
  }

  void handle(Connect request, Reply<Connection> reply) {
    const auto id = request.experiment.id;
    const auto open = channels_.find(id);
    if (open != channels_.end() && open->second.guest->is_connected()) {
      reply(open->second);
      if (request.tells_agent) open->second.restarted_after.reset();
      return;
    }
    auto& waiters = connecting_[id];
    waiters.emplace_back(request, reply);
    if (waiters.size() > 1) return;
    offload([&backend = backend(), request] {
      return backend.connect(request.experiment);
    }).always([this, id](Result<Connection> result) {
      auto kept = result;
      const auto waiting = connecting_.extract(id);
      for (const auto& [asked, waiter] : waiting.mapped()) {
        waiter(result);
        if (kept && asked.tells_agent) kept->restarted_after.reset();
      }
      if (kept) keep_channel(id, *kept);
    });
  }

  void handle(RemoveSandbox request, Reply<bool> reply) {
    channels_.erase(request.experiment_id);
    offload([&backend = backend(), request] {
      bool had_container = false;
      for (const auto& object : backend.list(request.experiment_id)) {
        backend.remove(object);
        had_container |= object.kind == EngineObject::Kind::container;
      }
      return had_container;
    }).answer(reply);
  }

  void handle(ListEngineObjects /*request*/, Reply<std::vector<EngineObject>> reply) {
    offload([&backend = backend()] { return backend.list(std::nullopt); }).answer(reply);
  }

  void handle(RemoveEngineObject request, Reply<Done> reply) {
    offload([&backend = backend(), request] { backend.remove(request.object); }).answer(reply);
  }

 private:
  Backend& backend() const { return runtime().context().backend; }
  std::string state() const override { return is_waiting() ? "working" : "ready"; }

  void keep_channel(const std::string& experiment_id, Connection connection) {
    // Other servers destroy sandboxes too.
    std::erase_if(channels_, [](const auto& entry) { return !entry.second.guest->is_connected(); });
    channels_[experiment_id] = std::move(connection);
  }

  /// By image. The first to wait starts the work, here and below.
  std::map<std::string, std::vector<Reply<Done>>> pulls_;
  /// By experiment.
  std::map<std::string, std::vector<std::pair<Connect, Reply<Connection>>>> connecting_;
  std::map<std::string, Connection> channels_;
};

}  // namespace

DockerClientAddress spawn_docker_client(Actor& parent, const ActorIdentity& identity) {
  return spawn_child<DockerClient>(parent, identity);
}

}  // namespace sandbox::actors
