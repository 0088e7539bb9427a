#pragma once

#include <string>
#include <vector>

#include <unistd.h>

namespace sandbox::guest {

struct Account {
  uid_t uid = 0;
  gid_t gid = 0;
  std::vector<gid_t> groups;
  std::string home = "/";

  bool is_guest() const { return uid == ::getuid() && gid == ::getgid(); }
};

/// Resolves `user[:group]`, by name or number, against the image's own files, as an engine would.
Account find_account(const std::string& wanted);

/// Refuses a user that the image lacks, or that the guest has too few capabilities to become.
Account usable_account(const std::string& user);

/// Lets `owner` open a pipe or a terminal by a name such as /dev/stdout, where the kernel allows it.
void hand_over(int stream, const Account& owner);

}  // namespace sandbox::guest
