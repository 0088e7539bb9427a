#pragma once

#include "actors/spares.hpp"

// Forks that need no commit: spares of their parent's image, which are given the parent's own files.
namespace sandbox::actors {

struct FilledForks {
  std::vector<std::shared_ptr<TakenSpare>> spares;
  /// As `store::image_snapshot_of`.
  std::optional<std::string> image_snapshot;
  /// What each was given.
  std::int64_t size_bytes = 0;
  /// As for `store::complete_snapshot`.
  std::string untouched;
};

/// Needs the source's turn, and stores nothing. `model` is one of the forks. Gives nothing if they must come
/// from a commit instead, which they do after any failure.
Task<std::optional<FilledForks>> fill_forks(Actor& self, const Experiment& source, const Experiment& model,
                                            std::size_t count, const Caller& caller);

}  // namespace sandbox::actors
