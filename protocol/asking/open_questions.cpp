#include "protocol/asking/open_questions.hpp"

#include <algorithm>

#include "core/base/ids.hpp"

namespace sandbox::protocol {
namespace {

using Clock = std::chrono::steady_clock;

bool is_abandoned(const OpenQuestions::Call& call) {
  return call.client->has_left || call.cancellation.stop_requested();
}

}  // namespace

/// Holds the lock. The calls that it releases go on once it has let go, since they may ask again.
class OpenQuestions::Change {
 public:
  explicit Change(OpenQuestions& questions) : questions_(questions), lock_(questions.mutex_) {}
  Change(const Change&) = delete;
  Change& operator=(const Change&) = delete;

  // NOLINTNEXTLINE(bugprone-exception-escape): receivers only pass the answer on.
  ~Change() {
    questions_.has_changed_ = true;
    questions_.changed_.notify_all();
    lock_.unlock();
    for (const auto& [receiver, answer] : released_) receiver(answer);
  }

  void release(Waiter waiter, Answer answer) {
    released_.emplace_back(std::move(waiter.receiver), std::move(answer));
  }

  /// Leaves the question open.
  void release(Open& open) {
    if (open.waiter) release(*std::exchange(open.waiter, std::nullopt), open.answer);
  }

  /// Forgets the question, and has the client close its form.
  void withdraw(Place open, Verdict verdict) {
    if (!open->is_answered()) {
      const auto& send = open->waiter && !open->is_unheard() ? open->waiter->call.send : open->client->send;
      send(notification("notifications/cancelled",
                        {{"requestId", open->id}, {"reason", "The question is withdrawn."}}));
    }
    if (open->waiter) release(std::move(*open->waiter), {verdict});
    questions_.open_.erase(open);
  }

  template <class Test>
  void withdraw_if(Test test, Verdict verdict) {
    for (auto next = questions_.open_.begin(); next != questions_.open_.end();) {
      if (const auto open = next++; test(*open)) withdraw(open, verdict);
    }
  }

 private:
  OpenQuestions& questions_;
  std::unique_lock<std::mutex> lock_;
  std::vector<std::pair<Person::Receiver, Answer>> released_;
};

class OpenQuestions::MidCall : public Person {
 public:
  MidCall(OpenQuestions& questions, Call call)
      : questions_(questions), open_(questions.open_), call_(std::move(call)) {}

  std::optional<Answer> take_answer(const std::string& subject) override {
    const Change change(questions_);
    const auto open = find(subject);
    if (open == open_.end() || !open->is_answered()) return std::nullopt;
    auto answer = open->expires_at > Clock::now() ? std::optional(open->answer) : std::nullopt;
    open_.erase(open);
    return answer;
  }

  void ask(const Question& question, std::optional<Instant> until, Receiver receiver) override {
    Waiter waiter{call_, until.value_or(Instant::max()), std::move(receiver)};
    Change change(questions_);
    if (is_abandoned(call_) || !call_.is_heard()) return change.release(std::move(waiter), {});
    if (const auto open = find(question.subject); open != open_.end()) {
      if (open->is_answered()) {
        change.release(std::move(waiter), open->answer);
        open_.erase(open);
        return;
      }
      if (open->answer.digest == question.digest && !open->is_unheard()) {
        // The newer call wins, since a client may give up on a call without saying so.
        change.release(*open);
        open->waiter = std::move(waiter);
        return;
      }
      change.withdraw(open, Verdict::lapsed);
    }
    if (open_.size() == kMaxQuestions) change.withdraw(open_.begin(), Verdict::lapsed);
    const auto id = "question-" + new_uuid();
    Json request{{"jsonrpc", "2.0"}, {"id", id}};
    request.update(elicitation_request(question));
    call_.send(dump(request));
    open_.push_back({.id = id,
                     .client = call_.client,
                     .subject = question.subject,
                     .answer = {Verdict::pending, question.digest, question.round},
                     .expires_at = Clock::now() + questions_.lifetimes_.question,
                     .waiter = std::move(waiter)});
    auto& timer = questions_.timer_;
    if (!timer.joinable()) timer = std::jthread(std::bind_front(&OpenQuestions::keep_time, &questions_));
  }

  void withdraw(const std::string& subject) override {
    Change change(questions_);
    if (const auto open = find(subject); open != open_.end()) change.withdraw(open, Verdict::lapsed);
  }

 private:
  Place find(const std::string& subject) {
    return std::ranges::find_if(
        open_, [&](const Open& open) { return open.client == call_.client && open.subject == subject; });
  }

  OpenQuestions& questions_;
  std::list<Open>& open_;
  Call call_;
};

std::shared_ptr<Person> OpenQuestions::person_for(Call call) {
  return std::make_shared<MidCall>(*this, std::move(call));
}

void OpenQuestions::receive(const Client& client, const Json& response) {
  Change change(*this);
  const auto open = std::ranges::find_if(open_, [&](const Open& one) {
    return one.client.get() == &client && !one.is_answered() && member_or_empty(response, "id") == one.id;
  });
  if (open == open_.end()) return;
  const auto verdict =
      response.contains("error") ? Verdict::unreachable : verdict_of(member_or_empty(response, "result"));
  open->answer.verdict = verdict;
  // Once its call has ended, a client may close a form by itself. That is not the person's word.
  if (open->waiter || verdict == Verdict::dismissed || verdict == Verdict::unreachable) {
    change.release(*open);
    open_.erase(open);
  } else {
    open->expires_at = Clock::now() + lifetimes_.answer;
  }
}

void OpenQuestions::withdraw_abandoned() {
  Change(*this).withdraw_if(
      [](const Open& open) {
        return open.waiter ? is_abandoned(open.waiter->call) : open.client->has_left.load();
      },
      Verdict::unreachable);
}

void OpenQuestions::keep_time(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    {
      Change change(*this);
      const auto now = Clock::now();
      const auto is_due = [now](const Open& open) { return open.waiter && open.waiter->until <= now; };
      // If its call's connection broke, a question may never have arrived.
      change.withdraw_if(
          [&](const Open& open) { return open.expires_at <= now || (is_due(open) && open.is_unheard()); },
          Verdict::lapsed);
      for (auto& open : open_) {
        if (is_due(open)) change.release(open);
      }
    }
    std::unique_lock lock(mutex_);
    auto next = Clock::now() + std::chrono::hours(24);
    for (const auto& open : open_) {
      next = std::min({next, open.expires_at, open.waiter ? open.waiter->until : next});
    }
    has_changed_ = false;
    changed_.wait_until(lock, stop, next, [this] { return has_changed_; });
  }
}

}  // namespace sandbox::protocol
