#pragma once

#include <array>
#include <string>

#include <git2.h>

namespace sandbox::project {

/// Call before any other libgit2 function. The first call is slow, so it is left until one is needed.
inline void start_libgit2() {
  [[maybe_unused]] static const bool started = [] {
    git_libgit2_init();
    // That check guards against hooks and filters, which are never run here.
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    // None of these changes how ignore rules are read. What they make unreadable, git itself is asked for.
    std::array extensions{"objectformat", "partialclone",      "preciousobjects",
                          "refstorage",   "relativeworktrees", "worktreeconfig"};
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions.data(), extensions.size());
    return true;
  }();
}

inline std::string last_git_error() {
  const auto* error = git_error_last();
  return error != nullptr ? error->message : "unknown error";
}

/// Owns what a libgit2 function returns through `out()`.
template <class T, void (*Free)(T*)>
class GitHandle {
 public:
  GitHandle() = default;
  GitHandle(const GitHandle&) = delete;
  GitHandle& operator=(const GitHandle&) = delete;
  ~GitHandle() { Free(pointer_); }

  T** out() { return &pointer_; }
  T* get() const { return pointer_; }

 private:
  T* pointer_ = nullptr;
};

class GitBuffer {
 public:
  GitBuffer() = default;
  GitBuffer(const GitBuffer&) = delete;
  GitBuffer& operator=(const GitBuffer&) = delete;
  ~GitBuffer() { git_buf_dispose(&buffer_); }

  git_buf* out() { return &buffer_; }
  std::string_view text() const { return {buffer_.ptr, buffer_.size}; }

 private:
  git_buf buffer_{};
};

}  // namespace sandbox::project
