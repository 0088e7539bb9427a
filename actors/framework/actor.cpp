#include "actors/framework/actor.hpp"

#include <caf/actor_clock.hpp>
#include <caf/detail/pretty_type_name.hpp>
#include <fmt/format.h>

#include "actors/framework/spawn.hpp"
#include "core/base/ids.hpp"
#include "core/base/log.hpp"

namespace sandbox::actors {
namespace {

class FlowActor : public Actor {
 public:
  using Address = AnyAddress;

  explicit FlowActor(std::function<void(Actor&)> body) : body_(std::move(body)) {}

 private:
  void start() override {
    body_(*this);
    after_message();
  }
  std::string state() const override { return "working"; }
  void after_message() override {
    if (!is_waiting()) quit();
  }

  std::function<void(Actor&)> body_;
};

std::string what(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const std::exception& bug) {
    return bug.what();
  } catch (...) {
    return "an exception of unknown type";
  }
}

void forget_answered(std::vector<std::weak_ptr<const std::atomic<bool>>>& requests) {
  std::erase_if(requests, [](const auto& request) {
    const auto answered = request.lock();
    return !answered || *answered;
  });
}

}  // namespace

Actor::~Actor() {
  for (const auto& [number, child] : children_) Runtime::kill(child.address);
}

void Actor::attach(caf::scheduled_actor& self, Runtime& runtime, ActorIdentity identity) {
  self_ = &self;
  control_ = self.ctrl();
  runtime_ = &runtime;
  identity_ = std::move(identity);
  self.set_exception_handler([who = identity_](std::exception_ptr& exception) -> caf::error {
    log::error("actor_crashed", {{"actor", who.id}, {"reason", what(exception)}});
    if (!who.parent) {
      // Only the client can restart the root, and it will not while the process lingers.
      log::drain();
      std::_Exit(1);
    }
    return caf::sec::runtime_error;
  });
  self.set_down_handler([this](const caf::down_msg& down) {
    const auto child = children_.extract(down.source.id());
    if (child) child_ended(child.mapped().identity, static_cast<bool>(down.reason));
    after_message();
  });
}

void Actor::adopt(Child child) {
  self_->monitor(child.address);
  const auto number = child.address.id();
  children_.emplace(number, std::move(child));
}

void Actor::quit() { self_->quit(); }

void Actor::start_child(const std::string& kind, std::function<void(Actor&)> body) {
  spawn_child<FlowActor>(*this, {.id = new_id(kind + "_"), .kind = kind}, std::move(body));
}

void Actor::launch(Task<> flow) {
  launch(std::move(flow), Reply<Done>([actor = id()](const Result<Done>& ended) {
           if (!ended)
             log::write(log::Level::debug, "flow_failed",
                        {{"actor", actor}, {"reason", ended.error().message}});
         }));
}

void Actor::own(Root flow) {
  flow.frame.promise().owner = this;
  flows_.insert(flow.frame);
  flow.frame.resume();
  rethrow_bug();
}

void Actor::rethrow_bug() {
  if (bug_) std::rethrow_exception(std::exchange(bug_, nullptr));
}

void Actor::end_flows() {
  while (!flows_.empty()) Root::Frame(*flows_.begin()).destroy();
}

Wakeup Actor::hold(std::function<void()> action) {
  wakeups_.emplace(++last_wakeup_, std::move(action));
  return {wakeups_, last_wakeup_};
}

Timer Actor::at(Instant due, std::function<void()> action) {
  auto timer = hold(std::move(action));
  send_at(due, {timer.number()});
  return timer;
}

Pending<Done> Actor::sleep_until(Instant due) {
  auto pending = make_pending<Done>();
  pending.slot_->result.emplace();
  send_at(due, {pending.wakeup_.number()});
  return pending;
}

void Actor::send_at(Instant due, Wake wake) {
  self_->clock().schedule_message(
      due, caf::strong_actor_ptr(control_),
      caf::make_mailbox_element(nullptr, caf::make_message_id(), {}, Mail<Wake>{wake}));
}

void Actor::wake(Wake wake) {
  // CAF cannot cancel a timer, so a cancelled one finds nothing here.
  if (const auto wakeup = wakeups_.extract(wake.number)) wakeup.mapped()();
  rethrow_bug();
}

void Actor::note(const std::type_info& message, std::weak_ptr<const std::atomic<bool>> answered) {
  constexpr std::size_t kRecentMessages = 20;
  if (recent_.size() == kRecentMessages) recent_.pop_front();
  recent_.emplace_back(&message, current_time());
  forget_answered(requests_);
  requests_.push_back(std::move(answered));
}

Description Actor::describe() {
  forget_answered(requests_);
  Description description{
      .view = {.identity = identity_, .state = state(), .pending_requests = std::ssize(requests_)}};
  for (const auto& [number, child] : children_) description.children.push_back(child);
  for (const auto& [type, time] : recent_) {
    const auto name = caf::detail::pretty_type_name(*type);
    description.view.recent_messages.push_back({name.substr(name.find_last_of(".:") + 1), time});
  }
  return description;
}

}  // namespace sandbox::actors
