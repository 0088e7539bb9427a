#include "guest/variables.hpp"

#include <stdexcept>

namespace sandbox::guest {
namespace {

/// Linux starts no program with a longer one.
constexpr std::size_t kMostVariableBytes = std::size_t{128} * 1024 - 1;

}  // namespace

void set_variable(Variables& variables, std::string_view variable) {
  const auto equals = variable.find('=');
  if (equals != std::string_view::npos)
    variables[std::string(variable.substr(0, equals))] = variable.substr(equals + 1);
}

void set_expanded(Variables& variables, const std::vector<std::string>& assignments) {
  for (std::string_view rest : assignments) {
    const auto name = rest.substr(0, rest.find('='));
    rest.remove_prefix(name.size());
    std::string expanded(name);
    while (!rest.empty()) {
      const auto end = rest.starts_with("${") ? rest.find('}') : std::string_view::npos;
      if (end != std::string_view::npos) {
        expanded += value_of(variables, std::string(rest.substr(2, end - 2)));
        rest.remove_prefix(end + 1);
      } else {
        expanded += rest.front();
        rest.remove_prefix(rest.starts_with("$$") ? 2 : 1);
      }
      if (expanded.size() > kMostVariableBytes) {
        throw std::length_error("the project's variable " + std::string(name) +
                                " is over 128 KB; shorten it");
      }
    }
    set_variable(variables, expanded);
  }
}

std::string value_of(const Variables& variables, const std::string& name) {
  const auto found = variables.find(name);
  return found == variables.end() ? "" : found->second;
}

void prepend_option(Variables& variables, const std::string& name, const std::string& option) {
  auto& options = variables[name];
  options = options.empty() ? option : option + " " + options;
}

}  // namespace sandbox::guest
