#include "actors/gateways.hpp"

#include <fcntl.h>

#include "core/backend/authorities.hpp"
#include "core/base/ids.hpp"
#include "core/policy/downloads.hpp"
#include "project/environment/mirrors/mirrors.hpp"
#include "store/tables/hosts.hpp"
#include "store/tables/networks.hpp"

namespace sandbox::actors {
namespace {

/// One that cannot be read vouches for nobody.
std::string read_authority_files(const Strings& paths) {
  std::string text;
  for (const auto& path : paths) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    std::string content(4 * kMiB, '\0');
    const auto size = ::read(file.get(), content.data(), content.size());
    if (size > 0) text.append(content, 0, static_cast<std::size_t>(size)) += '\n';
  }
  return text;
}

GuestNetwork network_for_guest(const NetworkRules& rules, bool has_proxy, const std::string& host_authorities,
                               const Settings& settings) {
  const bool downloads = rules.mode == NetworkMode::downloads;
  auto variables = rules.mirror_variables;
  // An audit is a POST, so every install would end with a refusal.
  if (downloads) variables.emplace_back("npm_config_audit=false");
  return {.version = rules.read_at,
          .has_proxy = has_proxy,
          .is_offline = rules.mode == NetworkMode::none || rules.access == Access::offline,
          .hosts = listed_hosts(rules, settings),
          .resolves_any_name = reaches_any_host(rules, settings),
          .authorities = host_authorities + (downloads ? rules.authority.certificate : ""),
          .variables = std::move(variables)};
}

/// As no job, and to whatever end: an image may have no shell, or no home to write to.
Task<> run_unrecorded(Actor& self, Guest& guest, const std::string& experiment_id,
                      const std::string& script) {
  auto [ended, reply] = self.expect<Done>();
  const auto end = [reply](const auto&... /*outcome*/) { reply(Done{}); };
  const auto ignore = [](const auto&... /*output*/) {};
  const auto deadline = self.after(10s, end);
  const auto command =
      guest.run({.id = new_id(kJobPrefix), .experiment_id = experiment_id, .argv = {"sh", "-ec", script}},
                {.output = ignore, .gap = ignore, .ended = end, .disconnected = end});
  co_await ended;
}

}  // namespace

Task<bool> Gateways::attend(SandboxRef ref, std::shared_ptr<Guest> guest, Telling telling) {
  const auto& experiment_id = ref.experiment_id;
  // No command may overtake the news that another is waiting to give.
  const auto place = co_await line_.pass(self_, experiment_id);
  auto attended = attended_[experiment_id];
  if (!attended || attended->guest.lock() != guest) {
    attended = attended_[experiment_id] = std::make_shared<Attended>(Attended{guest});
    std::erase_if(attended_, [](const auto& entry) { return entry.second->guest.expired(); });
  }
  // Without a proxy, the mode is all there is to know, and a command need not wait for the store.
  if (telling == Telling::if_changed && attended->told && attended->told->mode == ref.network_mode &&
      !goes_through_proxy(ref.network_mode, ref.base_image)) {
    co_return true;
  }
  const auto rules = co_await read_rules(experiment_id);
  const bool has_proxy = goes_through_proxy(rules.mode, ref.base_image);
  if (has_proxy) guest->serve_proxy(proxy_terms(experiment_id, *attended));
  if (telling == Telling::if_changed && attended->told && attended->told->is_like(rules)) co_return true;

  if (*attended->review) {
    auto [reviewed, reply] = self_.expect<Done>();
    (*attended->review)([reply] { reply(Done{}); });
    co_await reviewed;
  }
  std::string authorities;
  if (rules.mode != NetworkMode::none) authorities = co_await host_authorities();
  const auto network = network_for_guest(rules, has_proxy, authorities, self_.settings());
  bool has_heard = true;
  if (telling == Telling::always || rules.changes > 0 || network.has_proxy || !authorities.empty()) {
    has_heard = co_await self_.offload([guest, network] { return guest->configure_network(network); });
  }
  attended->told = rules;
  // A build has this among its steps.
  if (has_heard && rules.mode == NetworkMode::downloads && !rules.is_building) {
    const auto script = (co_await user_settings()).script;
    if (std::exchange(attended->script, script) != script)
      co_await run_unrecorded(self_, *guest, experiment_id, script);
  }
  co_return has_heard;
}

Task<NetworkRules> Gateways::read_rules(std::string experiment_id) {
  const auto clock = std::chrono::system_clock::now().time_since_epoch();
  const auto read_at = last_read_at_ = std::max<std::int64_t>(last_read_at_ + 1, clock / 1us);
  auto rules = co_await self_.read_store(store::load_network_rules, experiment_id);
  if (rules.mode == NetworkMode::downloads && rules.authority.key.empty()) {
    co_await self_.write_store(store::ensure_authority, experiment_id);
    co_return co_await read_rules(experiment_id);
  }
  rules.read_at = read_at;
  if (rules.mode != NetworkMode::downloads) co_return rules;
  auto users = co_await user_settings();
  rules.registries = std::move(users.registries);
  rules.mirror_variables = std::move(users.variables);
  rules.registry_authorities = users.authorities + co_await host_authorities();
  co_return rules;
}

Task<std::string> Gateways::host_authorities() {
  if (!host_authorities_) {
    host_authorities_ = co_await self_.offload(
        [&settings = self_.settings()] { return read_extra_authorities(settings, ""); });
  }
  co_return host_authorities_.value_or("");
}

/// Read anew after a moment, since tokens expire and users replace them.
Task<Gateways::UserSettings> Gateways::user_settings() {
  if (user_settings_ && self_.now() < user_settings_->read_at + 2s) co_return *user_settings_;
  // Those who come meanwhile take the old ones.
  if (user_settings_) user_settings_->read_at = self_.now();
  auto read = co_await self_.offload([&settings = self_.settings(), now = self_.now()] {
    auto mirrors = environment::read_mirrors(settings);
    return UserSettings{std::move(mirrors.registries), read_authority_files(mirrors.authority_files),
                        std::move(mirrors.variables), std::move(mirrors.script), now};
  });
  user_settings_ = read;
  co_return read;
}

ProxyTerms Gateways::proxy_terms(const std::string& id, const Attended& attended) const {
  auto& runtime = self_.runtime();
  // A full disk is no reason to cut the network, so a failure counts as done.
  const auto write = [&runtime](std::function<void(Database&)> work, std::function<void()> done) {
    send(runtime.persistence(), Transact{std::move(work)},
         Reply<Done>([done = std::move(done)](const Result<Done>& /*stored*/) { done(); }));
  };
  return {.settings = self_.settings(),
          .is_stand_in = !self_.context().keeps_house,
          .cache_folder = self_.state_directory().downloads_path(),
          .read_rules =
              [&runtime, id](std::function<void(NetworkRules)> take) {
                send(runtime.docker_client(), ReadNetworkRules{id},
                     Reply<NetworkRules>([take = std::move(take)](Result<NetworkRules> rules) mutable {
                       take(std::move(rules).value_or(NetworkRules{}));
                     }));
              },
          .record =
              [write, id](const Attempt& attempt, std::function<void()> done) {
                write([=](Database& database) { store::record_attempt(database, id, attempt); },
                      std::move(done));
              },
          .learn =
              [write, id](const Destination& place) {
                write([=](Database& database) { store::learn_registry(database, id, place); }, [] {});
              },
          .note_private_files =
              [write, id](std::function<void()> done) {
                write([=](Database& database) { store::note_private_files(database, id); }, std::move(done));
              },
          .review = attended.review};
}

}  // namespace sandbox::actors
