#include "project/environment/freshness.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/digest.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/changes/survey.hpp"

namespace sandbox::environment {
namespace {

/// By path: the digest of a file that is as the baseline has it, and otherwise when it changed. So an edit
/// that was taken back counts too, since a build by hand may have seen it.
using FileStates = std::map<std::string_view, std::string>;

bool is_projects_file(const BaselineEntry& entry) {
  return !entry.from_image && (entry.version.kind == FileKind::file || entry.version.kind == FileKind::link);
}

FileStates states_in(const project::Survey& survey) {
  FileStates states;
  for (const auto& [path, known] : survey.known) {
    if (known.is_untouched && is_projects_file(*known.entry))
      states.emplace_hint(states.end(), path, known.entry->version.digest);
  }
  for (const auto& file : survey.touched) {
    if (const auto* known = survey.find(file.path); known != nullptr && known->entry->from_image) continue;
    states[file.path] = fmt::format("{} {}", file.changed_ns, file.stamp);
  }
  return states;
}

FileStates states_in(const Baseline& baseline) {
  FileStates states;
  for (const auto& entry : baseline.entries) {
    if (is_projects_file(entry)) states[entry.path] = entry.version.digest;
  }
  return states;
}

std::string fingerprint_of(const Rebuild& rebuild, const FileStates& states) {
  const RE2 sources(rebuild.sources, RE2::Latin1);
  Digest digest(Digest::sha256);
  for (const auto& [path, state] : states) {
    if (RE2::FullMatch(re2::StringPiece(path), sources))
      digest.add(fmt::format("{}{}{}\n", path, '\0', state));
  }
  return std::move(digest).hex();
}

/// The file that holds the fingerprint of the sources that were last built.
std::string mark_of(const Rebuild& rebuild) {
  return fmt::format("{}/built-{}", kEnvironmentFolder, sha256_of(rebuild.command).substr(0, 12));
}

std::string rebuild_script(const Rebuild& rebuild, const std::string& fingerprint,
                           const std::string& workspace) {
  // A build that succeeds prints nothing, which could be taken for a test's output.
  constexpr const char* kScript = R"sh(if [ "$(cat {mark} 2>/dev/null)" != {fingerprint} ]; then
  rm -f {mark}
  if ! _log=$({{ cd {workspace} && eval {command}; }} 2>&1 </dev/null); then
    printf '%s\nsandbox-mcp: the tests need this build, which failed: %s\n' "$_log" {command} >&2
    exit 1
  fi
  {{ echo {fingerprint} >{mark}; }} 2>/dev/null || :
fi
)sh";
  return fmt::format(kScript, fmt::arg("mark", mark_of(rebuild)), fmt::arg("fingerprint", fingerprint),
                     fmt::arg("workspace", quote_command({workspace})),
                     fmt::arg("command", quote_command({rebuild.command})));
}

/// In a fork, `changed_ns` tells when the image was made, and the image keeps whole seconds of the other
/// time.
std::int64_t edited_at(const FileInfo& file) {
  return file.modified_ns % 1'000'000'000 == 0 ? file.modified_ns : file.changed_ns;
}

std::string content_in(FileTree& workspace, const FileInfo& file, const Settings& settings) {
  auto content = file.link_target;
  if (file.kind == FileKind::file)
    workspace.read(file.path, Links::refuse, settings.max_project_bytes,
                   [&](auto bytes) { content += bytes; });
  return content;
}

/// A sync may have let the installed version go from the store.
std::string stored_or_empty(const Contents& contents, const std::string& digest) try {
  return digest.empty() ? "" : contents.get(digest);
} catch (const Error&) {
  return "";
}

}  // namespace

