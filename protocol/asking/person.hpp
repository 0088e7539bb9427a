#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

namespace sandbox::protocol {

/// One that takes a yes or a no.
struct Question {
  /// The same for calls with the same arguments. An answer serves no other.
  std::string subject;
  /// Of what a yes would allow.
  std::string digest;
  /// How many were asked before it, and then overtaken by changes.
  int round = 0;
  std::string message;
  /// Of the one box, which a yes must tick.
  std::string label;
};

enum class Verdict {
  yes,
  declined,
  dismissed,
  /// Accepted with the box empty.
  unticked,
  /// The call can wait no longer, and the question stays open for the next one.
  pending,
  /// The question has expired, is spent, or was never asked.
  lapsed,
  unreachable,
};

struct Answer {
  Verdict verdict = Verdict::unreachable;
  /// The question's.
  std::string digest;
  int round = 0;
};

/// Whoever sits at the client, as one call can reach them. Safe from any thread, and never blocks.
class Person {
 public:
  using Instant = std::chrono::steady_clock::time_point;
  using Receiver = std::function<void(const Answer&)>;

  virtual ~Person() = default;

  /// The answer to an earlier call's question. It can be taken once.
  virtual std::optional<Answer> take_answer(const std::string& subject) = 0;

  /// Calls `receiver` once by `until`, unless the question itself is what ends the call.
  virtual void ask(const Question& question, std::optional<Instant> until, Receiver receiver) = 0;

  /// For an earlier call's question that no longer needs an answer.
  virtual void withdraw(const std::string& subject) = 0;
};

}  // namespace sandbox::protocol
