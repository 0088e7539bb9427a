#pragma once

#include "core/backend/terminal.hpp"
#include "net/channel/exchange.hpp"

// Programs that run in a sandbox, as `Guest` describes them.
namespace sandbox::net {

std::unique_ptr<RunningCommand> run_command(std::shared_ptr<Channel> channel, const Job& job,
                                            const CommandEvents& events);
void expect_command(std::shared_ptr<Channel> channel, const Job& job);
std::unique_ptr<RunningCommand> resume_command(std::shared_ptr<Channel> channel, const wire::Resume& place,
                                               const CommandEvents& events);
std::shared_ptr<Terminal> open_terminal(std::shared_ptr<Channel> channel, const TerminalWish& wish,
                                        const CommandEvents& events);

}  // namespace sandbox::net
