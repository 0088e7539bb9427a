#pragma once

#include "app/subcommands.hpp"

namespace sandbox::app {
struct Configuration;
}

namespace sandbox::app::cli {

class Client;

/// For a failure, a conflict or a refusal.
inline constexpr int kFailure = 1;

/// Runs the subcommand, reports its `Error` if it throws one, and ends the process.
[[noreturn]] void run_and_exit(const Subcommand& subcommand, const Configuration& configuration);

// One for each subcommand. It returns the exit code.
int run(Client& client, const Ls& command);
int run(Client& client, const Show& command);
int run(Client& client, const Logs& command);
int run(Client& client, const Diff& command);
int run(Client& client, const Apply& command);
int run(Client& client, const Undo& command);
int run(Client& client, const Rm& command);
int run(Client& client, const Prune& command);

int run(Client& client, const Shell& shell);
int run(Client& client, const Forward& forward);
int run(Client& client, const Cp& command);
int run(Client& client, const Env& command);
int run(Client& client, const Run& run);
int run(Client& client, const Doctor& doctor);
int run(Client& client, const Setup& command);

}  // namespace sandbox::app::cli
