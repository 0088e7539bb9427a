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
    if (!join_waiters(pulls_[image], reply)) return;
    const auto progress = [self = address<Address>(), image](std::string text) {
      send(self, PullProgress{image, std::move(text)});
    };
    offload([&backend = backend(), image, progress] {
      backend.ensure_image(image, progress);
    }).always([this, image](Result<Done> result) { answer_all(pulls_, image, result); });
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
      keep_channel(id, made.guest);
      reply(std::move(made));
    });
  }

  void handle(Connect request, Reply<Connection> reply) {
    const auto id = request.experiment.id;
    const auto open = channels_.find(id);
    if (open != channels_.end() && open->second->is_connected()) return reply(Connection{open->second});
    if (!join_waiters(connecting_[id], reply)) return;
    offload([&backend = backend(), request] {
      return backend.connect(request.experiment);
    }).always([this, id](Result<Connection> result) {
      if (result) keep_channel(id, result->guest);
      answer_all(connecting_, id, result);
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
  template <class T>
  using Waiters = std::map<std::string, std::vector<Reply<T>>>;

  Backend& backend() const { return runtime().context().backend; }
  std::string state() const override { return is_waiting() ? "working" : "ready"; }

  /// Returns whether this is the first, which must start the work.
  template <class T>
  static bool join_waiters(std::vector<Reply<T>>& waiters, const Reply<T>& reply) {
    waiters.push_back(reply);
    return waiters.size() == 1;
  }

  template <class T>
  static void answer_all(Waiters<T>& waiters, const std::string& key, const Result<T>& result) {
    const auto entry = waiters.extract(key);
    for (const auto& waiter : entry.mapped()) waiter(result);
  }

  void keep_channel(const std::string& experiment_id, std::shared_ptr<Guest> guest) {
    // Other servers destroy sandboxes too.
    std::erase_if(channels_, [](const auto& entry) { return !entry.second->is_connected(); });
    channels_[experiment_id] = std::move(guest);
  }

  Waiters<Done> pulls_;
  Waiters<Connection> connecting_;
  std::map<std::string, std::shared_ptr<Guest>> channels_;
};

}  // namespace

DockerClientAddress spawn_docker_client(Actor& parent, const ActorIdentity& identity) {
  return spawn_child<DockerClient>(parent, identity);
}

}  // namespace sandbox::actors
