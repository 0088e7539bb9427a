#pragma once

#include "project/files/selection.hpp"

// What a sandbox with no daemon takes of the dependencies that the machine has already.
namespace sandbox::project {

/// For a folder that is no part of the project: whether a package manager or a build tool keeps it up.
bool holds_dependencies(const std::string& folder, const std::vector<FileInfo>& files);

/// For a path that git ignores: whether an install has put it among the sources, which need it there.
bool is_installed_in_place(const std::string& path);

/// The project's `installed` folders, and the package caches of its toolchains.
std::vector<LentFolder> choose_lent_folders(const Experiment& experiment, const Selection& selection,
                                            const Settings& settings);

}  // namespace sandbox::project
