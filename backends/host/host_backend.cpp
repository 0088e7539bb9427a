#include "backends/host/host_backend.hpp"

#include <filesystem>
#include <future>
#include <thread>

#include <fmt/format.h>
#include <sys/stat.h>

#include "backends/host/launcher.hpp"
#include "backends/host/trees.hpp"
#include "backends/host/view.hpp"
#include "backends/host/workspace_writer.hpp"
#include "core/base/digest.hpp"
#include "core/base/ids.hpp"
#include "core/base/paths.hpp"
#include "core/policy/runs.hpp"
#include "guest/shared/keeper.hpp"
#include "guest/shared/messages.hpp"
#include "net/channel/tree_upload.hpp"
#include "net/guest_client.hpp"
#include "net/transport/failures.hpp"

namespace sandbox::host {
namespace {

using namespace std::chrono_literals;

/// A sandbox whose guest has started, and has had no hello.
struct Waiting {
  Layout layout;
  Launcher::Started started;
};

class HostBackend : public Backend,
                    public PullsImages,
                    public StartsSpares,
                    public SavesSnapshots,
                    public MeasuresDisk {
 public:
  HostBackend(const Settings& settings, GuestPrograms guests, net::IoThread& io)
      : settings_(settings), launcher_(settings, std::move(guests), io) {}

  Health health() override {
    const auto bubblewrap = launcher_.bubblewrap();
    try_bubblewrap(bubblewrap);
    return {.backend = address(),
            .docker_host = address(),
            .server_version = "bubblewrap " + bubblewrap.version,
            .os = "linux",
            .arch = std::string(own_architecture())};
  }
  std::string address() override { return std::string(kHostImage); }

  void ensure_image(const std::string& /*image*/, const ProgressSink& /*progress*/) override {}

  /// An install or an upgrade of a toolchain dates its folders.
  std::string image_id(const std::string& /*image*/) override {
    const auto layout = choose_layout({.workspace_path = settings_.workspace_path}, {}, settings_);
    auto facts = encode_layout(layout);
    for (const auto& path : layout.shown) {
      if (struct stat status{}; !path.starts_with("/sys/") && ::stat(path.c_str(), &status) == 0)
        facts += std::to_string(status.st_mtime);
    }
    return sha256_of(facts);
  }

  NewSandbox create(const SandboxSpec& spec) override try {
    note_lent(spec);
    return greet(spec, launch(spec));
  } catch (const Error& error) {
    throw startup_failure(error, spec.ref);
  }

  std::shared_ptr<Spare> start_spare(const SandboxSpec& model) override {
    auto spec = model;
    if (const std::scoped_lock lock(mutex_); last_project_ == spec.ref.project_path)
      spec.lent_folders = last_lent_;
    return std::make_shared<SpareSandbox>(*this, launch(spec));
  }

  Connection connect(const SandboxRef& ref, IfStopped if_stopped) override {
    check_same_engine(ref.sandbox.value(), address());
    const SandboxFolder folder(settings_, ref.experiment_id);
    // A guest that is stopping still holds the lock, and so for a moment does a server that only looks.
    for (const auto deadline = std::chrono::steady_clock::now() + 30s;; std::this_thread::sleep_for(5ms)) {
      const auto layout = folder.read_layout();
      if (!layout) throw container_gone(*ref.sandbox, "The sandbox's folder was removed from outside.");
      if (auto lock = folder.try_lock()) {
        if (if_stopped == IfStopped::fail) throw net::backend_error("The sandbox has stopped.");
        const auto cause = folder.read(keeper::kCauseFile);
        const auto channel = launcher_.start(ref, folder, *layout, std::move(lock)).channel;
        return {net::greet_guest(channel, ref, {}).guest,
                cause.empty() ? "it was killed, as when the machine restarts" : cause};
      }
      try {
        const auto channel = launcher_.reach(folder);
        if (!channel) throw net::backend_error("The sandbox runs, but does not answer. Call again.");
        return {net::greet_guest(channel, ref, {}).guest};
      } catch (const Error&) {
        if (std::chrono::steady_clock::now() > deadline) throw;
      }
    }
  }

  SavedSnapshot save_snapshot(const SandboxRef& ref, const std::string& snapshot_id) override {
    auto saved = save_for_forks(ref, snapshot_id);
    const SandboxFolder copy(settings_, snapshot_id);
    const auto layout = copy.read_layout().value();
    const auto secrets = launcher_.secrets_of(layout, ref);
    for (std::size_t index = 0; index < layout.lent.size(); ++index) {
      const auto& [source, target, kind, only] = layout.lent[index];
      if (kind == LentFolder::Kind::dependencies && is_within(target, ref.workspace_path))
        saved.size_bytes +=
            copy.freeze(index, source, secrets.in_lent.at(index)->hidden, most_copied_bytes());
    }
    copy.flush();
    return saved;
  }

  SavedSnapshot save_for_forks(const SandboxRef& ref, const std::string& snapshot_id) override {
    const SandboxFolder source(settings_, ref.experiment_id);
    const SandboxFolder copy(settings_, snapshot_id);
    auto layout = source.read_layout();
    if (!layout) throw container_gone(ref.sandbox.value(), "The sandbox's folder was removed from outside.");
    std::set<std::string> left_out{"tmp", std::string(wire::kPrivateFolder).substr(1)};
    if (std::exchange(layout->is_read_only, false)) left_out.insert(ref.workspace_path.substr(1));
    copy.make();
    SavedSnapshot saved;
    if (const auto stopped = source.try_lock()) {
      saved.size_bytes = source.copy_to(copy, left_out, most_copied_bytes());
    } else {
      const auto channel = launcher_.reach(source);
      const auto pause = channel ? net::pause_guest(channel) : nullptr;
      saved.size_bytes = source.copy_to(copy, left_out, most_copied_bytes());
    }
    copy.write_layout(*layout);
    copy.flush();
    return saved;
  }

  bool has_lost(const Snapshot& snapshot) override {
    return !SandboxFolder(settings_, snapshot.id).read_layout();
  }

  std::optional<DiskUse> measure_disk(const SandboxRef& ref, bool /*with_volumes*/) override {
    const SandboxFolder folder(settings_, ref.experiment_id);
    if (!folder.exists() || folder.try_lock()) return std::nullopt;
    return DiskUse{folder.measure(), 0};
  }

  void stop(const SandboxRef& ref) override { SandboxFolder(settings_, ref.experiment_id).stop(); }

  std::vector<EngineObject> list(const std::optional<std::string>& experiment_id) override {
    std::vector<EngineObject> objects;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(SandboxFolder::all_in(settings_), error), end;
         !error && entry != end; entry.increment(error)) {
      const std::string id = entry->path().filename();
      if (id != experiment_id.value_or(id)) continue;
      if (id_number(id, kSnapshotPrefix)) objects.push_back({EngineObject::Kind::snapshot, id});
      if (id_number(id, kExperimentPrefix))
        objects.push_back(
            {.id = id, .experiment_id = id, .is_stopped = !SandboxFolder(settings_, id).enter()});
    }
    return objects;
  }

