#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/backend/guest.hpp"
#include "core/backend/sandbox_ref.hpp"
#include "core/base/progress.hpp"
#include "core/model/settings.hpp"
#include "core/model/snapshot.hpp"

namespace sandbox {

struct Health {
  std::string backend;
  std::optional<std::string> docker_host;
  std::string server_version;
  std::string api_version;
  std::string os;
  std::string arch;
};

/// What a back end is asked to make.
struct SandboxSpec {
  SandboxRef ref;
  Environment environment;
  /// The sandbox gets the place to keep them, and no name or value until `Guest::pass_environment`.
  bool withholds_environment = false;
  /// A container whose files the sandbox starts with. It is removed once the sandbox runs, and no sooner.
  std::optional<std::string> takes_over;
  bool runs_entrypoint = false;
  /// For a service: what it has in place of its image's entrypoint and command.
  std::optional<SideService> service;
  /// For a sandbox with no daemon.
  std::vector<LentFolder> lent_folders;
  /// These two are for an engine that may keep a sandbox waiting.
  ProgressSink progress;
  std::stop_token cancellation;
  /// For a read-only workspace: called once before the sandbox starts, with a guest that can still write
  /// there. The workspace is empty then, also in a copy of a snapshot.
  std::function<void(Guest&)> fill_workspace;
  /// For a back end that can write a workspace itself, while the sandbox starts. It then calls this for each
  /// sandbox that it makes or claims. Files that nobody asked for go through the guest afterwards.
  std::function<void(TreeSink&)> offer_files;
};

struct NewSandbox {
  Sandbox sandbox;
  /// What is in force, which an engine may have lowered.
  Limits limits;
  /// Names each limit that was lowered or cannot be enforced.
  std::vector<std::string> warnings;
  Entrypoint entrypoint;
  std::shared_ptr<Guest> guest;
  bool was_spare = false;
};

/// A container that was started ahead of its experiment, and has run nothing. Dropped unclaimed, it stops.
class Spare {
 public:
  virtual ~Spare() = default;
  virtual bool is_standing_by() const = 0;
  /// Whether it stands on another image than that sandbox, whose image has the same name.
  virtual bool has_other_image(const Sandbox& /*sandbox*/) const { return false; }
  /// Only for listing.
  virtual std::shared_ptr<FileTree> workspace(const std::string& path) = 0;
  /// Sends bytes ahead, for `TreeSink::add_stocked`. They take room in the folder at `path`, but have no name
  /// there, and are gone before any program runs. Blocks.
  virtual void stock(const std::string& path, const std::string& name, const ByteSource& bytes) = 0;
  /// Blocks. Nothing if it has stopped, or if the image's name now means another image.
  virtual std::optional<NewSandbox> claim(const SandboxSpec& spec) = 0;
};

enum class IfStopped { start, fail };

struct Connection {
  std::shared_ptr<Guest> guest;
  /// Why the sandbox had stopped, if it had to be started again.
  std::optional<std::string> restarted_after;
};

/// What a container's labels say of the sandbox in it, for a server that has no record of it.
struct LabelledSandbox {
  std::string identifier;
  std::string image;
  Sandbox sandbox;
  Timestamp created_at;
  /// As it was at creation, since labels cannot change.
  Timestamp expires_at;
};

/// Something that the server made in the engine. A snapshot goes by its own id, and has no experiment.
struct EngineObject {
  enum class Kind { container, network, snapshot, volume };
  Kind kind = Kind::container;
  std::string id;
  /// Empty if mcp-sandboxd made it, and then it has no guest.
  std::string experiment_id;
  bool is_stopped = false;
  /// Only for the sandboxes of the sandboxd profile, and mcp-sandboxd's own.
  std::optional<LabelledSandbox> labelled;
  /// An image that holds the files it took over, and is removed with it.
  std::string own_image;
  /// As in `SandboxRef`.
  std::string role;
};

/// The role of a container that only carries files for its experiment, for a moment.
inline constexpr const char* kCourierRole = "courier";

struct SavedSnapshot {
  /// What it adds to the image that its sandbox started from.
  std::int64_t size_bytes = 0;
  /// Names what it leaves out.
  std::vector<std::string> warnings;
};

/// What a sandbox has written, by the engine's count.
struct DiskUse {
  std::int64_t own_bytes = 0;
  /// Nothing unless they were asked for, and the engine could tell.
  std::optional<std::int64_t> volume_bytes;
};

inline Error container_gone(const Sandbox& sandbox,
                            const std::string& cause = "The sandbox's container was removed from outside.") {
  return {ErrorCode::sandbox_backend_error,
          cause + " Call destroy_experiment, and create a new one.",
          {{"sandbox_id", sandbox.container_id}, {"reason", "container gone"}},
          Cause::container_gone};
}

/// For a service whose container is gone for a known reason. `fate` follows the service's name in a sentence.
inline Error service_gone(const Sandbox& container, const std::string& fate) {
  auto error = container_gone(container, "The service " + fate + ".");
  error.details.emplace_back("fate", fate);
  return error;
}

inline std::string fate_of_service(const Error& gone) {
  for (const auto& [name, value] : gone.details) {
    if (name == "fate") return std::get<std::string>(value);
  }
  return "was removed from outside";
}

/// In `Sandbox::engine`, between a cluster's URL and the namespace.
inline constexpr const char* kNamespaceMark = " (namespace ";

/// Servers that share a state directory may use different engines, and one must not write off another's work.
inline void check_same_engine(const Sandbox& sandbox, const std::string& engine) {
  if (engine == sandbox.engine) return;
  const bool is_pod = sandbox.engine.find(kNamespaceMark) != std::string::npos;
  throw Error(
      ErrorCode::docker_unavailable,
      "This sandbox is on the engine at " + sandbox.engine + ", and this server uses " + engine + ". Set " +
          (is_pod ? "SANDBOX_MCP_BACKEND=kubernetes, with the context and the namespace of the former."
                  : "SANDBOX_MCP_DOCKER_HOST to the former, with SANDBOX_MCP_BACKEND=docker."),
      {{"docker_host", sandbox.engine}, {"reason", "another engine"}});
}

/// Whether the engine has said that the sandbox no longer exists, as opposed to failing to reach it.
inline bool is_container_gone(const Error& error) { return error.cause == Cause::container_gone; }

/// What an error of the engine's becomes when it ends a creation.
inline Error startup_failure(Error error, const SandboxRef& ref) {
  if (error.code != ErrorCode::sandbox_backend_error) return error;
  error.details.emplace_back("image", ref.base_image);
  return {ErrorCode::sandbox_startup_failed, std::move(error.message), std::move(error.details)};
}

/// Makes and removes sandboxes. Calls block, may come from several threads at once, and throw `Error`.
/// A backend refuses what it cannot enforce as UNSUPPORTED, or names it in a warning.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual Health health() = 0;
  /// Tells this engine from others.
  virtual std::string address() { return health().docker_host.value_or(""); }
  /// After a failure, objects may be left to remove.
  virtual NewSandbox create(const SandboxSpec& spec) = 0;
  virtual Connection connect(const SandboxRef& ref, IfStopped if_stopped) = 0;
  /// Kills all its processes, and keeps its files.
  virtual void stop(const SandboxRef& ref) = 0;
  /// Those of one experiment, or all of this instance. Containers come first, as they must be removed first.
  virtual std::vector<EngineObject> list(const std::optional<std::string>& experiment_id) = 0;
  /// Returns once the object is gone, whoever removed it.
  virtual void remove(const EngineObject& object) = 0;

