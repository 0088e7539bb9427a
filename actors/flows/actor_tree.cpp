#include <algorithm>

#include "actors/flows/queries.hpp"

namespace sandbox::actors {
namespace {

constexpr std::chrono::seconds kPatience{1};

/// Whichever comes first, the actor's answer or the timer's, is the one that counts.
struct Question {
  Pending<Description> answer;
  Timer patience;
};

Question ask_to_describe(Actor& self, const Child& actor) {
  auto [answer, reply] = self.expect<Description>();
  send(actor.address, Describe{}, Reply<Description>(Reply<Description>::Receiver(reply)));
  return {std::move(answer), self.after(kPatience, [reply, identity = actor.identity] {
            reply(Description{.view = {.identity = identity, .state = "unresponsive"}});
          })};
}

}  // namespace

Task<std::vector<ActorView>> perform(Actor& self, const DescribeActors& /*request*/,
                                     const Caller& /*caller*/) {
  std::vector<ActorView> views;
  std::deque<Question> questions;
  questions.push_back(
      ask_to_describe(self, {{.id = "registry", .kind = "registry"}, self.runtime().registry()}));
  for (; !questions.empty(); questions.pop_front()) {
    auto description = co_await result_of(std::move(questions.front().answer));
    // It ended before it could answer.
    if (!description) continue;
    const auto& identity = description->view.identity;
    const auto parent = std::ranges::find(views, identity.parent,
                                          [](const auto& view) { return std::optional(view.identity.id); });
    if (parent != views.end()) parent->children.push_back(identity.id);
    views.push_back(std::move(description->view));
    for (const auto& child : description->children) {
      if (child.identity.id != self.id()) questions.push_back(ask_to_describe(self, child));
    }
  }
  co_return views;
}

}  // namespace sandbox::actors
