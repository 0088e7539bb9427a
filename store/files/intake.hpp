#pragma once

#include "store/files/state_directory.hpp"

// For each large project, a file under `stamps/` says which content each of its files had at the last intake,
// by the file's stamp. It only saves reading them again, so it is never flushed.
namespace sandbox::store {

std::unique_ptr<Intake> make_intake(StateDirectory& state, const std::string& project_path);

/// Whether such a file names any content that is in use.
bool has_useful_stamps(const std::string& path,
                       const std::function<bool(const std::string& digest)>& is_unused);

}  // namespace sandbox::store
