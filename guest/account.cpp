#include "guest/account.hpp"

#include <charconv>
#include <cstdio>
#include <memory>
#include <optional>

#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>

#include "guest/capabilities.hpp"
#include "guest/on_host.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

std::optional<std::uint32_t> as_number(const std::string& text) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// A static program has no name service, so the files are read directly.
template <class Entry, class Visit>
void for_each_entry(const char* path, Entry* (*next)(FILE*), Visit visit) {
  auto text = read_small_file(path) + "\n";
  const std::unique_ptr<FILE, int (*)(FILE*)> file(::fmemopen(text.data(), text.size(), "r"), std::fclose);
  if (!file) return;
  while (const Entry* entry = next(file.get())) visit(*entry);
}

}  // namespace

Account find_account(const std::string& wanted) {
  // With no daemon, the guest's own user is the only one.
  const bool means_own = is_on_host() && (wanted.empty() || wanted == "root");
  const auto user_and_group = means_own ? std::to_string(::getuid()) : wanted;
  const auto colon = user_and_group.find(':');
  const auto user = colon == 0 || user_and_group.empty() ? "root" : user_and_group.substr(0, colon);
  const auto wanted_group = colon == std::string::npos ? "" : user_and_group.substr(colon + 1);

  Account account;
  auto uid = user == "root" ? 0U : as_number(user);
  std::string name;
  for_each_entry("/etc/passwd", ::fgetpwent, [&](const passwd& entry) {
    if (!name.empty() || (uid ? *uid != entry.pw_uid : user != entry.pw_name)) return;
    name = entry.pw_name;
    uid = entry.pw_uid;
    account.gid = entry.pw_gid;
    account.home = entry.pw_dir;
  });
  if (!uid) throw Refusal("the image has no user '" + user + "'; name one that it has, or a number");
  account.uid = *uid;

  auto gid = wanted_group.empty() ? account.gid : wanted_group == "root" ? 0U : as_number(wanted_group);
  for_each_entry("/etc/group", ::fgetgrent, [&](const group& entry) {
    if (!gid && wanted_group == entry.gr_name) gid = entry.gr_gid;
    for (char** member = entry.gr_mem; wanted_group.empty() && *member != nullptr; ++member) {
      if (name == *member) account.groups.push_back(entry.gr_gid);
    }
  });
  if (!gid) throw Refusal("the image has no group '" + wanted_group + "'; name one that it has, or a number");
  account.gid = *gid;
  return account;
}

Account usable_account(const std::string& user) {
  auto account = find_account(user);
  if (account.is_guest()) return account;
  if (is_on_host()) throw Refusal("a sandbox with no engine has only one user; leave `user` out");

  for (const int needed : {CAP_CHOWN, CAP_DAC_OVERRIDE, CAP_FOWNER, CAP_SETUID, CAP_SETGID, CAP_KILL}) {
    if (holds_capability(needed)) continue;
    throw Refusal(
        "to run commands as '" + user +
        "', SANDBOX_MCP_SANDBOX_CAPABILITIES must include CHOWN, DAC_OVERRIDE, FOWNER, SETUID, SETGID "
        "and KILL; the commands themselves get none of them");
  }
  return account;
}

void hand_over(int stream, const Account& owner) {
  // gVisor's pipes cannot change hands.
  if (::fchown(stream, owner.uid, owner.gid) != 0 && errno != EPERM)
    refuse_with_errno("cannot hand over a stream");
}

}  // namespace sandbox::guest
