#pragma once

#include "backends/host/layout.hpp"
#include "guest/shared/descriptor.hpp"

namespace sandbox::host {

/// All that a sandbox or a snapshot is, in `STATE_DIR/sandboxes/ID`:
///
///     layout        what it has of the machine. Without it, the folder is being made or removed
///     root/         its own files
///     lent/N/       for a lent folder: `upper/` with the sandbox's changes, or else a whole `copy/`.
///                   Since a snapshot, `frozen/` stands in for the machine's folder
///     lock, door    held while it runs, and the socket of its guest
class SandboxFolder {
 public:
  SandboxFolder(const Settings& settings, const std::string& id) : path_(all_in(settings) + "/" + id) {}

  static std::string all_in(const Settings& settings) { return settings.state_dir + "/sandboxes"; }

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }
  std::string lent(std::size_t index, const std::string& part) const;

  bool exists() const;
  void make() const;
  std::optional<Layout> read_layout() const;
  void write_layout(const Layout& layout) const;
  /// One of the small files beside it. Empty if there is none.
  std::string read(const std::string& name) const;

  /// Invalid while the sandbox runs, or another holds it.
  Descriptor try_lock() const;
  /// Kills its processes, and gives the lock.
  Descriptor stop() const;

  /// For one who holds the lock.
  Descriptor open_door() const;
  /// Invalid if no guest listens.
  Descriptor enter() const;

  /// `left_out` has paths in its root, with no slash in front. Gives the size of the copy.
  std::int64_t copy_to(const SandboxFolder& other, const std::set<std::string>& left_out,
                       std::int64_t most_bytes) const;
  /// Takes a copy of the machine's side of a lent folder, unless it has one. Gives its size.
  std::int64_t freeze(std::size_t index, const std::string& source, const std::set<std::string>& left_out,
                      std::int64_t most_bytes) const;
  void flush() const;
  std::int64_t measure() const;
  void remove() const;

 private:
  /// Of each lent folder.
  Strings trees_named(const Strings& parts) const;

  std::string path_;
};

}  // namespace sandbox::host
