#include "protocol/mcp/subscriptions.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "protocol/mcp/incoming.hpp"

namespace sandbox::protocol {
namespace {

constexpr auto kPollInterval = std::chrono::milliseconds(250);
/// Of all clients together, since each costs a read in every round.
constexpr std::size_t kMaxWatchedUris = 4096;
constexpr std::size_t kMaxUriBytes = 500;

}  // namespace

struct Subscriptions::Watch {
  struct Item {
    std::string uri;
    actors::Subject subject;
    std::string version;
  };

  void compare(const Versions& versions) {
    for (auto& item : items) {
      const auto found = versions.find(item.subject);
      if (found == versions.end() || found->second == item.version) continue;
      item.version = found->second;
      if (!on_ready) on_change(item.uri);
    }
    if (on_ready) std::exchange(on_ready, nullptr)();
  }

  std::vector<Item> items;
  std::function<void()> on_ready;
  std::function<void(const std::string&)> on_change;
};

Subscriptions::Subscriptions(const std::vector<Resource>& resources, actors::Service& service)
    : resources_(resources), service_(service) {}

std::optional<actors::Subject> Subscriptions::subject_of(const std::string& uri) const {
  if (uri.size() > kMaxUriBytes) return std::nullopt;
  for (const auto& resource : resources_) {
    const auto variable = resource.match(uri);
    if (variable && resource.subject) return actors::Subject{*resource.subject, *variable};
  }
  return std::nullopt;
}

std::vector<std::string> Subscriptions::accept(const Json& filter) const {
  const auto wanted = filter.is_object() ? filter.value("resourceSubscriptions", Json::array()) : Json();
  if (!wanted.is_array() || !std::ranges::all_of(wanted, &Json::is_string)) {
    throw RpcError{RpcError::kInvalidParams,
                   R"(params.notifications must be like {"resourceSubscriptions": ["sandbox://runs"]}.)"};
  }
  std::vector<std::string> accepted;
  std::set<std::string> seen;
  for (const auto& entry : wanted) {
    auto uri = entry.get<std::string>();
    if (subject_of(uri) && seen.insert(uri).second) accepted.push_back(std::move(uri));
  }
  return accepted;
}

Subscriptions::Handle Subscriptions::watch(const std::vector<std::string>& uris,
                                           std::function<void()> on_ready,
                                           std::function<void(const std::string&)> on_change) {
  auto added = std::make_shared<Watch>(Watch{{}, std::move(on_ready), std::move(on_change)});
  for (const auto& uri : uris) {
    const auto subject = subject_of(uri);
    if (!subject) {
      const auto shown = abbreviate(uri, kMaxUriBytes);
      throw RpcError{
          RpcError::kResourceNotFound,
          fmt::format("'{}' cannot be subscribed to. The resources of experiments and runs can.", shown),
          Json{{"uri", shown}}};
    }
    added->items.push_back({uri, *subject});
  }
  const std::scoped_lock lock(mutex_);
  auto watched = uris.size();
  for (const auto& weak : watches_) {
    if (const auto other = weak.lock()) watched += other->items.size();
  }
  if (watched > kMaxWatchedUris) {
    throw RpcError{RpcError::kInternalError,
                   fmt::format("The server has {} subscriptions. Wait for some to end.", kMaxWatchedUris)};
  }
  watches_.push_back(added);
  fresh_.push_back(added);
  if (!poller_.joinable()) poller_ = std::jthread(std::bind_front(&Subscriptions::poll, this));
  added_.notify_all();
  return added;
}

void Subscriptions::poll(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (added_.wait(lock, stop, [this] { return !watches_.empty(); }) && !stop.stop_requested()) {
    auto fresh = std::exchange(fresh_, {});
    std::erase_if(watches_, [](const auto& weak) { return weak.expired(); });
    const auto round = watches_;
    lock.unlock();

    Versions wanted;
    for (const auto& weak : round) {
      const auto one = weak.lock();
      if (!one) continue;
      for (const auto& item : one->items) wanted.try_emplace(item.subject);
    }
    const auto versions = read_versions(std::move(wanted));
    for (const auto& weak : round) {
      if (const auto one = weak.lock()) one->compare(versions);
    }
    fresh.clear();

    lock.lock();
    added_.wait_for(lock, stop, kPollInterval, [this] { return !fresh_.empty(); });
  }
}

Subscriptions::Versions Subscriptions::read_versions(Versions wanted) {
  if (wanted.empty()) return {};
  actors::ReadVersions request;
  for (const auto& [subject, version] : wanted) request.subjects.push_back(subject);
  auto answer = service_.ask(std::move(request)).get();
  // The next round that succeeds finds what this one missed.
  if (!answer) return {};
  std::size_t index = 0;
  for (auto& [subject, version] : wanted) version = std::move(answer->at(index++));
  return wanted;
}

}  // namespace sandbox::protocol
