#pragma once

#include "core/model/contents.hpp"
#include "core/model/settings.hpp"
#include "project/git/git.hpp"

namespace sandbox::project {

/// What work on a history needs of the state directory.
struct Depot {
  Contents& contents;
  /// The file that holds the content with this digest.
  std::function<std::string(const std::string&)> path_of;
  std::function<bool(const Stored&)> has_whole;
  /// Any name that starts so is free, and is cleared away if the server dies.
  std::string scratch_prefix;
  const Settings& settings;

  Stored put(std::string_view bytes) const;
  /// Empty if there is no such file.
  std::string get(const StoredFiles& files, const std::string& name) const {
    return files.contains(name) ? contents.get(files.at(name).digest) : "";
  }
};

/// A repository of the server's own, which goes with this object. Git handles objects here, where no setting
/// of the project's or the sandbox's counts.
class Scratch {
 public:
  /// `config` is one that `repository_config` has written.
  Scratch(const Depot& depot, const std::string& config);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  /// Its work tree is `tree/`, which starts empty.
  const Git& git() const { return git_; }
  Git git_in(const std::string& work_tree) const;
  std::string path(const std::string& name) const { return folder_ + "/" + name; }

  void write(const std::string& name, std::string_view bytes) const;
  void link(const std::string& name, const Stored& content) const;
  /// Those of them that are under `objects/`.
  void link_objects(const StoredFiles& files) const;
  /// Lets it read the objects of the repository in this folder.
  void borrow_objects(const std::string& git_folder) const;
  Stored store(const std::string& name) const;

  /// `objects` is as `rev-list --objects` prints them. Gives the pack and its index, by their paths in a
  /// repository.
  StoredFiles pack(std::string objects, const Strings& options = {}) const;
  std::string empty_tree() const { return git_.line({"mktree"}); }

 private:
  const Depot& depot_;
  std::string folder_;
  Git git_;
};

}  // namespace sandbox::project