  void remove(const EngineObject& object) override { SandboxFolder(settings_, object.id).remove(); }

 private:
  class SpareSandbox : public Spare {
   public:
    SpareSandbox(HostBackend& backend, Waiting waiting) : backend_(backend), waiting_(std::move(waiting)) {}

    bool is_standing_by() const override { return waiting_.started.channel->is_connected(); }

    std::shared_ptr<FileTree> workspace(const std::string& path) override {
      return net::list_ungreeted(waiting_.started.channel, path);
    }

    void stock(const std::string& path, const std::string& name, const ByteSource& bytes) override {
      net::upload_stock(waiting_.started.channel, path, name, bytes);
    }

    std::optional<NewSandbox> claim(const SandboxSpec& spec) override try {
      backend_.note_lent(spec);
      // Each of the two looks at hundreds of files.
      auto secrets = std::async(std::launch::async,
                                [&] { return backend_.launcher_.secrets_of(waiting_.layout, spec.ref); });
      if (waiting_.layout != backend_.layout_for(spec) || waiting_.started.secrets != secrets.get())
        return std::nullopt;
      backend_.write_offered_files(spec).finish();
      return backend_.greet(spec, waiting_);
    } catch (const Error&) {
      return std::nullopt;
    }

   private:
    HostBackend& backend_;
    Waiting waiting_;
  };

