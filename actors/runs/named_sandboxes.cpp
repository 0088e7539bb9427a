#include "actors/runs/named_sandboxes.hpp"

#include <fmt/format.h>

#include "actors/runs/trial.hpp"
#include "core/log.hpp"
#include "store/experiments.hpp"
#include "store/trees.hpp"
#include "workspace/selection.hpp"

namespace sandbox::actors {
namespace {

using store::Database;
using Objects = std::vector<EngineObject>;

bool goes_by_labels(const Actor& self) { return self.settings().profile == Profile::sandboxd; }

Pending<std::optional<Experiment>> find(Actor& self, const std::string& identifier) {
  return self.read_store(
      [identifier](Database& database) { return store::find_named(database, identifier); });
}

Objects rank(Database& database, const std::string& identifier, Objects objects) {
  // Another server on this state directory has just made it.
  if (store::find_named(database, identifier)) return {};
  Objects unrecorded;
  Objects left_behind;
  for (auto& object : objects) {
    (store::find_experiment(database, object.experiment_id) ? left_behind : unrecorded)
        .push_back(std::move(object));
  }
  std::ranges::move(left_behind, std::back_inserter(unrecorded));
  return unrecorded;
}

/// Newest first, but what a failure left behind last. None while an experiment holds the identifier.
Pending<Objects> find_by_label(Actor& self, const std::string& identifier) {
  return {self, [&self, identifier](Reply<Objects> reply) {
            if (!goes_by_labels(self)) return reply(Objects());
            self.ask(self.runtime().docker_client(), ListLabelled{identifier})
                .then(reply, [=, &self](Objects objects) {
                  self.read_store([=](Database& database) { return rank(database, identifier, objects); })
                      .answer(reply);
                });
          }};
}

void remove_containers(Actor& self, Objects objects, const Reply<Done>& reply) {
  if (objects.empty()) return reply(Done{});
  const auto last = objects.back();
  objects.pop_back();
  self.ask(self.runtime().docker_client(), RemoveEngineObject{last})
      .then(reply, [=, &self](Done /*removed*/) { remove_containers(self, objects, reply); });
}

Pending<Done> remove_containers(Actor& self, const Objects& objects) {
  return {self, [&self, objects](const Reply<Done>& reply) { remove_containers(self, objects, reply); }};
}

Pending<Destroyed> destroy(Actor& self, const Experiment& experiment,
                           std::optional<Timestamp> if_expired_by = {}) {
  return self.ask_experiment(Destroy{experiment.id, true, if_expired_by});
}

void remove_all(Actor& self, const std::string& identifier, const Reply<Done>& reply) {
  const auto remove_unrecorded = [=, &self] {
    find_by_label(self, identifier).then(reply, [=, &self](Objects objects) {
      remove_containers(self, std::move(objects), reply);
    });
  };
  find(self, identifier).then(reply, [=, &self](const std::optional<Experiment>& experiment) {
    if (!experiment) return remove_unrecorded();
    destroy(self, *experiment).then(reply, [=](const Destroyed& /*report*/) { remove_unrecorded(); });
  });
}

/// Goes on only once a sandbox has started under today's settings, so that a mistyped one costs no files.
void after_trial(Actor& self, const Reply<Experiment>& reply, const std::function<void()>& go_on) {
  try_run_settings(self)
      .on_behalf_of({.on_progress = reply.caller().on_progress})
      .always([reply, go_on](const Result<Done>& tried) {
        if (tried) return attempt(reply, go_on);
        auto error = tried.error();
        error.message +=
            " The server's settings for runs have changed, and no sandbox starts under them, so the old one "
            "was kept with its files. Ask the user to mend the settings, or call delete_sandbox to give it "
            "up.";
        reply.fail(std::move(error));
      });
}

/// Gets to a usable sandbox: the one on record, else one that labels point to, else a new one. Its steps
/// keep it alive.
class Search : public std::enable_shared_from_this<Search> {
 public:
  Search(Actor& self, std::string identifier, std::chrono::seconds ttl, IfAbsent if_absent,
         Reply<Experiment> reply)
      : self_(self),
        identifier_(std::move(identifier)),
        ttl_(ttl),
        if_absent_(if_absent),
        reply_(std::move(reply)) {}

  void start() {
    // Each further round needs another server to get in between.
    constexpr int kMaxRounds = 6;
    if (++rounds_ > kMaxRounds) {
      return reply_.fail(
          {ErrorCode::experiment_busy, "Another server keeps replacing this sandbox. Call again."});
    }
    const auto renew = [identifier = identifier_, ttl = ttl_](Database& database) {
      auto experiment = store::find_named(database, identifier);
      if (experiment)
        store::set_lifetime(database, experiment->id, current_time() + ttl, idle_limit_for(ttl));
      return experiment;
    };
    self_.write_store(renew).then(reply_, [search = shared_from_this()](std::optional<Experiment> recorded) {
      recorded ? search->check(*recorded) : search->look_at_labels();
    });
  }

 private:
  bool is_current(const Sandbox& sandbox) const {
    return sandbox.policy_fingerprint == policy_fingerprint(self_.settings());
  }

