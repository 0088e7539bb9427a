#include "guest/resolver.hpp"

#include <array>

#include <fcntl.h>

namespace sandbox::guest {
namespace {

constexpr std::uint16_t kDnsPort = 53;
constexpr const char* kResolverSettings = "/etc/resolv.conf";
constexpr std::string_view kOwnNameServer = "# Set by sandbox-mcp.\nnameserver 127.0.0.1\n";
/// The engine's lines stay in the file as comments, where a guest that is started again finds them.
constexpr std::string_view kSetAside = "# was: ";

void point_programs_here(bool is_wanted) {
  auto old = read_small_file(kResolverSettings);
  if (is_beside_sandbox() || old.starts_with(kOwnNameServer) == is_wanted) return;
  std::string text(is_wanted ? kOwnNameServer : "");
  while (!old.empty()) {
    const auto line = take_until('\n', old) + "\n";
    if (is_wanted) text.append(kSetAside) += line;
    if (!is_wanted && line.starts_with(kSetAside)) text += line.substr(kSetAside.size());
  }
  // In place, since an engine may have mounted it.
  const Descriptor file(::open(kResolverSettings, O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0644));
  if (file && write_all(file.get(), text)) std::ignore = ::ftruncate(file.get(), std::ssize(text));
}

/// Some programs ask DNS before `/etc/hosts`.
bool is_own_name(const std::string& name) {
  std::array<char, 256> hostname{};
  ::gethostname(hostname.data(), hostname.size() - 1);
  return name == "localhost" || name == hostname.data();
}

}  // namespace

void Resolver::start() {
  if (!socket_) {
    Descriptor socket(::socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    const sockaddr_in place{
        .sin_family = AF_INET, .sin_port = htons(kDnsPort), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (socket && ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&place), sizeof place) == 0)
      socket_ = std::move(socket);
  }
  point_programs_here(static_cast<bool>(socket_));
}

void Resolver::stop() {
  for (const auto& denial : std::exchange(denials_, {})) reply(denial.asker, denial.answer);
  socket_ = Descriptor();
  point_programs_here(false);
}

void Resolver::watch(std::vector<pollfd>& descriptors) const {
  if (socket_) descriptors.push_back({.fd = socket_.get(), .events = POLLIN});
  for (const auto& denial : denials_) descriptors.push_back({.fd = denial.report.get(), .events = POLLIN});
}

void Resolver::tend() {
  denials_.remove_if([this](const Denial& denial) {
    pollfd state{.fd = denial.report.get(), .events = POLLIN};
    if (::poll(&state, 1, 0) == 0 && Clock::now() < denial.due_at) return false;
    reply(denial.asker, denial.answer);
    return true;
  });
  if (!socket_) return;
  // One at a time, so that a flood holds up no command.
  std::array<char, 512> packet{};
  sockaddr_in asker{};
  socklen_t size = sizeof asker;
  const auto count =
      ::recvfrom(socket_.get(), packet.data(), packet.size(), 0, reinterpret_cast<sockaddr*>(&asker), &size);
  if (count <= 0) return;
  if (const auto query = DnsQuery::read({packet.data(), static_cast<std::size_t>(count)}))
    take(*query, asker);
}

void Resolver::take(const DnsQuery& query, const sockaddr_in& asker) {
  using enum DnsQuery::Outcome;
  constexpr std::size_t kMostDenials = 32;
  constexpr std::chrono::seconds kRecordPatience{1};
  const auto& name = query.name;
  const bool is_allowed = proxy_.entrances.allows(name);
  if (is_own_name(name) || neighbours_.host_names().contains(name) ||
      (!is_allowed && name.ends_with(".localhost")))
    return reply(asker, query.answer(found, INADDR_LOOPBACK));
  if (!query.asks_for_ipv4) return reply(asker, query.answer(is_allowed ? found : no_such_name));
  if (is_allowed) {
    const auto address = proxy_.entrances.open_for(name);
    return reply(asker, query.answer(address ? found : failure, address));
  }
  auto report =
      name.empty() || denials_.size() >= kMostDenials ? Descriptor() : proxy_.ask_for(name + ":443");
  if (!report) return reply(asker, query.answer(no_such_name));
  denials_.push_back({asker, query.answer(no_such_name), std::move(report), Clock::now() + kRecordPatience});
}

void Resolver::reply(const sockaddr_in& asker, const std::string& answer) const {
  ::sendto(socket_.get(), answer.data(), answer.size(), 0, reinterpret_cast<const sockaddr*>(&asker),
           sizeof asker);
}

}  // namespace sandbox::guest
