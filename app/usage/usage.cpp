#include "app/usage/usage.hpp"

#include <CLI/CLI.hpp>

#include "core/base/text.hpp"

namespace sandbox::app {
namespace {

ArgumentUsage argument_usage(const CLI::Option& option) {
  ArgumentUsage usage{.help = option.get_description(),
                      .group = option.get_group(),
                      .is_required = option.get_required(),
                      .repeats = option.get_items_expected_max() > 1};
  for (const auto& name : option.get_snames()) usage.flags.push_back("-" + name);
  for (const auto& name : option.get_lnames()) usage.flags.push_back("--" + name);
  if (option.get_items_expected_max() == 0) return usage;
  usage.value = option.get_positional() ? option.get_name() : option.get_type_name();
  if (usage.value.find('|') == std::string::npos) return usage;
  for (const auto choice : split(usage.value, '|')) usage.choices.emplace_back(choice);
  return usage;
}

}  // namespace

Usage usage_of(const CLI::App& command) {
  Usage usage{command.get_name(), std::string(trim(command.get_description())), command.get_footer()};
  for (const auto* option : command.get_options()) {
    // Later releases of CLI11 list a parent's options too.
    if (command.get_option_no_throw(option->get_name()) != option) continue;
    (option->get_positional() ? usage.positionals : usage.options).push_back(argument_usage(*option));
  }
  for (const auto* inner : command.get_subcommands({})) usage.commands.push_back(usage_of(*inner));
  return usage;
}

}  // namespace sandbox::app
