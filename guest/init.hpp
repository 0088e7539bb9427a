#pragma once

namespace sandbox::guest {

/// Runs as process 1 until the engine asks it to stop or it has been idle too long, and returns the exit
/// code. It never forks or starts a thread to answer a request, so it keeps answering when commands have used
/// up every process.
int run_init();

}  // namespace sandbox::guest
