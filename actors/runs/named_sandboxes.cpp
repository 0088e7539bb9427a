#include "actors/runs/named_sandboxes.hpp"

#include <fmt/format.h>

#include "actors/runs/labelled.hpp"
#include "core/base/ids.hpp"
#include "core/base/log.hpp"
#include "store/tables/experiments.hpp"

namespace sandbox::actors {
namespace {

Task<> remove_all(Actor& self, const std::string& identifier) {
  if (const auto experiment = co_await self.read_store(store::find_named, identifier))
    co_await self.ask_experiment(Destroy{experiment->id, true});
  co_await remove_containers(self, co_await find_by_label(self, identifier));
}

/// Starts a sandbox under today's settings, and removes it again. It has no record and takes no slot.
Task<> start_trial_sandbox(Actor& self, const Caller& caller) {
  // Under an identifier of its own, so that no server takes it for a real one by its labels.
  const auto identifier = "trial-" + new_uuid().substr(0, 8);
  const auto experiment = plan_named_sandbox(identifier, std::chrono::minutes(1), self.settings()).experiment;
  // Keeps sweeps away, as from a spare. If this server dies, the next sweep removes it.
  const auto lock = self.state_directory().try_lock(experiment.id);
  co_await self.ask_engine(EnsureImage{experiment.base_image}, {.on_progress = caller.on_progress});
  const auto made = co_await result_of(self.ask_engine(CreateSandbox{{ref_to(experiment)}}));
  co_await result_of(self.ask_engine(RemoveSandbox{experiment.id}));
  unwrap(made);
}

/// Comes before an old sandbox goes, so that a mistyped setting costs no files.
Task<> try_new_settings(Actor& self, const Caller& caller) {
  auto tried = co_await result_of(start_trial_sandbox(self, caller));
  if (tried) co_return;
  tried.error().message +=
      " The server's settings for runs have changed, and no sandbox starts under them, so the old one was "
      "kept "
      "with its files. Ask the user to mend the settings, or call delete_sandbox to give it up.";
  throw Error(tried.error());
}

/// Gets to a usable sandbox: the one on record, else one that labels point to, else a new one.
class Search {
 public:
  Search(Actor& self, const std::string& identifier, std::chrono::seconds ttl, const Caller& caller)
      : self_(self), identifier_(identifier), ttl_(ttl), caller_(caller) {}

  Task<Experiment> run(IfAbsent if_absent) {
    // Each further round needs another server to get in between.
    constexpr int kMaxRounds = 6;
    for (int round = 0; round < kMaxRounds; ++round) {
      const auto recorded = co_await renew();
      if (!recorded) {
        if (if_absent == IfAbsent::fail) {
          throw Error(ErrorCode::experiment_destroyed, "The sandbox was deleted while this run waited.");
        }
        // The next round begins its time to live, however long the image takes.
        co_await adopt_or_create();
      } else if (auto entered = co_await enter_or_replace(*recorded)) {
        if (loss_) caller_.warn(fmt::format("This is a new, empty sandbox, because {}.", *loss_));
        co_return std::move(*entered);
      }
    }
    throw Error(ErrorCode::experiment_busy, "Another server keeps replacing this sandbox. Call again.");
  }

 private:
  Pending<std::optional<Experiment>> renew() {
    return self_.write_store([identifier = identifier_, ttl = ttl_](Database& database) {
      auto experiment = store::find_named(database, identifier);
      if (experiment)
        store::set_lifetime(database, experiment->id, current_time() + ttl, idle_limit_for(ttl));
      return experiment;
    });
  }

  /// Gives nothing if the search must go another round.
  Task<std::optional<Experiment>> enter_or_replace(const Experiment& experiment) {
    if (experiment.sandbox &&
        experiment.sandbox->policy_fingerprint != policy_fingerprint(self_.settings())) {
      co_await try_new_settings(self_, caller_);
      prepare_for_loss(kOtherPolicy);
    } else {
      for (;; co_await self_.sleep(std::chrono::milliseconds(50))) {
        auto entered = co_await result_of(
            self_.ask_experiment(Enter{experiment.id}, {.on_warning = caller_.on_warning}));
        if (entered) co_return std::move(*entered);
        const auto& error = entered.error();
        // Another server was still making it, and may have done so under its own policy.
        if (!experiment.sandbox || error.code == ErrorCode::experiment_destroyed) co_return std::nullopt;
        if (is_container_gone(error)) break;
        if (error.code != ErrorCode::experiment_busy) throw Error(error);
      }
      prepare_for_loss("the last one's container had ended, or was removed from outside");
    }
    co_await self_.ask_experiment(Destroy{experiment.id, true});
    co_return std::nullopt;
  }

