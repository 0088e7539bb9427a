#include "actors/experiment/waking.hpp"
#include "actors/framework/spawn.hpp"
#include "actors/gateways.hpp"
#include "core/base/log.hpp"
#include "store/tables/experiments.hpp"

namespace sandbox::actors {
namespace {

/// Returns whether a container was among it. `stopping` is given if the sandbox's guest is on its way out.
bool remove_all_of(Backend& backend, const std::string& experiment_id, AwaitsStops* stopping = nullptr) {
  bool had_container = false;
  for (const auto& object : backend.list(experiment_id)) {
    const bool is_container = object.kind == EngineObject::Kind::container;
    if (stopping != nullptr && is_container && object.role.empty()) stopping->await_stop(object.id);
    backend.remove(object);
    had_container |= is_container;
  }
  return had_container;
}

/// An experiment and a role.
using Key = std::pair<std::string, std::string>;

Key key_of(const SandboxRef& ref) { return {ref.experiment_id, ref.role}; }

class DockerClient : public Actor {
 public:
  using Address = DockerClientAddress;

  Pending<Done> handle(UseEngine request) {
    return offload([&backend = backend(), work = std::move(request.work)] { work(backend); });
  }

  void handle(EnsureImage request, Reply<Done> reply) {
    if (backend().part<PullsImages>(request.image) == nullptr) return reply(Done{});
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
      if (auto claimed = spare ? spare->claim(spec) : std::nullopt) {
        claimed->was_spare = true;
        return std::move(*claimed);
      }
      if (spare) remove_all_of(backend, spec.ref.experiment_id);
      return backend.create(spec);
    });
    keep_channel(request.spec.ref, made.guest);
    co_return made;
  }

  Task<Connection> handle(Connect request) {
    const auto& ref = request.ref;
    const auto open = channels_.find(key_of(ref));
    Connection connection;
    if (open != channels_.end() && open->second->is_connected()) {
      connection.guest = open->second;
    } else {
      auto [opened, reply] = expect<Connection>();
      auto& waiters = connecting_[{key_of(ref), request.if_stopped}];
      waiters.push_back(std::move(reply));
      if (waiters.size() == 1) launch(open_channel(request));
      connection = co_await opened;
    }
    if (request.serves_proxy && ref.role.empty()) {
      // A command can do without, and deals with a broken channel itself.
      const auto told =
          co_await result_of(gateways_.attend(ref, connection.guest, Gateways::Telling::if_changed));
      if (!told)
        log::warning("network_not_set_up",
                     {{"experiment_id", ref.experiment_id}, {"reason", told.error().message}});
    }
    co_return connection;
  }

  Task<bool> handle(EnforceNetwork request) {
    const auto connection = co_await handle(Connect{request.ref});
    co_return co_await gateways_.attend(request.ref, connection.guest, Gateways::Telling::always);
  }

  Task<NetworkRules> handle(ReadNetworkRules request) {
    return gateways_.read_rules(std::move(request.experiment_id));
  }

  void handle(Disconnect request) {
    for (const auto& [key, guest] : channels_) {
      if (key.first == request.experiment_id) guest->disconnect();
    }
  }

  Pending<bool> handle(RemoveSandbox request) {
    // They stay open to the end, or the guest would begin to copy its work and the engine to close them.
    std::vector<std::shared_ptr<Guest>> open;
    std::erase_if(channels_, [&](const auto& entry) {
      const bool goes = entry.first.first == request.experiment_id;
      if (goes) open.push_back(entry.second);
      return goes;
    });
    return offload([&backend = backend(), request, open] {
      auto* engine = request.image ? backend.part<AwaitsStops>(*request.image) : nullptr;
      const bool is_leaving = engine != nullptr && open.size() == 1 && open.front()->leave();
      return remove_all_of(backend, request.experiment_id, is_leaving ? engine : nullptr);
    });
  }

 private:
  struct Pull {
    std::vector<Reply<Done>> waiters;
    std::string progress;
  };

  Backend& backend() const { return context().backend; }
  std::string state() const override { return is_waiting() ? "working" : "ready"; }

  Task<> pull_image(std::string image) {
    const auto pulled = co_await result_of(offload([&backend = backend(), image, self = address<Address>()] {
      backend.part<PullsImages>(image)->ensure_image(
          image, [self, image](const Progress& made) { send(self, PullProgress{image, made}); });
    }));
    const auto pull = pulls_.extract(image);
    for (const auto& waiter : pull.mapped().waiters) waiter(pulled);
  }

  /// A sandbox stops just before a destroy removes it, and no other server may start it again then.
  Task<Connection> connect_unless_going(Connect request) {
    const auto record = co_await result_of(read_store(store::find_experiment, request.ref.experiment_id));
    const bool is_going = record && *record && (*record)->destroy_step == DestroyStep::removing;
    const bool forgoes_start =
        is_going && std::exchange(request.if_stopped, IfStopped::fail) == IfStopped::start;
    auto opened = co_await result_of(offload(
        [&backend = backend(), request] { return backend.connect(request.ref, request.if_stopped); }));
    if (forgoes_start && !opened && opened.error().code == ErrorCode::sandbox_backend_error)
      throw container_gone(request.ref.sandbox.value(), "The sandbox is being destroyed.");
    co_return unwrap(std::move(opened));
  }

  Task<> open_channel(Connect request) {
    const auto& ref = request.ref;
    const auto opened = co_await result_of(connect_unless_going(request));
    if (opened) keep_channel(ref, opened->guest);
    if (opened && opened->restarted_after && !ref.is_service()) {
      // Whatever caused it, the sandbox holds a slot again, and its next job must tell the agent.
      co_await result_of(write_store([id = ref.experiment_id, cause = *opened->restarted_after,
                                      &settings = settings()](Database& database) {
        store::note_use(database, id);
        store::add_notice(database, id,
                          restart_notice(store::load_experiment(database, id), cause, settings));
      }));
    }
    const auto waiting = connecting_.extract({key_of(ref), request.if_stopped});
    for (const auto& waiter : waiting.mapped()) waiter(opened);
  }

  void keep_channel(const SandboxRef& ref, std::shared_ptr<Guest> guest) {
    // Other servers destroy sandboxes too.
    std::erase_if(channels_, [](const auto& entry) { return !entry.second->is_connected(); });
    channels_[key_of(ref)] = std::move(guest);
  }

  /// By image. The first to wait starts the work, here and below.
  std::map<std::string, Pull> pulls_;
  std::map<std::pair<Key, IfStopped>, std::vector<Reply<Connection>>> connecting_;
  std::map<Key, std::shared_ptr<Guest>> channels_;
  Gateways gateways_{*this};
};

}  // namespace

DockerClientAddress spawn_docker_client(Actor& parent, const ActorIdentity& identity) {
  return spawn_child<DockerClient>(parent, identity);
}

}  // namespace sandbox::actors
