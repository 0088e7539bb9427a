#include "project/history/history_cache.hpp"

#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/policy/paths.hpp"
#include "guest/shared/codec.hpp"

namespace sandbox::project {
namespace {

StoredFiles files_under(const StoredFiles& files, const std::string& folder) {
  StoredFiles found;
  for (const auto& [name, content] : files) {
    if (name.starts_with(folder)) found[name.substr(folder.size())] = content;
  }
  return found;
}

}  // namespace

HistoryCache read_history_cache(const StoredFiles& files, const Depot& depot) {
  const auto ids_in = [&](const char* name) {
    const auto ids = pieces_of(depot.get(files, name), '\n');
    return std::set(ids.begin(), ids.end());
  };
  HistoryCache cache{.secret_contents = ids_in("secret-contents"),
                     .shown_secrets = ids_in("shown-secrets"),
                     .index_key = depot.get(files, "index-key"),
                     .index = files_under(files, "index/")};
  for (std::size_t at = 0; files.contains(fmt::format("{}/tips", at)); ++at) {
    cache.layers.push_back({files_under(files, fmt::format("{}/packs/", at)),
                            parse_refs(depot.get(files, fmt::format("{}/tips", at))),
                            parse_refs(depot.get(files, fmt::format("{}/views", at)))});
  }
  if (files.contains("shallow")) cache.cut = {depot.get(files, "shallow"), ids_in("dropped")};
  return cache;
}

StoredFiles write_history_cache(const HistoryCache& cache, const Depot& depot) {
  StoredFiles files{{"index-key", depot.put(cache.index_key)},
                    {"secret-contents", depot.put(listing(cache.secret_contents))},
                    {"shown-secrets", depot.put(listing(cache.shown_secrets))}};
  for (const auto& [name, content] : cache.index) files["index/" + name] = content;
  for (std::size_t at = 0; at < cache.layers.size(); ++at) {
    const auto& layer = cache.layers[at];
    for (const auto& [name, content] : layer.packs) files[fmt::format("{}/packs/{}", at, name)] = content;
    files[fmt::format("{}/tips", at)] = depot.put(format_refs(layer.tips));
    files[fmt::format("{}/views", at)] = depot.put(format_refs(layer.views));
  }
  if (cache.cut)
    files.insert(
        {{"shallow", depot.put(cache.cut->shallow)}, {"dropped", depot.put(listing(cache.cut->dropped))}});
  return files;
}

std::string history_key(const HistoryWish& wish, const HostRepository& repository, const Settings& settings) {
  // Raise it with any change to what is withheld, such as a new name for secrets.
  constexpr std::int32_t kRulesVersion = 1;
  const auto& rules = wish.rules;
  // A partial clone gets more files with each checkout.
  return sha256_of(wire::encode(
      kRulesVersion, repository.common_folder, repository.object_format, repository.shallow,
      repository.is_partial ? repository.head_commit : "", wish.root, rules.excludes, rules.choice.exclude,
      rules.takes_fixtures, rules.likeness.ignores_case, rules.likeness.composes_accents,
      listing(wish.excused, "", '\0'), protected_folders(settings), settings.max_history_bytes));
}

}  // namespace sandbox::project
