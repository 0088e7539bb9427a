// Preloaded into the program, so that no test asks a real resolver. A name that ends in `.test` is the
// loopback, and no other resolves. Each lookup is noted on standard error.
#include <cstdio>
#include <string_view>

#include <dlfcn.h>
#include <netdb.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" int getaddrinfo(const char* name, const char* port, const addrinfo* hints, addrinfo** found) {
  auto numeric = hints != nullptr ? *hints : addrinfo{};
  numeric.ai_flags |= AI_NUMERICHOST;
  const bool is_ours = name != nullptr && std::string_view(name).ends_with(".test");
  if (is_ours) std::fprintf(stderr, "{\"looked_up\":\"%s\"}\n", name);
  const auto real = reinterpret_cast<decltype(&getaddrinfo)>(::dlsym(RTLD_NEXT, "getaddrinfo"));
  return real(is_ours ? "127.0.0.1" : name, port, &numeric, found);
}
