#include <dlfcn.h>
#include <pthread.h>

/// macOS gives a thread 512 KB, and the walks of deep trees count on Linux's 8 MB. Neither `std::thread` nor
/// CAF takes a size, so this stands in for the system's function throughout the program.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*work)(void*),
                              void* argument) {
  static const auto create =
      reinterpret_cast<decltype(&pthread_create)>(::dlsym(RTLD_NEXT, "pthread_create"));
  if (attributes != nullptr) return create(thread, attributes, work, argument);
  constexpr size_t kStackBytes = 8U << 20U;
  pthread_attr_t roomy;
  ::pthread_attr_init(&roomy);
  ::pthread_attr_setstacksize(&roomy, kStackBytes);
  const int error = create(thread, &roomy, work, argument);
  ::pthread_attr_destroy(&roomy);
  return error;
}
