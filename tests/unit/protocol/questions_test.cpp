// What takes minutes, or hundreds of questions, to show through the program.
#include <future>

#include "protocol/asking/open_questions.hpp"
#include "tests/support/catch.hpp"

namespace sandbox::protocol {
namespace {

using namespace std::chrono_literals;

Json yes() { return {{"action", "accept"}, {"content", {{"approve", true}}}}; }

std::string ask(RequestStates& states) {
  std::string state;
  const auto params = Json::object();
  const auto respond = [&](const Json& result) { state = result.at("requestState").get<std::string>(); };
  states.person_for({params, respond, [] { return std::vector<std::string>(); }})
      ->ask({"subject"}, {}, nullptr);
  return state;
}

Verdict answer(RequestStates& states, const std::string& state) {
  const Json params{{"requestState", state}, {"inputResponses", {{"approval", yes()}}}};
  return states.person_for({params})->take_answer("subject").value().verdict;
}

struct LegacyClient {
  explicit LegacyClient(OpenQuestions::Lifetimes lifetimes = {}) : questions(lifetimes) {}

  std::future<Verdict> ask(const std::string& subject, std::optional<Person::Instant> until = {}) {
    const auto promise = std::make_shared<std::promise<Verdict>>();
    person->ask({subject}, until, [promise](const Answer& answer) { promise->set_value(answer.verdict); });
    return promise->get_future();
  }
  void say_yes() { questions.receive(*client, {{"id", sent.front().at("id")}, {"result", yes()}}); }
  bool saw_withdrawal() const {
    return std::ranges::any_of(sent, [&](const Json& message) {
      return member_or_empty(message.at("params"), "requestId") == sent.front().at("id");
    });
  }

  std::vector<Json> sent;
  Send send = [this](const std::string& message) { sent.push_back(Json::parse(message)); };
  std::shared_ptr<OpenQuestions::Client> client = std::make_shared<OpenQuestions::Client>(send);
  OpenQuestions questions;
  std::shared_ptr<Person> person = questions.person_for({client, send, [] { return true; }});
};

}  // namespace

TEST_CASE("a request state expires") {
  RequestStates states(0ms);
  CHECK(answer(states, ask(states)) == Verdict::lapsed);
}

TEST_CASE("the oldest request state gives way") {
  RequestStates states;
  const auto oldest = ask(states);
  const auto next = ask(states);
  for (std::size_t count = 2; count <= kMaxQuestions; ++count) ask(states);
  CHECK(answer(states, oldest) == Verdict::lapsed);
  CHECK(answer(states, next) == Verdict::yes);
}

TEST_CASE("an open question expires, even in a call with no deadline") {
  LegacyClient client({.question = 0ms});
  CHECK(client.ask("subject").get() == Verdict::lapsed);
  CHECK(client.saw_withdrawal());
  client.say_yes();
  CHECK_FALSE(client.person->take_answer("subject"));
}

TEST_CASE("a yes that no call waited for can be taken once, until it expires") {
  const bool has_expired = GENERATE(false, true);
  LegacyClient client({.answer = has_expired ? 0min : 2min});
  REQUIRE(client.ask("subject", Person::Instant()).get() == Verdict::pending);
  client.say_yes();
  CHECK_FALSE(client.person->take_answer("another"));
  CHECK(client.person->take_answer("subject").has_value() != has_expired);
  CHECK_FALSE(client.person->take_answer("subject"));
}

TEST_CASE("the oldest open question gives way") {
  LegacyClient client;
  auto oldest = client.ask("oldest");
  for (std::size_t count = 1; count < kMaxQuestions; ++count) client.ask(std::to_string(count));
  CHECK_FALSE(client.saw_withdrawal());
  client.ask("one too many");
  CHECK(client.saw_withdrawal());
  CHECK(oldest.get() == Verdict::lapsed);
}

}  // namespace sandbox::protocol
