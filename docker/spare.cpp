#include "docker/spare.hpp"

#include "core/base/log.hpp"
#include "docker/snapshots.hpp"
#include "net/channel/own_files.hpp"
#include "net/channel/tree_upload.hpp"
#include "net/guest_client.hpp"

namespace sandbox::docker {
namespace {

class SpareContainer : public Spare {
 public:
  SpareContainer(Engine& engine, NewSandbox made, std::shared_ptr<net::Channel> channel)
      : engine_(engine), made_(std::move(made)), channel_(std::move(channel)) {}

  bool is_standing_by() const override { return channel_->is_connected(); }

  bool has_other_image(const Sandbox& sandbox) const override {
    return sandbox.image_id != made_.sandbox.image_id;
  }

  std::shared_ptr<FileTree> workspace(const std::string& path) override {
    return net::list_ungreeted(channel_, path);
  }

  void stock(const std::string& path, const std::string& name, const ByteSource& bytes) override {
    net::upload_stock(channel_, path, name, bytes);
  }

  std::optional<NewSandbox> claim(const SandboxSpec& spec) override try {
    if (!is_fork_ && (image_id_for(engine_, spec.ref) != made_.sandbox.image_id || !answers()))
      return std::nullopt;
    auto ref = spec.ref;
    ref.sandbox = made_.sandbox;
    const auto greeting = net::greet_guest(channel_, ref, net::first_environment(spec));
    if (!greeting.was_first) throw net::backend_error("Another server has greeted the new sandbox.");
    auto made = made_;
    made.guest = greeting.guest;
    made.limits.timeout_seconds = ref.limits.timeout_seconds;
    return made;
  } catch (const Error& error) {
    // No new container would have its files.
    if (is_fork_) throw startup_failure(error, spec.ref);
    log::warning("spare_not_claimed", {{"experiment_id", spec.ref.experiment_id}, {"reason", error.message}});
    return std::nullopt;
  }

  std::shared_ptr<net::Channel> become_fork() {
    if (!answers()) throw net::backend_error("A spare container does not answer.");
    is_fork_ = true;
    return channel_;
  }

 private:
  /// It may be paused, or its connection dead, and then a new one comes sooner.
  bool answers() const { return net::answers_within(channel_, std::chrono::seconds(2)); }

  Engine& engine_;
  NewSandbox made_;
  std::shared_ptr<net::Channel> channel_;
  bool is_fork_ = false;
};

}  // namespace

std::shared_ptr<Spare> make_spare(Engine& engine, NewSandbox made, std::shared_ptr<net::Channel> channel) {
  return std::make_shared<SpareContainer>(engine, std::move(made), std::move(channel));
}

std::int64_t fill_spares(const OwnFiles& files, const std::vector<std::shared_ptr<Spare>>& spares) {
  std::vector<std::shared_ptr<net::Channel>> channels;
  channels.reserve(spares.size());
  for (const auto& spare : spares) channels.push_back(dynamic_cast<SpareContainer&>(*spare).become_fork());
  return net::upload_own_files(files, channels);
}

}  // namespace sandbox::docker
