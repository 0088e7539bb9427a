#include "project/history/scratch.hpp"

#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/base/error.hpp"
#include "core/base/ids.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "guest/shared/descriptor.hpp"

namespace sandbox::project {
namespace {

Error scratch_failure(const std::string& path) {
  return {ErrorCode::storage_error,
          fmt::format("{} could not be written: {}. Check the state directory's disk.", path,
                      std::generic_category().message(errno)),
          {{"path", path}}};
}

void make_scratch_folder(std::string_view path) {
  // What is then written there fails too, and says why.
  std::error_code ignored;
  std::filesystem::create_directories(path, ignored);
}

}  // namespace

Stored Depot::put(std::string_view bytes) const {
  // Most are as last time, and storing one makes a file before it looks.
  Stored known{sha256_of(bytes), std::ssize(bytes)};
  return has_whole(known) ? known : contents.put(source_of(bytes));
}

Scratch::Scratch(const Depot& depot, const std::string& config)
    : depot_(depot), folder_(depot.scratch_prefix + new_id("git-")), git_(git_in(path("tree"))) {
  for (const auto* name : {"refs", "objects/pack", "tree", "made"}) make_scratch_folder(path(name));
  write("HEAD", "ref: refs/heads/none\n");
  write("config", config);
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Git Scratch::git_in(const std::string& work_tree) const {
  return Git::in_own(folder_, work_tree, depot_.settings.environment);
}

void Scratch::write(const std::string& name, std::string_view bytes) const {
  const auto target = path(name);
  make_scratch_folder(parent_of(target));
  const Descriptor file(::open(target.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600));
  if (!file || !write_all(file.get(), bytes)) throw scratch_failure(target);
}

void Scratch::link(const std::string& name, const Stored& content) const {
  const auto target = path(name);
  make_scratch_folder(parent_of(target));
  if (::symlink(depot_.path_of(content.digest).c_str(), target.c_str()) != 0 && errno != EEXIST)
    throw scratch_failure(target);
}

void Scratch::link_objects(const StoredFiles& files) const {
  for (const auto& [name, content] : files) {
    if (name.starts_with("objects/") && !name.ends_with(".promisor")) link(name, content);
  }
}

void Scratch::borrow_objects(const std::string& git_folder) const {
  write("objects/info/alternates", quote_for_git(git_folder + "/objects") + "\n");
}

Stored Scratch::store(const std::string& name) const {
  const Descriptor file(::open(path(name).c_str(), O_RDONLY | O_CLOEXEC));
  auto stored = depot_.contents.put([&](const ByteSink& sink) { return file && read_all(file.get(), sink); });
  if (stored.digest.empty()) throw scratch_failure(path(name));
  return stored;
}

StoredFiles Scratch::pack(std::string objects, const Strings& options) const {
  Strings command{"pack-objects", "--quiet", "--non-empty", "--delta-base-offset", path("made/pack")};
  append(command, options);
  StoredFiles files;
  for (const auto& id : git_.lines(command, std::move(objects))) {
    for (const auto* ending : {"pack", "idx"}) {
      const auto name = fmt::format("pack-{}.{}", id, ending);
      files["objects/pack/" + name] = store("made/" + name);
    }
  }
  return files;
}

}  // namespace sandbox::project
