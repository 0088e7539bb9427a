#pragma once

#include <atomic>
#include <condition_variable>
#include <thread>

#include "protocol/asking/elicitation.hpp"
#include "protocol/mcp/envelope.hpp"

namespace sandbox::protocol {

/// The legacy era's questions, which go out as `elicitation/create` in the middle of a call. A person may
/// read for longer than a call can wait, so a question outlives its call, and the session's next call on the
/// same subject takes it up. An answer that comes in between does nothing until then.
class OpenQuestions {
 public:
  /// One for each session.
  struct Client {
    /// For messages that belong to no call.
    Send send;
    std::atomic<bool> has_left = false;
  };

  struct Call {
    std::shared_ptr<Client> client;
    Send send;
    /// Whether what is sent on this call still gets through.
    std::function<bool()> is_heard;
    std::stop_token cancellation;
  };

  struct Lifetimes {
    std::chrono::milliseconds question = kQuestionLifetime;
    /// Of an answer that no call was waiting for. Short, so that nobody has forgotten giving it.
    std::chrono::milliseconds answer = std::chrono::minutes(2);
  };

  OpenQuestions() = default;
  explicit OpenQuestions(Lifetimes lifetimes) : lifetimes_(lifetimes) {}

  std::shared_ptr<Person> person_for(Call call);

  /// Takes a JSON-RPC response. One that answers no open question of this client is ignored.
  void receive(const Client& client, const Json& response);

  /// Withdraws the questions of calls that were cancelled, and of clients that have left.
  void withdraw_abandoned();

 private:
  class MidCall;
  class Change;

  struct Waiter {
    Call call;
    Person::Instant until;
    Person::Receiver receiver;
  };

  struct Open {
    std::string id;
    std::shared_ptr<Client> client;
    std::string subject;
    /// `pending` until it has come.
    Answer answer;
    Person::Instant expires_at;
    std::optional<Waiter> waiter;

    bool is_answered() const { return answer.verdict != Verdict::pending; }
    bool is_unheard() const { return waiter && !waiter->call.is_heard(); }
  };
  using Place = std::list<Open>::iterator;

  void keep_time(const std::stop_token& stop);

  Lifetimes lifetimes_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool has_changed_ = false;
  /// Oldest first.
  std::list<Open> open_;
  /// Started by the first question.
  std::jthread timer_;
};

}  // namespace sandbox::protocol
