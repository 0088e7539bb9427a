#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/model/experiment.hpp"

// What a person typed. An `id` is still as typed, so it may be a prefix.
namespace sandbox::app::cli {

struct Ls {
  bool all = false;
  bool snapshots = false;
  bool environments = false;
  bool quiet = false;
  bool json = false;
};

struct Show {
  std::string id;
  bool json = false;
};

struct Logs {
  std::string id;
  bool follow = false;
  bool json = false;
};

struct Diff {
  std::string id;
  std::vector<std::string> paths;
  bool stat = false;
  bool commits = false;
  bool json = false;
};

/// How a subcommand that asks first is to go about it.
struct Consent {
  bool yes = false;
  bool dry_run = false;
  bool json = false;
};

struct MergeConsent : Consent {
  /// Show the lines too.
  bool patch = false;
};

struct Apply : MergeConsent {
  std::string id;
  std::optional<std::string> branch;
  std::vector<std::string> paths;
};

struct Undo : MergeConsent {
  std::string id;
};

struct Rm {
  std::vector<std::string> ids;
  bool force = false;
  bool json = false;
};

struct Prune : Consent {
  std::optional<std::chrono::milliseconds> older_than;
};

struct Shell {
  std::string id;
  std::optional<std::string> user;
  /// Empty for an interactive shell.
  std::vector<std::string> command;
};

struct Forward {
  std::string id;
  std::uint16_t port = 0;
  /// 0 for any free one.
  std::uint16_t local_port = 0;
  bool lets_anyone_in = false;
};

struct Cp {
  /// One of the two is `ID:PATH`.
  std::string source;
  std::string target;
  bool replaces = false;
};

struct Env {
  std::optional<std::string> image;
  std::string choice = kAutoEnvironment;
  bool json = false;
  std::string folder = ".";
};

struct Run {
  std::optional<std::string> image;
  std::optional<std::string> project_environment;
  std::optional<NetworkMode> network;
  std::vector<std::string> allowed_hosts;
  std::optional<std::string> memory;
  std::optional<std::int64_t> timeout_seconds;
  /// Each is `NAME=value`, or the name of one of the host's.
  std::vector<std::string> environment;
  bool keep = false;
  bool json = false;
  std::string folder = ".";
  std::vector<std::string> command;
};

struct Doctor {
  std::optional<std::string> image;
  bool json = false;
};

struct Setup : Consent {
  std::string client;
  std::string name = "sandbox";
  /// As this program was started.
  std::string program;
};

using Subcommand =
    std::variant<Ls, Show, Logs, Diff, Apply, Undo, Rm, Prune, Shell, Forward, Cp, Env, Run, Doctor, Setup>;

}  // namespace sandbox::app::cli