  bool is_current(const EngineObject& object) const {
    auto settings = self_.settings();
    // Taking over makes a new container, which gets these two anyway.
    if (object.experiment_id.empty()) settings.runtime = settings.sandbox_user = std::nullopt;
    return object.labelled.value().sandbox.policy_fingerprint == policy_fingerprint(settings);
  }

  /// Throws, while there is still time, if policy would refuse the new one.
  void prepare_for_loss(const char* cause) {
    plan_named_sandbox(identifier_, ttl_, self_.settings());
    loss_ = cause;
    log::warning("sandbox_replaced", {{"identifier", identifier_}, {"reason", cause}});
  }

  void check(const Experiment& experiment) {
    if (experiment.sandbox && !is_current(*experiment.sandbox)) {
      return after_trial(self_, reply_, [search = shared_from_this(), experiment] {
        search->replace(experiment, kOtherPolicy);
      });
    }
    self_.ask_experiment(Enter{experiment.id})
        .on_behalf_of({.on_warning = reply_.caller().on_warning})
        .always([search = shared_from_this(), experiment](Result<Experiment> entered) {
          if (entered) return search->succeed(std::move(*entered));
          // Another server was still making it, and may have done so under its own policy.
          if (!experiment.sandbox || entered.error().code == ErrorCode::experiment_destroyed)
            return search->start();
          if (entered.error().code == ErrorCode::experiment_busy) {
            search->self_.after(std::chrono::milliseconds(50),
                                [search, experiment] { search->check(experiment); });
            return;
          }
          if (is_container_gone(entered.error())) {
            return search->replace(experiment,
                                   "the last one's container had ended, or was removed from outside");
          }
          search->reply_.fail(entered.error());
        });
  }

  void replace(const Experiment& experiment, const char* cause) {
    attempt(reply_, [&] {
      prepare_for_loss(cause);
      destroy(self_, experiment).then(reply_, [search = shared_from_this()](const Destroyed& /*report*/) {
        search->start();
      });
    });
  }

  void look_at_labels() {
    if (if_absent_ == IfAbsent::fail) {
      return reply_.fail({ErrorCode::experiment_destroyed, "The sandbox was deleted while this run waited."});
    }
    find_by_label(self_, identifier_).then(reply_, [search = shared_from_this()](Objects objects) {
      if (objects.empty()) return search->create(std::nullopt);
      if (!search->is_current(objects.front())) {
        return after_trial(search->self_, search->reply_, [=] { search->replace_unrecorded(objects); });
      }
      const auto newest = objects.front();
      objects.erase(objects.begin());
      remove_containers(search->self_, objects).then(search->reply_, [=](Done /*removed*/) {
        newest.experiment_id.empty() ? search->create(newest.id) : search->adopt(newest);
      });
    });
  }

  void replace_unrecorded(const Objects& objects) {
    prepare_for_loss(kOtherPolicy);
    remove_containers(self_, objects).then(reply_, [search = shared_from_this()](Done /*removed*/) {
      search->create(std::nullopt);
    });
  }

  /// Makes a record for a container that another server of ours made.
  void adopt(const EngineObject& object) {
    const auto& settings = self_.settings();
    auto experiment = plan_named_sandbox(identifier_, ttl_, settings).experiment;
    const auto& labelled = object.labelled.value();
    experiment.id = object.experiment_id;
    experiment.base_image = labelled.image;
    experiment.sandbox = labelled.sandbox;
    experiment.created_at = labelled.created_at;
    const auto record = [experiment, rules = workspace::select_files(experiment, {}, settings).rules,
                         capacity = settings.max_concurrent_experiments](Database& database) {
      if (store::find_named(database, experiment.identifier.value())) return true;
      // On record, yet not live: it is what a failed removal left.
      if (store::find_experiment(database, experiment.id)) return false;
      store::add_experiment(database, experiment, capacity);
      store::add_baseline(database, experiment.id, {.rules = rules});
      store::transition(database, experiment.id, ExperimentStatus::ready, "found by its labels");
      return true;
    };
    self_.write_store(record).then(reply_, [search = shared_from_this(), object](bool is_usable) {
      remove_containers(search->self_, is_usable ? Objects() : Objects{object})
          .then(search->reply_, [search](Done /*removed*/) { search->start(); });
    });
  }

  void create(std::optional<std::string> takes_over) {
    auto plan = plan_named_sandbox(identifier_, ttl_, self_.settings());
    plan.takes_over = std::move(takes_over);
    self_.ask(self_.runtime().registry(), Enrol{std::move(plan)})
        .on_behalf_of({.on_progress = reply_.caller().on_progress})
        .always([search = shared_from_this()](Result<Created> created) {
          if (!created && created.error().code != ErrorCode::experiment_busy)
            return search->give_up(created.error());
          if (created) {
            for (const auto& warning : created->experiment.warnings) search->reply_.caller().warn(warning);
          }
          // Its time to live begins now, however long the image took.
          search->start();
        });
  }

  void succeed(Experiment experiment) const {
    if (loss_) reply_.caller().warn(fmt::format("This is a new, empty sandbox, because {}.", *loss_));
    reply_(std::move(experiment));
  }