  Task<> adopt_or_create() {
    auto others = co_await find_by_label(self_, identifier_);
    std::optional<EngineObject> newest;
    if (!others.empty() && is_current(others.front(), self_.settings())) {
      newest = others.front();
      others.erase(others.begin());
    } else if (!others.empty()) {
      co_await try_new_settings(self_, caller_);
      prepare_for_loss(kOtherPolicy);
    }
    co_await remove_containers(self_, others);
    co_await (!newest                         ? create(std::nullopt)
              : newest->experiment_id.empty() ? create(newest->id)
                                              : adopt(self_, *newest, ttl_));
  }

  /// Throws, while there is still time, if policy would refuse the new one.
  void prepare_for_loss(const char* cause) {
    plan_named_sandbox(identifier_, ttl_, self_.settings());
    loss_ = cause;
    log::warning("sandbox_replaced", {{"identifier", identifier_}, {"reason", cause}});
  }

  Task<> create(std::optional<std::string> takes_over) {
    auto plan = plan_named_sandbox(identifier_, ttl_, self_.settings());
    plan.takes_over = std::move(takes_over);
    auto created = co_await result_of(
        self_.ask(self_.runtime().registry(), Enrol{std::move(plan)}, {.on_progress = caller_.on_progress}));
    if (created) {
      for (const auto& warning : created->experiment.warnings) caller_.warn(warning);
      co_return;
    }
    auto& error = created.error();
    if (error.code == ErrorCode::experiment_busy) co_return;
    if (error.cause == Cause::no_slot) {
      error.message = fmt::format(
          "No slot is free: the limit is {} at once. Call delete_sandbox on one that you no longer need, or "
          "ask the user to raise SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS.",
          self_.settings().max_concurrent_experiments);
    }
    if (loss_)
      error.message += fmt::format(" A new sandbox was needed because {}; that one is gone.", *loss_);
    throw Error(error);
  }

  static constexpr const char* kOtherPolicy = "the last one had another network, runtime, user or privileges";

  Actor& self_;
  const std::string& identifier_;
  std::chrono::seconds ttl_;
  const Caller& caller_;
  /// Why the sandbox that there was had to go.
  std::optional<std::string> loss_;
};

}  // namespace

Task<Experiment> NamedSandboxes::use(std::string identifier, std::chrono::seconds ttl, IfAbsent if_absent,
                                     Caller caller) {
  const bool makes_sandbox = if_absent == IfAbsent::create;
  const auto place = co_await line_.pass(self_, identifier, makes_sandbox);
  auto found = co_await result_of(Search(self_, identifier, ttl, caller).run(if_absent));
  // Or each would sit through the same failing pull.
  if (!found && makes_sandbox) place.share_failure(found.error());
  co_return unwrap(std::move(found));
}

Task<Experiment> NamedSandboxes::restart(std::string identifier, std::chrono::seconds ttl, Caller caller) {
  const auto place = co_await line_.pass(self_, identifier);
  const auto& settings = self_.settings();
  // Or the old one would be lost to a refusal that could have come first.
  plan_named_sandbox(identifier, ttl, settings);
  const auto old = co_await self_.read_store(store::find_named, identifier);
  if (old && old->sandbox &&
      (old->sandbox->policy_fingerprint != policy_fingerprint(settings) ||
       old->base_image != settings.runs.image)) {
    co_await try_new_settings(self_, caller);
  }
  co_await remove_all(self_, identifier);
  co_return co_await Search(self_, identifier, ttl, caller).run(IfAbsent::create);
}

Task<> NamedSandboxes::remove(std::string identifier) {
  const auto place = co_await line_.pass(self_, identifier);
  co_await remove_all(self_, identifier);
}

Task<bool> NamedSandboxes::expire(std::string identifier) {
  const auto place = co_await line_.pass(self_, identifier);
  const auto now = current_time();
  const auto [experiment, is_due] = co_await self_.read_store([identifier, now](Database& database) {
    return std::pair(store::find_named(database, identifier),
                     std::ranges::count(store::expired_identifiers(database, now), identifier) > 0);
  });
  if (experiment) {
    if (is_due) co_await self_.ask_experiment(Destroy{experiment->id, true, now});
    co_return is_due;
  }
  auto containers = co_await find_by_label(self_, identifier);
  std::erase_if(containers, [now](const auto& it) { return !has_expired_by_label(it, now); });
  co_await remove_containers(self_, containers);
  co_return !containers.empty();
}

}  // namespace sandbox::actors
