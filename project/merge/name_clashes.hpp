#pragma once

#include "core/model/merge.hpp"
#include "project/files/project_folder.hpp"

// The host's disk may take a new name for one that it has, which no listing shows.
namespace sandbox::project {

/// For a step whose turn has come.
std::optional<Conflict> clash_of_names(const Step& step, const ProjectFolder& project);

/// Before any step is taken. Two new names that clash with each other show only later.
std::vector<Conflict> foresee_clashes(const std::vector<Step>& steps, const ProjectFolder& project);

}  // namespace sandbox::project
