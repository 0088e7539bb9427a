#pragma once

#include <functional>
#include <string>

// A *value* is text as in `Recipe::variables`, with `${NAME}` and `$$`. An image's own variables are not
// known until it runs, so even a path may be one.
namespace sandbox::environment {

inline constexpr const char* kVariableName = "[A-Za-z_][A-Za-z0-9_]*";

bool is_variable_name(const std::string& name);
bool has_variables(const std::string& value);
/// As if no variable were set.
std::string text_of_value(const std::string& value);
/// One word of a shell, which fills in the variables.
std::string shell_word(const std::string& value);

/// Makes a value of a file's own text. `translate` gets each match of `pattern`, which must be one group.
std::string to_value(const std::string& text, const std::string& pattern,
                     const std::function<std::string(const std::string&)>& translate);

/// A name from a file, as a message may show it.
std::string shown_name(const std::string& name);

}  // namespace sandbox::environment
