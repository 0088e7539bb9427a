# The parts of core/os that differ between systems. A program links `own-calls`. On Linux, `portable-calls` has
# the twins that macOS uses, so that the tests can run them.
function(add_calls name)
  list(TRANSFORM ARGN PREPEND core/os/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(${name} PUBLIC core)
endfunction()

if(APPLE)
  add_calls(own-calls portable/*.cpp macos/*.cpp)
else()
  add_calls(own-calls linux/*.cpp)
  # POSIX has no way to ask what the last two do, and the allocator is still glibc's.
  add_calls(portable-calls portable/files.cpp portable/sockets.cpp linux/memory.cpp linux/process.cpp linux/socket_peer.cpp)
endif()
