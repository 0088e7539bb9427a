#pragma once

#include <CLI/CLI.hpp>

#include "app/command_line.hpp"
#include "core/base/text.hpp"

namespace sandbox::app {

using Words = std::vector<std::string>;

template <NamedEnum E>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, std::optional<E>& target,
                        const std::string& help) {
  return command
      .add_option_function<std::string>(
          flag, [&target](const std::string& text) { target = parse_name<E>(text); }, help)
      ->check(CLI::IsMember(all_names<E>(), CLI::ignore_case).description(""))
      ->type_name(join(all_names<E>(), "|"));
}

/// The one that is typed ends up in `options`. `trailing` are the words after `--`, which it may take.
void add_subcommands(CLI::App& program, Options& options, Words& trailing);

}  // namespace sandbox::app
