#include <algorithm>

#include "actors/tasks/queries.hpp"

namespace sandbox::actors {
namespace {

constexpr std::chrono::seconds kPatience{1};

class TreeWalk : public std::enable_shared_from_this<TreeWalk> {
 public:
  TreeWalk(Actor& self, ReplyTo<DescribeActors> reply) : self_(self), reply_(std::move(reply)) {}

  void visit(const Child& actor) {
    ++unanswered_;
    const auto walk = shared_from_this();
    // Whichever comes first, the actor's answer or the timer's, is the one that counts.
    const auto timer = std::make_shared<Actor::Timer>();
    const auto answer = self_.resume_with<Description>([walk, timer](Result<Description> description) {
      walk->self_.cancel(*timer);
      walk->take(std::move(description));
    });
    *timer = self_.after(kPatience, [answer, identity = actor.identity] {
      answer(Description{.view = {.identity = identity, .state = "unresponsive"}});
    });
    send(actor.address, Describe{}, Reply<Description>(Reply<Description>::Receiver(answer)));
  }

 private:
  /// An actor that ended before it could answer is left out.
  void take(Result<Description> description) {
    if (description) {
      const auto parent = std::ranges::find_if(
          views_, [&](const auto& view) { return view.identity.id == description->view.identity.parent; });
      if (parent != views_.end()) parent->children.push_back(description->view.identity.id);
      views_.push_back(std::move(description->view));
      for (const auto& child : description->children) {
        if (child.identity.id != self_.id()) visit(child);
      }
    }
    if (--unanswered_ == 0) reply_(std::move(views_));
  }

  Actor& self_;
  ReplyTo<DescribeActors> reply_;
  std::vector<ActorView> views_;
  int unanswered_ = 0;
};

}  // namespace

void perform(Actor& self, const DescribeActors& /*request*/, const ReplyTo<DescribeActors>& reply) {
  std::make_shared<TreeWalk>(self, reply)
      ->visit({{.id = "registry", .kind = "registry"}, self.runtime().registry()});
}

}  // namespace sandbox::actors
