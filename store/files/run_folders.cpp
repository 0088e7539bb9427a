#include "store/files/run_folders.hpp"

#include <algorithm>
#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "core/base/digest.hpp"
#include "core/base/paths.hpp"
#include "store/files/state_directory.hpp"

namespace sandbox::store {
namespace {

namespace fs = std::filesystem;

std::string draft_of(const std::string& folder) { return folder + ".partial"; }

std::int64_t limit_or_none(std::int64_t limit) {
  return limit > 0 ? limit : std::numeric_limits<std::int64_t>::max();
}

Error over_limit(const std::string& problem, const char* variable) {
  return {
      ErrorCode::policy_violation,
      fmt::format("No artifact was extracted: {}. Keep less in {}, or ask the user to raise SANDBOX_MCP_{}.",
                  problem, kArtifactsPath, variable)};
}

Error cannot_write(const std::string& path, const std::error_code& cause) {
  return {ErrorCode::storage_error, fmt::format("No artifact was extracted: cannot write {}: {}.",
                                                abbreviate(path, 300), cause.message())};
}

std::error_code last_error() { return {errno, std::generic_category()}; }

/// Too long, or once escaped, the same as another.
struct UnfitName {};

[[noreturn]] void fail_to_create(const std::string& path, const std::error_code& cause) {
  using enum std::errc;
  if (cause == filename_too_long || cause == file_exists || cause == not_a_directory) throw UnfitName();
  throw cannot_write(path, cause);
}

class Extraction {
 public:
  Extraction(FileTree& source, std::string draft, const Settings& settings)
      : source_(source), draft_(std::move(draft)), settings_(settings) {}
  Extraction(const Extraction&) = delete;
  Extraction& operator=(const Extraction&) = delete;
  ~Extraction() {
    std::error_code ignored;
    fs::remove_all(draft_, ignored);
  }

  /// Stamps mean something only within one sandbox.
  void build_on(const Run& previous, bool is_same_sandbox) {
    previous_folder_ = previous.artifacts_folder.value_or("");
    for (auto artifact : previous.artifacts) {
      if (!is_same_sandbox) artifact.stamp = 0;
      previous_.emplace(artifact.path, artifact);
    }
  }

  Extracted publish(const std::string& folder) {
    const auto files = find_files();
    if (const auto error = make_folder(draft_)) throw cannot_write(draft_, error);
    room_ = limit_or_none(settings_.runs.max_artifact_total_bytes);
    Extracted extracted;
    std::int64_t unfit = 0;
    for (const auto& file : files) {
      try {
        if (auto artifact = take(file)) extracted.artifacts.push_back(std::move(*artifact));
      } catch (const UnfitName&) {
        extracted.complaint =
            fmt::format("The host cannot hold the name of {}, such as '{}'. Shorter names in UTF-8 would do.",
                        counted(++unfit, "file"), abbreviate(file.path, 200));
      }
    }
    if (::rename(draft_.c_str(), folder.c_str()) != 0) throw cannot_write(folder, last_error());
    return extracted;
  }

 private:
  /// Checks the limits by what is listed, so that nothing is copied in vain.
  std::vector<FileInfo> find_files() {
    std::vector<FileInfo> files;
    room_ = limit_or_none(settings_.runs.max_artifact_total_bytes);
    auto others_left = settings_.max_project_files;
    for (std::vector<std::string> folders{""}; !folders.empty();) {
      source_.list(std::exchange(folders, {}), [&](FileInfo file) {
        if (file.path.size() >= PATH_MAX) {
          throw cannot_write(file.path, std::make_error_code(std::errc::filename_too_long));
        }
        if (file.kind == FileKind::folder) folders.push_back(file.path);
        if (file.kind != FileKind::file) {
          if (--others_left < 0)
            throw over_limit("there are too many folders and links", "MAX_PROJECT_FILES");
          return;
        }
        charge(file.path, file.size);
        files.push_back(std::move(file));
        if (const auto most = settings_.runs.max_artifact_files; std::ssize(files) > limit_or_none(most)) {
          throw over_limit("there are more than " + counted(most, "file"), "ARTIFACTS_MAX_EXTRACT_FILES");
        }
      });
    }
    std::ranges::sort(files, {}, &FileInfo::path);
    return files;
  }

