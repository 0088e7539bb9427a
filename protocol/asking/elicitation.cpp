#include "protocol/asking/elicitation.hpp"

#include <algorithm>

#include "core/base/ids.hpp"

namespace sandbox::protocol {
namespace {

using Clock = std::chrono::steady_clock;

constexpr const char* kBox = "approve";
constexpr const char* kInputKey = "approval";

}  // namespace

bool shows_forms(const Json& client_capabilities) {
  const auto modes = client_capabilities.find("elicitation");
  if (modes == client_capabilities.end() || !modes->is_object()) return false;
  // Before there were modes, every elicitation was a form.
  return modes->contains("form") || !modes->contains("url");
}

Json elicitation_request(const Question& question) {
  const Json box{{"type", "boolean"}, {"title", question.label}, {"default", false}};
  const Json form{{"type", "object"}, {"properties", {{kBox, box}}}, {"required", Json::array({kBox})}};
  return {{"method", "elicitation/create"},
          {"params", {{"message", question.message}, {"requestedSchema", form}}}};
}

Verdict verdict_of(const Json& elicitation_result) {
  const auto& action = member_or_empty(elicitation_result, "action");
  if (action == "decline") return Verdict::declined;
  if (action == "cancel") return Verdict::dismissed;
  if (action != "accept") return Verdict::unreachable;
  const auto& box = member_or_empty(member_or_empty(elicitation_result, "content"), kBox);
  return box.is_boolean() && box.get<bool>() ? Verdict::yes : Verdict::unticked;
}

class RequestStates::RoundTrip : public Person {
 public:
  RoundTrip(RequestStates& states, const Call& call)
      : states_(states), respond_(call.respond), take_warnings_(call.take_warnings) {
    if (!call.params.contains("requestState")) return;
    asked_ = states.spend(call.params.at("requestState"));
    if (asked_) std::ranges::for_each(asked_->warnings, call.warn);
    const auto& responses = member_or_empty(call.params, "inputResponses");
    if (responses.contains(kInputKey)) verdict_ = verdict_of(responses.at(kInputKey));
  }

  std::optional<Answer> take_answer(const std::string& subject) override {
    const auto verdict = std::exchange(verdict_, std::nullopt);
    if (!verdict) return std::nullopt;
    // A no needs no proof, and counts however late it comes.
    if (*verdict != Verdict::yes) return Answer{*verdict};
    return asked_ && asked_->subject == subject ? asked_->answer : Answer{Verdict::lapsed};
  }

  void ask(const Question& question, std::optional<Instant> /*until*/, Receiver /*receiver*/) override {
    respond_({{"resultType", "input_required"},
              {"inputRequests", {{kInputKey, elicitation_request(question)}}},
              {"requestState", states_.issue(question, take_warnings_())}});
  }

  /// The client has it, and a server of this era cannot call it back.
  void withdraw(const std::string& /*subject*/) override {}

 private:
  RequestStates& states_;
  std::function<void(Json)> respond_;
  std::function<std::vector<std::string>()> take_warnings_;
  std::optional<Asked> asked_;
  std::optional<Verdict> verdict_;
};

std::shared_ptr<Person> RequestStates::person_for(const Call& call) {
  return std::make_shared<RoundTrip>(*this, call);
}

std::string RequestStates::issue(const Question& question, std::vector<std::string> warnings) {
  const std::scoped_lock lock(mutex_);
  if (asked_.size() == kMaxQuestions) asked_.pop_front();
  asked_.push_back({.state = new_uuid(),
                    .subject = question.subject,
                    .answer = {Verdict::yes, question.digest, question.round},
                    .warnings = std::move(warnings),
                    .expires_at = Clock::now() + lifetime_});
  return asked_.back().state;
}

std::optional<RequestStates::Asked> RequestStates::spend(const Json& state) {
  if (!state.is_string()) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  asked_.remove_if([now = Clock::now()](const Asked& one) { return one.expires_at <= now; });
  const auto found = std::ranges::find(asked_, state.get_ref<const std::string&>(), &Asked::state);
  if (found == asked_.end()) return std::nullopt;
  auto asked = std::move(*found);
  asked_.erase(found);
  return asked;
}

}  // namespace sandbox::protocol