Freshness check_freshness(const Experiment& experiment, const Baseline& baseline,
                          std::optional<Timestamp> installed_at, FileTree& workspace,
                          const Contents& contents, const Settings& settings) {
  const auto inputs = std::views::keys(experiment.environment.inputs);
  const auto survey =
      project::survey_workspace(baseline, std::nullopt, workspace, settings, {inputs.begin(), inputs.end()});
  const auto states = states_in(survey);
  Freshness freshness;
  for (const auto& rebuild : experiment.environment.rebuilds) {
    freshness.rebuilds += rebuild_script(rebuild, fingerprint_of(rebuild, states), experiment.workspace_path);
  }
  for (const auto& [path, installed] : experiment.environment.inputs) {
    const auto touched = std::ranges::find(survey.touched, path, &FileInfo::path);
    const auto state = states.find(path);
    const bool is_touched = state != states.end() && touched != survey.touched.end();
    const auto content = is_touched ? content_in(workspace, *touched, settings) : "";
    const auto digest = is_touched ? sha256_of(content) : state != states.end() ? state->second : "";
    const auto* known = survey.find(path);
    const auto changed_ns = is_touched ? edited_at(*touched) : known != nullptr ? known->changed_ns : 0;
    if (lists_dependencies(path)) {
      // An edit that was installed and then taken back has left its packages.
      const bool is_edited = digest != installed || is_touched;
      auto& list = freshness.lists.emplace_back(
          DependencyList{.path = path,
                         .modified_ns = is_touched ? touched->modified_ns : changed_ns,
                         .is_edited = is_edited});
      if (is_edited) list.before = stored_or_empty(contents, installed);
      // Of the others, only what a manifest names counts.
      if (is_edited || path.find("lock") == std::string::npos)
        list.now = is_touched ? content : stored_or_empty(contents, digest);
    }
    if (digest == installed) continue;
    // An install may edit a manifest as its last act, and the two clocks differ a little.
    constexpr std::chrono::milliseconds kLeeway{20};
    if (!installed_at || (*installed_at + kLeeway).time_since_epoch() < std::chrono::nanoseconds(changed_ns))
      freshness.edited_inputs.push_back(path);
  }
  if (std::ranges::none_of(freshness.lists, &DependencyList::is_edited)) freshness.lists.clear();
  return freshness;
}

std::string note_built(const ProjectEnvironment& environment, const Baseline& baseline) {
  const auto states = states_in(baseline);
  std::string script;
  for (const auto& rebuild : environment.rebuilds) {
    const auto has_built = [&](const StepResult& it) {
      return it.command == rebuild.command && it.exit_code == 0;
    };
    if (std::ranges::none_of(environment.steps, has_built)) continue;
    script += fmt::format("echo {} >{}\n", fingerprint_of(rebuild, states), mark_of(rebuild));
  }
  return script;
}

std::vector<Step> rebuilds_between(const Experiment& experiment, const Baseline& cached,
                                   const Baseline& now) {
  std::vector<Step> steps;
  for (const auto& rebuild : experiment.environment.rebuilds) {
    const auto fingerprint = fingerprint_of(rebuild, states_in(now));
    if (fingerprint == fingerprint_of(rebuild, states_in(cached))) continue;
    steps.push_back({.command = rebuild.command,
                     .script = rebuild_script(rebuild, fingerprint, experiment.workspace_path),
                     .access = Access::offline});
  }
  return steps;
}

Job with_rebuilds(Job job, const std::string& rebuilds) {
  if (rebuilds.empty()) return job;
  job.launch.environment.push_back("SANDBOX_TESTS_REBUILD=unset SANDBOX_TESTS_REBUILD\n" + rebuilds);
  job.command.insert(0, R"(eval "$SANDBOX_TESTS_REBUILD"; )");
  return job;
}

std::string out_of_date_warning(const Experiment& experiment, const std::vector<std::string>& edited_inputs) {
  const auto& installs = experiment.environment.installs;
  const auto is_go_module = [](const std::string& path) { return base_name(path) == "go.mod"; };
  const auto* network = "";
  if (experiment.network_mode == NetworkMode::none)
    network = "call set_network with network_mode downloads, and then ";
  // The downloads mode shuts that proxy.
  if (std::ranges::any_of(edited_inputs, is_go_module) && !experiment.has_network_interface())
    network =
        "call set_network with network_mode allowlist and the hosts of `go env GOPROXY GOSUMDB`, and then ";
  return fmt::format(
      "The dependencies may be out of date, since they were installed before the changes to {}. To install "
      "them, {}{}.",
      printable(some_of(edited_inputs)), network,
      installs.empty() ? "repeat the environment's steps with execute_experiment"
                       : "run: " + printable(abbreviate(join(installs, " && "), 600)));
}

}  // namespace sandbox::environment
