#include "store/tables/file_lists.hpp"

#include <random>
#include <set>

#include <fmt/format.h>

#include "store/schema.hpp"
#include "store/tables/baseline_cache.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/trees.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {

TEST_CASE("each of a project's large baselines comes back whole, though most are stored as differences") {
  using Digests = std::map<std::string, std::string>;
  const TemporaryFolder folder;
  const store::StateDirectory state(folder / "state");
  const auto database = store::open_database(state);
  std::mt19937 random(1);
  const auto any_path = [&] { return fmt::format("file-{}", random() % 1500); };

  Digests files;
  while (files.size() < store::kLargeTree + 200) files[any_path()] = std::to_string(random());
  std::map<std::string, Digests> expected;
  for (const int edits : {0, 0, 1, 30, 30, 400, 5, 5}) {
    for (int count = 0; count < edits; ++count)
      random() % 4 == 0 ? void(files.erase(any_path())) : void(files[any_path()] = std::to_string(random()));
    const auto id = fmt::format("exp_{:012}", expected.size());
    Baseline baseline;
    for (const auto& [path, digest] : files) baseline.entries.push_back({path, {.digest = digest}});
    store::add_experiment(*database, {.id = id, .project_path = "/project"}, 100);
    store::add_baseline(*database, id, baseline);
    expected[id] = files;
  }
  CHECK(database->value<std::int64_t>("SELECT count(*) FROM trees WHERE base IS NULL") == 2);

  // The oldest go first, and so the trees that the others build on lose their own baselines.
  for (; !expected.empty(); expected.erase(expected.begin())) {
    store::drop_cached_baselines();
    std::set<std::string> used;
    for (const auto& [id, wanted] : expected) {
      for (const auto& [path, digest] : wanted) used.insert(digest);
    }
    const auto is_used = store::load_used_contents(*database);
    for (const auto& digest : database->strings("SELECT DISTINCT digest FROM tree_files"))
      REQUIRE(is_used(digest) == used.contains(digest));
    for (const auto& [id, wanted] : expected) {
      const auto baseline = store::load_baseline(*database, id).value();
      const auto is_same = [](const BaselineEntry& entry, const Digests::value_type& file) {
        return entry.path == file.first && entry.version.digest == file.second;
      };
      REQUIRE(std::ranges::equal(baseline.entries, wanted, is_same));
      for (int count = 0; count < 50; ++count) {
        const auto path = any_path();
        const auto entry = store::load_entry(*database, store::baseline_number(*database, id), path);
        REQUIRE((entry ? entry->version.digest : "") == (wanted.contains(path) ? wanted.at(path) : ""));
      }
    }
    database->run("DELETE FROM baselines WHERE experiment_id = ?", expected.begin()->first);
    store::forget_unused_trees(*database);
  }
  CHECK(database->value<std::int64_t>("SELECT count(*) FROM tree_files") == 0);
}

}  // namespace sandbox::testing
