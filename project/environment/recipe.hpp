#pragma once

#include <map>
#include <memory>
#include <set>

#include "core/model/network.hpp"
#include "core/model/project_environment.hpp"
#include "project/environment/project_files.hpp"

// How a project's environment is built. Nothing here touches a sandbox.
namespace sandbox::environment {

/// Steps run in this order, and within a stage as they were added.
enum class Stage {
  /// The workspace is empty. For system packages and tools.
  system,
  /// The workspace has the manifests, and no code but the package managers' own has run on them.
  fetch,
  /// Dependencies' own code may run, still with the manifests alone.
  install,
  /// The workspace has the whole project.
  source,
};

/// What becomes of a cached environment when the source that one of its steps had has changed since.
enum class OnEdit {
  /// If the step read what has changed. Nothing says that running it again would give the same as a new
  /// build.
  build_anew,
  repeat,
  /// Only if git would give the project another version.
  repeat_on_commit,
  /// What it leaves does not come from the source, or the test command or a `Rebuild` renews it.
  keep,
};

struct Recipe;

/// Files that a step takes from another sandbox, the lender, which is built for that alone.
struct Loan {
  std::shared_ptr<const Recipe> lender;
  /// Absolute, with wildcards.
  Strings paths;
  /// In the workspace. The step finds files in its `files`, and what folders hold in its `contents`.
  std::string folder;
};

struct Step {
  /// Shell text, which the result shows. It runs as a set-up command does, unless there is a `script`.
  std::string command;
  /// Runs instead, under `sh -ec`.
  std::string script;
  Stage stage = Stage::source;
  /// In the `source` stage, it is `registries` at most.
  Access access = Access::registries;
  /// In the workspace, unless it is absolute. It must exist.
  std::string workdir;
  /// Empty for the sandbox's own.
  std::string user;
  /// Stand in for the recipe's.
  std::optional<Strings> variables;
  /// A failure leaves out the later steps of its toolchain. With none, it leaves out all.
  std::string toolchain;
  /// It builds the project's own code, which may be what the agent has come to mend. So a failure is none of
  /// the environment's.
  bool may_fail = false;
  /// Only in the `source` stage. Without it, a toolchain's step has `keep`, and any other `build_anew`.
  std::optional<OnEdit> on_edit;
  /// Set if its registry fetches any address on request: the manifests that it reads.
  Strings needs_relay;
  std::optional<Loan> loan;

  bool has(OnEdit rule) const {
    return stage == Stage::source &&
           on_edit.value_or(toolchain.empty() ? OnEdit::build_anew : OnEdit::keep) == rule;
  }
};

struct Recipe {
  EnvironmentSource source = EnvironmentSource::none;
  /// Empty for the first toolchain's, or with none for the server's default.
  std::string image;
  /// Who owns the workspace. It must exist in the image. Empty for the image's own.
  std::string user;
  /// For a lender: its last user, whose files it has most likely made.
  std::string files_owner;
  std::vector<Toolchain> toolchains;
  /// `NAME=value`, for the steps and for all later commands. They are set in order, `${NAME}` stands for a
  /// variable's value so far, and `$$` for a dollar sign.
  Strings variables;
  std::vector<Step> steps;
  /// These run whenever a sandbox starts, with its own network.
  std::vector<Step> start_steps;
  /// The project's files that the steps depend on. The cache's key covers them.
  std::set<std::string> inputs;
  /// What the workspace has before the source, by path.
  std::map<std::string, std::string> manifests;
  std::vector<Rebuild> rebuilds;
  std::optional<std::string> test_command;
  /// Whether the steps that the manifests call for are to be added to these.
  bool wants_manifests = false;
  /// Whole sentences.
  Strings warnings;
};

/// As they run.
std::vector<Step> in_order(const std::vector<Step>& steps);

/// Each once, and theirs too.
std::vector<const Recipe*> lenders_of(const Recipe& recipe);

/// For `Recipe::variables`: text that stands for itself.
std::string literal_value(std::string_view text);

/// Installs those of Debian's packages that are missing. The names are quoted.
Step install_system_packages(const Strings& packages);

}  // namespace sandbox::environment
