#pragma once

#include "core/backend/guest.hpp"
#include "core/model/settings.hpp"

// A stamp holds in one sandbox only. These carry what it proves over to a copy, so that no file is read
// again.
namespace sandbox::project {

/// Reports what is in the baseline's folders, each with its place among the entries if it has one.
void list_against(const Baseline& baseline, FileTree& workspace, const Settings& settings,
                  const std::function<void(const FileInfo&, std::optional<std::size_t>)>& found);

/// A byte for each entry: 1 if it has not been touched up to now, and so is unchanged in any earlier copy.
std::string find_untouched(const Baseline& baseline, Guest& guest, const Settings& settings);

/// The stamp that each entry has there now; 0 for one that is missing.
std::vector<std::int64_t> find_stamps(const Baseline& baseline, FileTree& workspace,
                                      const Settings& settings);

/// Gives each entry that has a stamp the one that it had in a copy in which nothing had run yet.
void renew_stamps(Baseline& baseline, const std::vector<std::int64_t>& in_copy);

}  // namespace sandbox::project
