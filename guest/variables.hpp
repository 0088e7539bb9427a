#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace sandbox::guest {

using Variables = std::map<std::string, std::string>;

/// Takes `NAME=value`.
void set_variable(Variables& variables, std::string_view variable);

/// Sets each in turn. In a value, `${NAME}` stands for that variable's value so far, and `$$` for a dollar
/// sign. Throws if a value grows beyond what a program can be given.
void set_expanded(Variables& variables, const std::vector<std::string>& assignments);

/// Empty if it is unset.
std::string value_of(const Variables& variables, const std::string& name);

/// For a variable that lists options: puts `option` before those that it has.
void prepend_option(Variables& variables, const std::string& name, const std::string& option);

}  // namespace sandbox::guest
