#pragma once

#include <optional>

#include "app/setup/clients.hpp"

namespace sandbox::app::setup {

/// Nothing else in the file changes, so its comments and its layout stay.
struct Insertion {
  std::size_t offset = 0;
  std::string text;
};

/// What adds the server `name` to a client's file, which has `bytes` now. Nothing if it is there already.
/// Throws `BadDocument` if the file is damaged, or has another server of that name.
std::optional<Insertion> plan_insertion(const ClientSettings& client, const std::string& name,
                                        const std::string& bytes);

}  // namespace sandbox::app::setup