  /// The one that has the sandboxes of this image, where several stand side by side.
  virtual Backend& serving(std::string_view /*image*/) { return *this; }

  /// Null unless that one also derives from `Part`, which is one of the classes below.
  template <class Part>
  Part* part(std::string_view image) {
    return dynamic_cast<Part*>(&serving(image));
  }
};

/// For an engine that must have an image before it can make a sandbox.
class PullsImages {
 public:
  virtual ~PullsImages() = default;
  virtual void ensure_image(const std::string& image, const ProgressSink& progress) = 0;
  /// What the name stands for now. Empty if the engine lacks it.
  virtual std::string image_id(const std::string& /*image*/) { return ""; }
};

class StartsSpares {
 public:
  virtual ~StartsSpares() = default;
  /// After a failure, objects may be left to remove.
  virtual std::shared_ptr<Spare> start_spare(const SandboxSpec& spec) = 0;
};

class SavesSnapshots {
 public:
  virtual ~SavesSnapshots() = default;
  /// Its processes may be paused meanwhile. After a failure, an object may be left to remove.
  virtual SavedSnapshot save_snapshot(const SandboxRef& ref, const std::string& snapshot_id) = 0;
  /// The same for a sandbox that runs nothing and needs nothing in its `/tmp`. Its copies may start sooner.
  virtual SavedSnapshot save_template(const SandboxRef& ref, const std::string& snapshot_id) {
    return save_snapshot(ref, snapshot_id);
  }
  /// The same for one that only forks start from. It may go on sharing what its sandbox shares.
  virtual SavedSnapshot save_for_forks(const SandboxRef& ref, const std::string& snapshot_id) {
    return save_snapshot(ref, snapshot_id);
  }
  /// Whether a snapshot that was saved here is no longer here. Of another engine's, nothing is known.
  virtual bool has_lost(const Snapshot& snapshot) = 0;
};

/// For an engine where a fork can be a spare of its parent's image, which is given the parent's own files.
class SharesImages {
 public:
  virtual ~SharesImages() = default;
  /// `ref` has the parent's container, and names the image of a new spare. Throws if that is another image
  /// than the container's, or if the container has files elsewhere.
  virtual OwnFilesWish describe_own_files(const SandboxRef& ref) = 0;
  /// For spares of this back end. Gives the bytes that each took. After a failure, they are of no use.
  virtual std::int64_t pass_own_files(const OwnFiles& files,
                                      const std::vector<std::shared_ptr<Spare>>& spares) = 0;
};

/// For an engine that is slower to kill a container than its guest is to exit.
class AwaitsStops {
 public:
  virtual ~AwaitsStops() = default;
  /// Gives up after a second.
  virtual void await_stop(const std::string& container_id) = 0;
};

/// For an engine that does not enforce the disk limit itself.
class MeasuresDisk {
 public:
  virtual ~MeasuresDisk() = default;
  /// Nothing if the sandbox is not running. Volumes take far longer to measure.
  virtual std::optional<DiskUse> measure_disk(const SandboxRef& ref, bool with_volumes) = 0;
};

class KeepsWork {
 public:
  virtual ~KeepsWork() = default;
  /// Calls `read` with what the guest copied out of its container, if it did. The container may be gone.
  virtual void read_kept_work(const SandboxRef& ref, const std::function<void(const KeptWork&)>& read) = 0;
};

class FindsByLabel {
 public:
  virtual ~FindsByLabel() = default;
  /// The containers with `labelled` set, whoever made them: those of one identifier, or all.
  virtual std::vector<EngineObject> list_labelled(const std::optional<std::string>& identifier) = 0;
};

}  // namespace sandbox
