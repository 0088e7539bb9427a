#pragma once

#include <span>

// The roles of the guest's program outside a sandbox that has no daemon.
namespace sandbox::guest {

/// As guest/shared/keeper.hpp describes. It returns at once, and leaves a process behind that does the work.
void run_keeper(std::span<char* const> words);

/// For a bubblewrap that cannot mount overlays itself. The words are each overlay's two lower folders, its
/// upper one, its work folder and its place, and then `--` and the program to become.
[[noreturn]] void mount_overlays(std::span<char* const> words);

}  // namespace sandbox::guest