  void charge(const std::string& path, std::int64_t size) {
    const auto& limits = settings_.runs;
    if (size > limit_or_none(limits.max_artifact_file_bytes)) {
      throw over_limit(fmt::format("'{}' is larger than {}", abbreviate(path, 200),
                                   format_byte_size(limits.max_artifact_file_bytes)),
                       "ARTIFACTS_MAX_EXTRACT_FILE_BYTES");
    }
    if (size > room_) {
      throw over_limit("together they are larger than " + format_byte_size(limits.max_artifact_total_bytes),
                       "ARTIFACTS_MAX_EXTRACT_BYTES");
    }
    room_ -= size;
  }

  /// Nothing if it is no longer a regular file.
  std::optional<RunArtifact> take(const FileInfo& file) {
    RunArtifact artifact{.path = host_name_of(file.path), .stamp = file.stamp};
    const auto target = join_path(draft_, artifact.path);
    if (const auto error = make_folder(std::string(parent_of(target)))) fail_to_create(target, error);
    const auto earlier = previous_.find(artifact.path);
    const auto* known = earlier == previous_.end() ? nullptr : &earlier->second;
    if (known != nullptr && file.stamp != 0 && known->stamp == file.stamp && link(*known, target)) {
      artifact = *known;
    } else if (!copy(file.path, target, artifact)) {
      ::unlink(target.c_str());
      return std::nullopt;
    } else if (known != nullptr && known->sha256 == artifact.sha256 && link(*known, draft_link())) {
      // Written anew with the same bytes, as a rebuild does.
      if (::rename(draft_link().c_str(), target.c_str()) != 0) ::unlink(draft_link().c_str());
    }
    charge(file.path, artifact.size);
    return artifact;
  }

  bool link(const RunArtifact& known, const std::string& target) const {
    const auto path = join_path(previous_folder_, known.path);
    struct stat status{};
    return ::lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size == known.size &&
           ::link(path.c_str(), target.c_str()) == 0;
  }

  bool copy(const std::string& path, const std::string& target, RunArtifact& artifact) {
    // Read-only, since later runs may share it.
    const Descriptor file(::open(target.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444));
    if (!file) fail_to_create(target, last_error());
    Digest hash(Digest::sha256);
    const auto most = std::min(room_, limit_or_none(settings_.runs.max_artifact_file_bytes));
    const auto unread = source_.read(path, Links::refuse, most, [&](std::string_view bytes) {
      if (!write_all(file.get(), bytes)) throw cannot_write(target, last_error());
      hash.add(bytes);
      artifact.size += std::ssize(bytes);
    });
    // It has grown since it was listed.
    if (unread && unread->reason == Unread::too_large) charge(path, unread->size);
    artifact.sha256 = std::move(hash).hex();
    return !unread;
  }

  /// Beside the draft, where no artifact's name can be in the way.
  std::string draft_link() const { return draft_ + ".link"; }

  static std::error_code make_folder(const std::string& path) {
    std::error_code error;
    fs::create_directories(path, error);
    // The identifier's folder may have gone with its last run just now.
    if (error == std::errc::no_such_file_or_directory) fs::create_directories(path, error);
    return error;
  }

  FileTree& source_;
  std::string draft_;
  const Settings& settings_;
  std::string previous_folder_;
  std::map<std::string, RunArtifact> previous_;
  std::int64_t room_ = 0;
};

}  // namespace

std::string run_folder(const RunSettings& settings, const std::string& identifier,
                       const std::string& run_id) {
  return fmt::format("{}/{}/{}", settings.artifacts_dir, identifier, run_id);
}

Extracted extract_artifacts(FileTree& source, const Run& run, const std::optional<Run>& previous,
                            const Settings& settings) {
  const auto folder = run_folder(settings.runs, run.identifier, run.id);
  Extraction extraction(source, draft_of(folder), settings);
  if (previous) extraction.build_on(*previous, previous->experiment_id == run.experiment_id);
  return extraction.publish(folder);
}

void remove_run_folder(const Run& run, const RunSettings& settings) {
  const auto folder = run.artifacts_folder.value_or(run_folder(settings, run.identifier, run.id));
  std::error_code ignored;
  for (const auto& path : {folder, draft_of(folder), draft_of(folder) + ".link"})
    fs::remove_all(path, ignored);
  // Succeeds only if it is empty.
  ::rmdir(std::string(parent_of(folder)).c_str());
}

}  // namespace sandbox::store
