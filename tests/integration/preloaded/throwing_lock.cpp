// Preloaded into a server. When the file that PLANTED_BUG_FILE names exists, the next attempt to take a lock
// removes it and throws, as a bug in the actor that makes the attempt would.
#include <cstdarg>
#include <cstdlib>
#include <stdexcept>

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" int fcntl(int descriptor, int command, ...) {
  va_list arguments;
  va_start(arguments, command);
  void* argument = va_arg(arguments, void*);
  va_end(arguments);
  if (command == F_OFD_SETLK && ::unlink(std::getenv("PLANTED_BUG_FILE")) == 0) {
    throw std::logic_error("a planted bug");
  }
  return static_cast<int>(::syscall(SYS_fcntl, descriptor, command, argument));
}