  /// A sandbox may be somewhat past its limit, and has files that count once only while they are linked.
  std::int64_t most_copied_bytes() const {
    return settings_.max_disk_bytes > 0 ? 2 * settings_.max_disk_bytes : INT64_MAX;
  }

  /// For the spare that follows.
  void note_lent(const SandboxSpec& spec) {
    const std::scoped_lock lock(mutex_);
    last_project_ = spec.ref.project_path;
    last_lent_ = spec.lent_folders;
  }

  Layout layout_for(const SandboxSpec& spec) const {
    const auto& ref = spec.ref;
    if (!ref.snapshot_id) return choose_layout(ref, spec.lent_folders, settings_);
    auto layout = SandboxFolder(settings_, *ref.snapshot_id).read_layout();
    if (!layout) {
      throw Error(ErrorCode::snapshot_not_found,
                  fmt::format("The files of snapshot {} were removed. Set up again, and make a new one.",
                              *ref.snapshot_id),
                  {{"snapshot", *ref.snapshot_id}});
    }
    if (ref.project_path && *ref.project_path != ref.workspace_path)
      layout->links.emplace(*ref.project_path, ref.workspace_path);
    return *layout;
  }

  Waiting launch(const SandboxSpec& spec) {
    const auto& ref = spec.ref;
    const SandboxFolder folder(settings_, ref.experiment_id);
    auto layout = layout_for(spec);
    folder.make();
    if (ref.snapshot_id) SandboxFolder(settings_, *ref.snapshot_id).copy_to(folder, {}, INT64_MAX);
    if (ref.is_read_only) {
      // No path leads to a writable view of it afterwards.
      auto loading = with_sandbox(ref);
      loading.network_mode = NetworkMode::none;
      spec.fill_workspace(
          *net::greet_guest(launcher_.start(ref, folder, layout, folder.stop()).channel, loading, {}).guest);
      layout.is_read_only = true;
    }
    auto lock = folder.stop();
    folder.write_layout(layout);
    std::optional<WorkspaceWriter> workspace;
    auto started =
        launcher_.start(ref, folder, layout, std::move(lock), [&] { workspace = write_offered_files(spec); });
    workspace.value().finish();
    return {std::move(layout), std::move(started)};
  }

  WorkspaceWriter write_offered_files(const SandboxSpec& spec) const {
    WorkspaceWriter workspace(SandboxFolder(settings_, spec.ref.experiment_id) / "root",
                              spec.ref.workspace_path, spec.cancellation);
    if (spec.offer_files) spec.offer_files(workspace);
    return workspace;
  }

  SandboxRef with_sandbox(SandboxRef ref) {
    ref.sandbox = {.container_id = ref.experiment_id,
                   .engine = address(),
                   .network = name_of(ref.network_mode),
                   .policy_fingerprint = ref.identifier ? policy_fingerprint(settings_) : ""};
    return ref;
  }

  NewSandbox greet(const SandboxSpec& spec, const Waiting& waiting) {
    const auto ref = with_sandbox(spec.ref);
    return {.sandbox = *ref.sandbox,
            .limits = ref.limits,
            .warnings = waiting.started.warnings,
            .guest = net::greet_guest(waiting.started.channel, ref, net::first_environment(spec)).guest};
  }

  const Settings& settings_;
  Launcher launcher_;
  std::mutex mutex_;
  std::optional<std::string> last_project_;
  std::vector<LentFolder> last_lent_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Settings& settings, GuestPrograms guests, net::IoThread& io) {
  return std::make_unique<HostBackend>(settings, std::move(guests), io);
}

}  // namespace sandbox::host
