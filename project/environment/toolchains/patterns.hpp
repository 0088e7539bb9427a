#pragma once

#include "project/environment/documents.hpp"

// Regular expressions over bytes, for the manifests that are programs and have no parser.
namespace sandbox::environment {

/// The whole text does.
bool matches(const std::string& text, const std::string& pattern);
/// A part of the text matches.
bool mentions(const std::string& text, const std::string& pattern);

// These give the pattern's first group: of each match, and of the first or else nothing.
Strings captures(const std::string& text, const std::string& pattern);
std::string capture(const std::string& text, const std::string& pattern);

/// Without any match.
std::string without(std::string text, const std::string& pattern);

/// A pattern for the start of every path under `folder`.
std::string pattern_under(const std::string& folder);

}  // namespace sandbox::environment
