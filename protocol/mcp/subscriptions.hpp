#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "protocol/mcp/resources.hpp"

namespace sandbox::protocol {

/// Tells of changes to resources. It polls the store, since other servers change them too, but only while
/// someone is subscribed. Callbacks run on its own thread, and must not block.
class Subscriptions {
 public:
  struct Watch;
  /// Dropping it ends the watch.
  using Handle = std::shared_ptr<Watch>;

  Subscriptions(const std::vector<Resource>& resources, actors::Service& service);

  /// The URIs in a filter of `subscriptions/listen` that can be watched. Throws `RpcError` if it is
  /// malformed.
  std::vector<std::string> accept(const Json& filter) const;

  /// No change is missed once `on_ready` has been called, which comes first. Throws `RpcError`.
  Handle watch(const std::vector<std::string>& uris, std::function<void()> on_ready,
               std::function<void(const std::string& uri)> on_change);

 private:
  using Versions = std::map<actors::Subject, std::string>;

  std::optional<actors::Subject> subject_of(const std::string& uri) const;
  void poll(const std::stop_token& stop);
  Versions read_versions(Versions wanted);

  const std::vector<Resource>& resources_;
  actors::Service& service_;

  std::mutex mutex_;
  std::condition_variable_any added_;
  std::vector<std::weak_ptr<Watch>> watches_;
  /// Kept until they are ready, so that a request is answered even if its watch is dropped at once.
  std::vector<Handle> fresh_;
  std::jthread poller_;
};

}  // namespace sandbox::protocol
