# Builds the guest for this machine, and for the other of amd64 and arm64 if its cross compiler is installed.
# Sets guest_files, and guest_definitions, which names each as SANDBOX_GUEST_<ARCHITECTURE>.

if(SANDBOX_MCP_GUESTS)
  set(guest_files ${SANDBOX_MCP_GUESTS}/sandbox-guest-amd64 ${SANDBOX_MCP_GUESTS}/sandbox-guest-arm64)
  set(guest_definitions "SANDBOX_GUEST_AMD64=\"${SANDBOX_MCP_GUESTS}/sandbox-guest-amd64\""
                        "SANDBOX_GUEST_ARM64=\"${SANDBOX_MCP_GUESTS}/sandbox-guest-arm64\"")
  add_custom_target(guests)
  return()
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  set(own_architecture AMD64)
  set(other_architecture ARM64)
  set(other_compiler aarch64-linux-gnu-g++)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(own_architecture ARM64)
  set(other_architecture AMD64)
  set(other_compiler x86_64-linux-gnu-g++)
else()
  message(FATAL_ERROR "sandbox-mcp builds on amd64 and arm64, and this is ${CMAKE_SYSTEM_PROCESSOR}")
endif()

# The guest runs in images that may have no libraries at all.
set(guest_compile_options -Os -ffunction-sections -fdata-sections -fno-sanitize=all)
set(guest_link_options -static -s -Wl,--gc-sections -fno-sanitize=all)
file(GLOB guest_sources CONFIGURE_DEPENDS guest/*.cpp)
add_executable(sandbox-guest ${guest_sources})
target_compile_options(sandbox-guest PRIVATE ${guest_compile_options})
target_link_options(sandbox-guest PRIVATE ${guest_link_options})
string(TOLOWER sandbox-guest-${own_architecture} own_guest)
set_target_properties(sandbox-guest PROPERTIES OUTPUT_NAME ${own_guest})
set(guest_files ${PROJECT_BINARY_DIR}/${own_guest})
set(guest_definitions "SANDBOX_GUEST_${own_architecture}=\"${guest_files}\"")

find_program(SANDBOX_MCP_CROSS_COMPILER ${other_compiler} DOC "Builds the other architecture's guest; OFF for none")
if(SANDBOX_MCP_CROSS_COMPILER)
  string(TOLOWER sandbox-guest-${other_architecture} other_guest)
  set(other_guest ${PROJECT_BINARY_DIR}/${other_guest})
  set(other_objects)
  foreach(source IN LISTS guest_sources)
    cmake_path(GET source STEM name)
    set(object ${other_guest}-${name}.o)
    add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM
      COMMENT "Building guest/${name}.cpp for ${other_architecture}"
      COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${SANDBOX_MCP_CROSS_COMPILER} -std=c++20 -DNDEBUG -I${PROJECT_SOURCE_DIR}
        ${guest_compile_options} -MD -MT ${object} -MF ${object}.d -c ${source} -o ${object})
    list(APPEND other_objects ${object})
  endforeach()
  add_custom_command(OUTPUT ${other_guest} DEPENDS ${other_objects} VERBATIM
    COMMAND ${SANDBOX_MCP_CROSS_COMPILER} ${guest_link_options} ${other_objects} -o ${other_guest})
  list(APPEND guest_files ${other_guest})
  list(APPEND guest_definitions "SANDBOX_GUEST_${other_architecture}=\"${other_guest}\"")
endif()
add_custom_target(guests DEPENDS sandbox-guest ${other_guest})