  void give_up(Error error) const {
    if (error.cause == Cause::no_slot) {
      error.message = fmt::format(
          "No slot is free: the limit is {} at once. Call delete_sandbox on one that you no longer need, or "
          "ask the user to raise SANDBOX_MCP_MAX_CONCURRENT_EXPERIMENTS.",
          self_.settings().max_concurrent_experiments);
    }
    if (loss_)
      error.message += fmt::format(" A new sandbox was needed because {}; that one is gone.", *loss_);
    reply_.fail(std::move(error));
  }

  static constexpr const char* kOtherPolicy = "the last one had another network, runtime, user or privileges";

  Actor& self_;
  std::string identifier_;
  std::chrono::seconds ttl_;
  IfAbsent if_absent_;
  Reply<Experiment> reply_;
  int rounds_ = 0;
  /// Why the sandbox that there was had to go.
  std::optional<std::string> loss_;
};

void expire_if_due(Actor& self, const std::string& identifier, const Reply<bool>& reply) {
  const auto now = current_time();
  const auto load = [identifier, now](Database& database) {
    return std::pair(store::find_named(database, identifier),
                     std::ranges::count(store::expired_identifiers(database, now), identifier) > 0);
  };
  self.read_store(load).then(reply, [=, &self](const std::pair<std::optional<Experiment>, bool>& found) {
    const auto& [experiment, is_due] = found;
    if (experiment && !is_due) return reply(false);
    if (experiment) {
      return destroy(self, *experiment, now).then(reply, [reply](const Destroyed& /*report*/) {
        reply(true);
      });
    }
    find_by_label(self, identifier).then(reply, [=, &self](Objects objects) {
      std::erase_if(objects, [now](const auto& object) { return !has_expired_by_label(object, now); });
      remove_containers(self, objects).then(reply, [=](Done /*removed*/) { reply(!objects.empty()); });
    });
  });
}

}  // namespace

bool has_expired_by_label(const EngineObject& object, Timestamp now) {
  return object.labelled && object.labelled->expires_at < now &&
         (object.experiment_id.empty() || object.is_stopped);
}

template <class T>
Pending<T> NamedSandboxes::in_order(const std::string& identifier, std::function<void(Reply<T>)> work,
                                    bool shares_failure) {
  const auto finish = [=, this](const Reply<T>& reply, Result<T> result) {
    auto& line = lines_.at(identifier);
    line.pop_front();
    // Or each would sit through the same failing pull.
    for (; shares_failure && !result && !line.empty() && line.front().share_failure; line.pop_front()) {
      line.front().share_failure(result.error());
    }
    reply(std::move(result));
    begin_next(identifier);
  };
  return {self_, [=, this](Reply<T> reply) {
            auto& line = lines_[identifier];
            auto& errand = line.emplace_back();
            errand.begin = [=, this] {
              Pending<T>(self_, work).on_behalf_of(reply.caller()).always(std::bind_front(finish, reply));
            };
            if (shares_failure) errand.share_failure = [reply](const Error& error) { reply.fail(error); };
            if (line.size() == 1) begin_next(identifier);
          }};
}

void NamedSandboxes::begin_next(const std::string& identifier) {
  const auto line = lines_.find(identifier);
  line->second.empty() ? static_cast<void>(lines_.erase(line)) : line->second.front().begin();
}

Pending<Experiment> NamedSandboxes::use(const std::string& identifier, std::chrono::seconds ttl,
                                        IfAbsent if_absent) {
  const auto search = [=, this](Reply<Experiment> reply) {
    std::make_shared<Search>(self_, identifier, ttl, if_absent, std::move(reply))->start();
  };
  return in_order<Experiment>(identifier, search, if_absent == IfAbsent::create);
}

Pending<Experiment> NamedSandboxes::restart(const std::string& identifier, std::chrono::seconds ttl) {
  return in_order<Experiment>(identifier, [=, this](Reply<Experiment> reply) {
    // Or the old one would be lost to a refusal that could have come first.
    plan_named_sandbox(identifier, ttl, self_.settings());
    const auto renew = [=, this] {
      Pending<Done>(self_, std::bind_front(remove_all, std::ref(self_), identifier))
          .then(reply, [=, this](Done /*removed*/) {
            std::make_shared<Search>(self_, identifier, ttl, IfAbsent::create, reply)->start();
          });
    };
    find(self_, identifier).then(reply, [=, this](const std::optional<Experiment>& old) {
      const auto& settings = self_.settings();
      const bool is_untried = old && old->sandbox &&
                              (old->sandbox->policy_fingerprint != policy_fingerprint(settings) ||
                               old->base_image != settings.runs.image);
      is_untried ? after_trial(self_, reply, renew) : renew();
    });
  });
}

Pending<Done> NamedSandboxes::remove(const std::string& identifier) {
  return in_order<Done>(identifier, std::bind_front(remove_all, std::ref(self_), identifier));
}

Pending<bool> NamedSandboxes::expire(const std::string& identifier) {
  return in_order<bool>(identifier, std::bind_front(expire_if_due, std::ref(self_), identifier));
}

}  // namespace sandbox::actors
