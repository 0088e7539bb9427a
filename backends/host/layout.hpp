#pragma once

#include <map>
#include <set>

#include "backends/host/strings.hpp"
#include "core/backend/sandbox_ref.hpp"
#include "core/model/settings.hpp"

namespace sandbox::host {

/// What a sandbox has of the machine. It is fixed at the creation, since another server may have another
/// `PATH`. Paths are absolute.
struct Layout {
  /// These are read-only, at their own paths.
  std::set<std::string> shown;
  /// Those among them that are on the `PATH`, of which only the programs show.
  std::set<std::string> program_folders;
  /// Those among them that the operator named, in which secrets stay hidden.
  std::set<std::string> searched;
  /// Those among them that are part of the user's own toolchains, where secrets lie near the top.
  std::set<std::string> libraries;
  /// The links that lead to them, with their targets.
  std::map<std::string, std::string> links;
  Environment variables;

  std::vector<LentFolder> lent;
  /// The globs that keep paths of the project out.
  Strings excluded;
  bool is_read_only = false;

  bool operator==(const Layout&) const = default;
};

/// As a sandbox's folder and a snapshot's keep it.
std::string encode_layout(const Layout& layout);
/// Nothing if it is damaged.
std::optional<Layout> decode_layout(std::string_view bytes);

}  // namespace sandbox::host
