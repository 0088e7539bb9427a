#pragma once

#include "core/model/settings.hpp"

namespace sandbox {

/// UNSUPPORTED. `what` begins a sentence, such as `A service`.
Error needs_engine(const std::string& what, const Settings& settings);

/// Throws unless this server can give the experiment what it asks for, with a daemon or without.
void check_place(const Experiment& experiment, const Settings& settings);

}  // namespace sandbox
