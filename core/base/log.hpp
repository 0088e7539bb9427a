#pragma once

#include <string>
#include <string_view>

#include "core/base/error.hpp"

// Structured logs on standard error. Every line passes through `render`, the one place that redacts.
namespace sandbox::log {

enum class Level { debug, info, warning, error, critical };
constexpr auto names_of(Level /*tag*/) { return std::array{"debug", "info", "warning", "error", "critical"}; }

enum class Format { json, console };
constexpr auto names_of(Format /*tag*/) { return std::array{"json", "console"}; }

/// Nothing is logged before this. Lines are written by a thread of their own, and the oldest are dropped
/// if nobody reads them, so that a full pipe never stalls the server.
void start(Level threshold, Format format);

/// Gives waiting lines a moment to be written.
void drain();

std::string render(Format format, Level level, std::string_view event, const Details& fields);

void write(Level level, std::string_view event, const Details& fields);
inline void info(std::string_view event, const Details& fields = {}) { write(Level::info, event, fields); }
inline void warning(std::string_view event, const Details& fields = {}) {
  write(Level::warning, event, fields);
}
inline void error(std::string_view event, const Details& fields = {}) { write(Level::error, event, fields); }

}  // namespace sandbox::log
