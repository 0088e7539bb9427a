#include "store/tables/networks.hpp"

#include "store/schema.hpp"
#include "store/tables/experiments.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {
namespace {

struct NetworkStore {
  NetworkRules rules_of(const std::string& id) const { return store::load_network_rules(*database, id); }

  TemporaryFolder folder;
  store::StateDirectory state{folder / "state"};
  std::shared_ptr<store::Database> database = store::open_database(state);
};

}  // namespace

TEST_CASE_METHOD(NetworkStore, "a build's access ends with the creation, even if nobody ends it") {
  store::add_experiment(*database, {.id = "built"}, 9);
  store::set_build_access(*database, "built", Access::open, false);
  CHECK(rules_of("built").mode == NetworkMode::downloads);
  CHECK(rules_of("built").access == Access::open);
  store::transition(*database, "built", ExperimentStatus::failed, "its server died");
  CHECK(rules_of("built").mode == NetworkMode::none);
  CHECK(rules_of("built").access == Access::registries);
}

TEST_CASE_METHOD(NetworkStore,
                 "hosts are learned only on request, and serve copies and sandboxes of the image") {
  const auto before = current_time();
  store::add_experiment(*database, {.id = "built"}, 9);
  store::set_learned_key(*database, "built", "image");
  store::learn_registry(*database, "built", {"early.test", 443});
  CHECK_FALSE(store::has_learned_since(*database, "image", before));
  store::set_build_access(*database, "built", Access::package_manager, true);
  store::learn_registry(*database, "built", {"registry.test", 443});
  CHECK(store::has_learned_since(*database, "image", before));
  CHECK_FALSE(store::has_learned_since(*database, "image", before + std::chrono::days(1)));

  const auto mode = NetworkMode::downloads;
  store::add_experiment(*database, {.id = "fork", .network_mode = mode, .parent_id = "built"}, 9);
  store::add_experiment(*database,
                        {.id = "alike", .network_mode = mode, .sandbox = Sandbox{.image_id = "image"}}, 9);
  store::add_experiment(*database,
                        {.id = "other", .network_mode = mode, .sandbox = Sandbox{.image_id = "other"}}, 9);
  CHECK(rules_of("fork").learned_hosts == Strings{"registry.test"});
  CHECK(rules_of("alike").learned_hosts == Strings{"registry.test"});
  CHECK(rules_of("other").learned_hosts.empty());
}

}  // namespace sandbox::testing
