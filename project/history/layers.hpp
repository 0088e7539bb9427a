#pragma once

#include "project/history/host_repository.hpp"
#include "project/history/withholding.hpp"

// A history's objects lie in *layers*: packs that each add what was new at one time. So a new commit costs
// only its own objects.
namespace sandbox::project {

struct Layer {
  StoredFiles packs;
  /// By the id of each ref that it was made for, the commit that it leads to. It has all that they reach, or
  /// an earlier layer has.
  std::map<std::string, std::string> tips;
  /// Refs under `kViewRefs`.
  Refs views;
};

/// Makes the layer that brings `earlier` up to `tips`. The scratch has their packs, and the host's objects.
Layer make_layer(const std::map<std::string, std::string>& tips, const std::vector<Layer>& earlier,
                 const std::string& project_prefix, Withholding& withholding, const Scratch& scratch);

/// A later layer may take a view back.
Refs views_of(const std::vector<Layer>& layers);

/// The tree that a sandbox sees for `tree`.
std::string view_of(const std::string& tree, const Refs& views);

}  // namespace sandbox::project
