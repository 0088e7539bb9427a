#include "backends/kubernetes/copies.hpp"

#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>

#include "backends/kubernetes/hardening.hpp"
#include "backends/kubernetes/pod_exec.hpp"
#include "core/base/ids.hpp"
#include "core/base/text.hpp"
#include "core/model/run.hpp"
#include "core/os/files.hpp"

namespace sandbox::kubernetes {
namespace {

namespace fs = std::filesystem;

std::string folder_of(const Settings& settings) { return settings.state_dir + "/snapshots"; }
std::string file_of(const Settings& settings, const std::string& id) {
  return folder_of(settings) + "/" + id + (snapshot_of_part(id) == id ? ".tar" : ".files");
}

Error storage_error(const std::string& path) {
  return {ErrorCode::storage_error,
          fmt::format("{} cannot be used: {}. Free some space there, or mend its permissions.", path,
                      std::generic_category().message(errno)),
          {{"path", path}}};
}

Strings packing_of(const std::string& folder) { return {"tar", "-cf", "-", "-C", folder, "."}; }

/// Returns the size of the archive that `argv` prints.
std::int64_t pack(Cluster& cluster, const Place& place, const Strings& argv, const std::string& folder,
                  const Descriptor& file, Strings& warnings) {
  const auto& settings = cluster.settings();
  // The sandbox decides what its tar prints.
  const auto limit = disk_bytes(settings);
  PodCommand tar(cluster, place, argv,
                 "pack " + folder + (argv.front() == "tar" ? " with its image's tar" : ""));
  std::int64_t size = 0;
  while (const auto bytes = tar.read()) {
    size += std::ssize(*bytes);
    if (size > limit) {
      throw Error(
          ErrorCode::capacity_exceeded,
          fmt::format("A copy of {} would take over {} (SANDBOX_MCP_MAX_DISK_BYTES). Delete files first.",
                      folder, format_byte_size(limit)));
    }
    if (!write_all(file.get(), *bytes)) throw storage_error(settings.state_dir);
  }
  // GNU tar has 1 for a file that changed while it was read, and busybox has it for any failure.
  tar.finish(tar.complaint().find("changed as we read it") == std::string::npos ? 0 : 1);
  if (!tar.complaint().empty())
    warnings.push_back("While it was copied: " + printable(trim(tar.complaint())));
  return size;
}

void unpack(Cluster& cluster, const Place& place, const std::string& folder, const Descriptor& file) {
  const auto size = ::lseek(file.get(), 0, SEEK_END);
  ::lseek(file.get(), 0, SEEK_SET);
  // tar stops at the archive's end mark, and the padding after that must be taken too.
  PodCommand tar(cluster, place,
                 {"sh", "-c", R"(head -c "$0" | { tar -xpf - -C "$1" && head -c "$0" >/dev/null; })",
                  std::to_string(size), folder},
                 "unpack " + folder + " with its image's tar");
  if (!read_all(file.get(), [&](std::string_view bytes) { tar.write(bytes); }))
    throw storage_error(cluster.settings().state_dir);
  tar.finish();
}

SavedSnapshot save_archive(Cluster& cluster, const Place& place, const Strings& argv,
                           const std::string& folder, const std::string& snapshot_id) {
  const auto path = file_of(cluster.settings(), snapshot_id);
  std::error_code ignored;
  fs::create_directory(folder_of(cluster.settings()), ignored);
  // Its record says whether it is whole.
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  if (!file) throw storage_error(path);
  SavedSnapshot saved;
  saved.size_bytes = pack(cluster, place, argv, folder, file, saved.warnings);
  if (!os::flush(file.get())) throw storage_error(path);
  return saved;
}

}  // namespace

SavedSnapshot save_workspace(Cluster& cluster, const SandboxRef& ref, const std::string& snapshot_id) {
  const auto& folder = ref.workspace_path;
  auto saved =
      save_archive(cluster, {ref.sandbox.value().container_id}, packing_of(folder), folder, snapshot_id);
  saved.warnings.insert(
      saved.warnings.begin(),
      "On Kubernetes a copy has the workspace only: what was installed elsewhere in the sandbox must be "
      "installed again.");
  return saved;
}

SavedSnapshot save_service(Cluster& cluster, const Place& place, const std::string& snapshot_id) {
  return save_archive(cluster, place, {"/proc/1/exe", "pack"}, "a service's files", snapshot_id);
}

void restore_service(Cluster& cluster, const Place& place, const std::string& snapshot_id) {
  const auto file = open_snapshot(cluster.settings(), snapshot_id);
  PodCommand guest(cluster, place, {kGuestPath, "unpack"}, "unpack a service's files");
  if (!read_all(file.get(), [&](std::string_view bytes) { guest.write(bytes); }))
    throw storage_error(cluster.settings().state_dir);
  guest.finish();
}

bool is_snapshot_missing(const Settings& settings, const std::string& snapshot_id) {
  return ::access(file_of(settings, snapshot_id).c_str(), F_OK) != 0 && errno == ENOENT;
}

Descriptor open_snapshot(const Settings& settings, const std::string& id) {
  Descriptor file(::open(file_of(settings, id).c_str(), O_RDONLY | O_CLOEXEC));
  if (file) return file;
  if (errno != ENOENT) throw storage_error(file_of(settings, id));
  throw Error(ErrorCode::snapshot_not_found,
              fmt::format("The files of snapshot {} are not in {}: it was made on Docker, or they were "
                          "removed. Set up again, and make a new one.",
                          id, folder_of(settings)),
              {{"snapshot", id}});
}

void restore_workspace(Cluster& cluster, const SandboxRef& ref) {
  unpack(cluster, {ref.sandbox.value().container_id}, ref.workspace_path,
         open_snapshot(cluster.settings(), ref.snapshot_id.value()));
}

std::vector<EngineObject> list_snapshots(const Settings& settings) {
  std::vector<EngineObject> objects;
  std::error_code error;
  for (fs::directory_iterator entry(folder_of(settings), error), end; !error && entry != end;
       entry.increment(error)) {
    const auto id = entry->path().stem().string();
    if (id_number(snapshot_of_part(id), kSnapshotPrefix) && entry->path() == file_of(settings, id))
      objects.push_back({EngineObject::Kind::snapshot, id});
  }
  return objects;
}

void remove_snapshot(const Settings& settings, const std::string& snapshot_id) {
  const auto path = file_of(settings, snapshot_id);
  if (::unlink(path.c_str()) != 0 && errno != ENOENT) throw storage_error(path);
}

void take_over_files(Cluster& cluster, const std::string& old_pod, const SandboxRef& heir) {
  for (const auto& [from, to] : {std::pair<std::string, std::string>{"/workspace", heir.workspace_path},
                                 {kArtifactsPath, kArtifactsPath}}) {
    auto path = cluster.settings().state_dir + "/copy-XXXXXX";
    const Descriptor file(::mkostemp(path.data(), O_CLOEXEC));
    if (!file || ::unlink(path.c_str()) != 0) throw storage_error(path);
    Strings ignored;
    pack(cluster, {old_pod}, packing_of(from), from, file, ignored);
    unpack(cluster, {heir.sandbox.value().container_id}, to, file);
  }
}

}  // namespace sandbox::kubernetes
