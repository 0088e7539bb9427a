#pragma once

#include <fmt/format.h>

#include "app/cli/layout.hpp"
#include "core/base/byte_size.hpp"
#include "core/base/text.hpp"
#include "core/model/report.hpp"
#include "core/model/snapshot.hpp"

// How experiments and jobs read, in every subcommand that shows them.
namespace sandbox::app::cli {

inline Cell status_cell(const Experiment& experiment) {
  using enum ExperimentStatus;
  const auto status = experiment.status;
  if (experiment.loss && status != destroyed) return {"LOST", Style::red};
  if (experiment.is_stopped(current_time())) return {"STOPPED", Style::dim};
  return {name_of(status), status == destroyed                      ? Style::dim
                           : experiment.is_working()                ? Style::cyan
                           : status == ready || status == completed ? Style::green
                                                                    : Style::red};
}

/// `exit 1`, or the status of a job that has no exit code.
inline Cell outcome_cell(const Job& job) {
  if (!job.exit_code) return {to_lower(name_of(job.status)), job.finished() ? Style::red : Style::cyan};
  return {fmt::format("exit {}", *job.exit_code), job.exit_code == 0 ? Style::green : Style::red};
}

inline Cell changes_cell(const Report& report) {
  const auto stats = report.changes.value_or(ChangeStats{});
  const std::string applied = report.is_partly_applied ? "partly applied" : "applied";
  if (stats.files_changed() == 0) return {report.is_applied ? applied : "-"};
  return {fmt::format("{} +{} -{}{}", counted(stats.files_changed(), "file"), stats.insertions,
                      stats.deletions, report.is_applied ? " " + applied : "")};
}

inline void print_experiments(const std::vector<Report>& reports, const Output& output) {
  const auto columns = output.columns().value_or(SIZE_MAX);
  const bool has_room_for_images = columns >= 110;
  const bool has_room_for_ages = columns >= 90;
  // A path that is cut loses its end, which says the most.
  const bool has_room_for_paths = std::ranges::all_of(reports, [&](const Report& one) {
    return one.experiment.project_path.value_or("").size() + (has_room_for_images ? 95 : 75) <= columns;
  });
  Table table({{"ID"},
               {"STATUS"},
               {"USABLE"},
               {"PROJECT", 10},
               {has_room_for_images ? "IMAGE" : "", 16},
               {"CHANGES"},
               {has_room_for_ages ? "CREATED" : ""},
               {"OBJECTIVE", 12}});
  for (const auto& report : reports) {
    const auto& it = report.experiment;
    table.add({{it.id},
               status_cell(it),
               {it.is_usable() ? "yes" : "no"},
               {it.identifier.value_or(has_room_for_paths ? it.project_path.value_or(it.project_name)
                                                          : it.project_name)},
               {has_room_for_images ? it.base_image : ""},
               changes_cell(report),
               {has_room_for_ages ? format_age(it.created_at) : ""},
               {it.objective.value_or("")}});
  }
  table.print(output);
}

inline std::string describe(const std::vector<Toolchain>& toolchains) {
  std::vector<std::string> names;
  names.reserve(toolchains.size());
  for (const auto& [name, version] : toolchains)
    names.push_back(version.empty() ? name : fmt::format("{} {}", name, version));
  return join(names, ", ");
}

/// Cached environments too, which have toolchains in place of a name.
inline void print_snapshots(const std::vector<Snapshot>& snapshots, const Output& output) {
  Table table({{"ID"},
               {"NAME", 10},
               {"PROJECT", 10},
               {"IMAGE", 10},
               {.title = "SIZE", .aligns_right = true},
               {"USED"}});
  for (const auto& it : snapshots) {
    table.add(
        {{it.id},
         {it.environment_key ? describe(it.source.environment.toolchains) : it.name.value_or("-")},
         {it.source.project_name},
         {it.source.base_image},
         it.is_gone ? Cell{"gone", Style::red} : Cell{it.size_bytes ? format_byte_size(*it.size_bytes) : "-"},
         {format_age(it.used_at)}});
  }
  table.print(output);
}

}  // namespace sandbox::app::cli
