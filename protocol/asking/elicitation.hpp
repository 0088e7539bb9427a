#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "protocol/asking/person.hpp"
#include "protocol/json.hpp"

// MCP's way to ask a person: the form that both eras share, and the modern era's round trip.
namespace sandbox::protocol {

/// Of all clients together, in each era. The oldest gives way.
inline constexpr std::size_t kMaxQuestions = 256;
inline constexpr std::chrono::minutes kQuestionLifetime(10);

bool shows_forms(const Json& client_capabilities);

/// The method and the params.
Json elicitation_request(const Question& question);

/// Only `accept` with the box ticked is a yes, since some clients accept forms unseen, or fill in defaults.
Verdict verdict_of(const Json& elicitation_result);

/// The questions that went out as `input_required`. A `requestState` is a random key to one of them, so it
/// holds nothing to forge, and is spent when it is shown.
class RequestStates {
 public:
  /// What a question needs of the `tools/call` that asks it, or that brings its answer.
  struct Call {
    const Json& params;
    /// Ends the call with this result.
    std::function<void(Json)> respond;
    /// That result has no place for warnings, so they wait for the call that brings the answer.
    std::function<std::vector<std::string>()> take_warnings;
    std::function<void(const std::string&)> warn;
  };

  explicit RequestStates(std::chrono::milliseconds lifetime = kQuestionLifetime) : lifetime_(lifetime) {}

  std::shared_ptr<Person> person_for(const Call& call);

 private:
  class RoundTrip;

  struct Asked {
    std::string state;
    std::string subject;
    Answer answer;
    std::vector<std::string> warnings;
    Person::Instant expires_at;
  };

  std::string issue(const Question& question, std::vector<std::string> warnings);
  std::optional<Asked> spend(const Json& state);

  std::chrono::milliseconds lifetime_;
  std::mutex mutex_;
  /// Oldest first.
  std::list<Asked> asked_;
};

}  // namespace sandbox::protocol
