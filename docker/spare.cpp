#include "docker/spare.hpp"

#include "core/base/log.hpp"
#include "docker/images.hpp"
#include "docker/labels.hpp"
#include "net/channel/tree_upload.hpp"
#include "net/guest_client.hpp"

namespace sandbox::docker {
namespace {

class SpareContainer : public Spare {
 public:
  SpareContainer(Engine& engine, NewSandbox made, std::shared_ptr<net::Channel> channel)
      : engine_(engine), made_(std::move(made)), channel_(std::move(channel)) {}

  bool is_standing_by() const override { return channel_->is_connected(); }

  std::shared_ptr<FileTree> workspace(const std::string& path) override {
    return net::list_ungreeted(channel_, path);
  }

  void stock(const std::string& path, const std::string& name, const ByteSource& bytes) override {
    net::upload_stock(channel_, path, name, bytes);
  }

  std::optional<NewSandbox> claim(const SandboxSpec& spec) override try {
    const auto& snapshot = spec.ref.snapshot_id;
    const auto image = inspect_image(engine_, snapshot ? snapshot_image(*snapshot) : spec.ref.base_image);
    if (!image || text_at(*image, "/Id") != made_.sandbox.image_id) return std::nullopt;
    // It may be paused, or its connection dead, and then a new one comes sooner.
    if (!net::answers_within(channel_, std::chrono::seconds(2))) return std::nullopt;
    auto ref = spec.ref;
    ref.sandbox = made_.sandbox;
    const auto greeting = net::greet_guest(channel_, ref, net::first_environment(spec));
    if (!greeting.was_first) return std::nullopt;
    auto made = made_;
    made.guest = greeting.guest;
    made.limits.timeout_seconds = ref.limits.timeout_seconds;
    return made;
  } catch (const Error& error) {
    log::warning("spare_not_claimed", {{"experiment_id", spec.ref.experiment_id}, {"reason", error.message}});
    return std::nullopt;
  }

 private:
  Engine& engine_;
  NewSandbox made_;
  std::shared_ptr<net::Channel> channel_;
};

}  // namespace

std::shared_ptr<Spare> make_spare(Engine& engine, NewSandbox made, std::shared_ptr<net::Channel> channel) {
  return std::make_shared<SpareContainer>(engine, std::move(made), std::move(channel));
}

}  // namespace sandbox::docker
