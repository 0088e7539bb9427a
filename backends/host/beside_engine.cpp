#include "backends/host/beside_engine.hpp"

#include <algorithm>

namespace sandbox::host {
namespace {

class BothBackends : public Backend {
 public:
  BothBackends(std::unique_ptr<Backend> own, std::unique_ptr<Backend> engine)
      : own_(std::move(own)), engine_(std::move(engine)) {}

  Backend& serving(std::string_view image) override { return image == kHostImage ? *own_ : *engine_; }

  Health health() override { return engine_->health(); }
  std::string address() override { return engine_->address(); }
  NewSandbox create(const SandboxSpec& spec) override { return serving(spec.ref.base_image).create(spec); }
  Connection connect(const SandboxRef& ref, IfStopped if_stopped) override {
    return serving(ref.base_image).connect(ref, if_stopped);
  }
  void stop(const SandboxRef& ref) override { serving(ref.base_image).stop(ref); }

  std::vector<EngineObject> list(const std::optional<std::string>& experiment_id) override {
    auto own = own_->list(experiment_id);
    // Its destroy must not wait for the engine.
    if (experiment_id && !own.empty()) return own;
    std::ranges::move(engine_->list(experiment_id), std::back_inserter(own));
    return own;
  }

  void remove(const EngineObject& object) override {
    (own_->list(object.id).empty() ? engine_ : own_)->remove(object);
  }

 private:
  std::unique_ptr<Backend> own_;
  std::unique_ptr<Backend> engine_;
};

}  // namespace

std::unique_ptr<Backend> beside_engine(std::unique_ptr<Backend> own, std::unique_ptr<Backend> engine) {
  return std::make_unique<BothBackends>(std::move(own), std::move(engine));
}

}  // namespace sandbox::host
