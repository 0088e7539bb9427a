cmake_minimum_required(VERSION 3.22)
project(sandbox-mcp VERSION 0.2.0 LANGUAGES CXX)

# Older compilers accept the coroutines, and turn them into double frees.
if(NOT (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 19) AND
   NOT (CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 14))
  message(FATAL_ERROR "sandbox-mcp needs Clang 19 or GCC 14, or later, and this is ${CMAKE_CXX_COMPILER_ID} "
                      "${CMAKE_CXX_COMPILER_VERSION}. Run ./dev build, or name one with -DCMAKE_CXX_COMPILER.")
endif()

option(SANDBOX_MCP_WERROR "Treat warnings as errors" OFF)
option(SANDBOX_MCP_SANITIZE "Build all but the guest with ASan and UBSan" OFF)
option(SANDBOX_MCP_FUZZ "Offer the libFuzzer targets" OFF)
set(SANDBOX_MCP_LIBRARIES "" CACHE PATH "A folder of static libraries to use, and none of this machine's")
set(SANDBOX_MCP_GUESTS "" CACHE PATH "A folder with sandbox-guest-amd64 and -arm64 to use, and build none")
option(BUILD_TESTING "Offer the unit-tests target" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
if(NOT SANDBOX_MCP_LIBRARIES)
  include(CheckLinkerFlag)
  check_linker_flag(CXX -fuse-ld=mold HAVE_MOLD)
endif()
if(HAVE_MOLD)
  add_link_options(-fuse-ld=mold)
endif()

# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-missing-field-initializers)
# GCC guesses this one wrongly for std::optional, and differently in each release.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
if(SANDBOX_MCP_WERROR)
  add_compile_options(-Werror)
endif()
include_directories(${PROJECT_SOURCE_DIR})

if(SANDBOX_MCP_SANITIZE)
  add_compile_options(-Og -g1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # It handles each byte of a message on its own, and tests send hundreds of megabytes.
  set_source_files_properties(protocol/mcp/incoming.cpp PROPERTIES COMPILE_OPTIONS -O2)
  add_link_options(-fsanitize=address,undefined)
  # As a shared library beside ASan, GCC's UBSan ignores `log_path`.
  add_link_options("$<$<CXX_COMPILER_ID:GNU>:-static-libasan;-static-libubsan>")
endif()

if(SANDBOX_MCP_LIBRARIES)
  include(cmake/bundled_libraries.cmake)
else()
  include(cmake/system_libraries.cmake)
endif()
include(cmake/httplib.cmake)

include(cmake/guests.cmake)

# One library per folder. A folder uses only those that it names.
function(add_layer folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$|/core/os/(linux|macos|portable)/")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_layer(core fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::re2 spdlog::spdlog Threads::Threads)
target_link_libraries(core PRIVATE Boost::url ZLIB::ZLIB)
target_include_directories(core SYSTEM PUBLIC ${EXPECTED_INCLUDE})
add_layer(net core OpenSSL::SSL)
target_link_libraries(net PRIVATE Boost::headers)
add_layer(store core SQLite::SQLite3)
add_layer(project core PkgConfig::git2 PkgConfig::pugixml PkgConfig::utf8proc PkgConfig::yaml ZLIB::ZLIB)
set_source_files_properties(project/environment/toml.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_layer(actors store project ${CAF_CORE})
add_layer(protocol actors)
set_source_files_properties(protocol/http/wire.cpp PROPERTIES COMPILE_OPTIONS "-isystem;${httplib_dir}")
add_layer(app protocol CLI11::CLI11)

function(add_backend folder)
  cmake_path(GET folder FILENAME name)
  add_layer(${folder} net ${ARGN})
  target_link_libraries(app PUBLIC ${name})
endfunction()

add_backend(docker PkgConfig::archive)
add_backend(backends/kubernetes PkgConfig::yaml)
if(NOT APPLE)
  add_backend(backends/host)
endif()

target_compile_definitions(protocol PUBLIC SANDBOX_MCP_VERSION="${PROJECT_VERSION}")
add_dependencies(app guests)
set(dockerfile ${PROJECT_SOURCE_DIR}/docker/sandbox.Dockerfile)
set_source_files_properties(app/embedded_files.cpp PROPERTIES
  COMPILE_DEFINITIONS "${guest_definitions};SANDBOX_DOCKERFILE=\"${dockerfile}\""
  OBJECT_DEPENDS "${guest_files};${dockerfile}")

set(debug_page_dir ${PROJECT_SOURCE_DIR}/protocol/http/routes/debug)
file(GLOB debug_page_sources CONFIGURE_DEPENDS ${debug_page_dir}/*)
set_source_files_properties(protocol/http/routes/debug_page.cpp PROPERTIES
  COMPILE_DEFINITIONS SANDBOX_DEBUG_PAGE_DIR="${debug_page_dir}"
  OBJECT_DEPENDS "${debug_page_sources}")

set(test_hooks_dir ${PROJECT_SOURCE_DIR}/project/results/test_report/hooks)
file(GLOB test_hooks CONFIGURE_DEPENDS ${test_hooks_dir}/*.*)
set_source_files_properties(project/results/test_report/hooks.cpp PROPERTIES
  COMPILE_DEFINITIONS SANDBOX_TEST_HOOKS_DIR="${test_hooks_dir}"
  OBJECT_DEPENDS "${test_hooks}")

set(source_scripts_dir ${PROJECT_SOURCE_DIR}/project/environment/sources/scripts)
file(GLOB source_scripts CONFIGURE_DEPENDS ${source_scripts_dir}/*)
set_source_files_properties(project/environment/sources/scripts.cpp PROPERTIES
  COMPILE_DEFINITIONS SANDBOX_SOURCE_SCRIPTS_DIR="${source_scripts_dir}"
  OBJECT_DEPENDS "${source_scripts}")

include(cmake/system_calls.cmake)
add_library(main OBJECT app/main.cpp)
target_link_libraries(main PUBLIC app)
add_executable(sandbox-mcp)
target_link_libraries(sandbox-mcp PRIVATE main own-calls)
include(cmake/install.cmake)

set_source_files_properties(tests/support/sanitizer_options.cpp PROPERTIES
  COMPILE_DEFINITIONS SANDBOX_MCP_REPORTS_DIR="${PROJECT_BINARY_DIR}/reports")
if(SANDBOX_MCP_SANITIZE)
  target_sources(sandbox-mcp PRIVATE tests/support/sanitizer_options.cpp)
endif()

if(BUILD_TESTING)
  find_package(Catch2 REQUIRED)
  file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/unit/*.cpp tests/support/*.cpp tests/fuzz/*.cpp)
  # The parts of the guest that make no system call.
  list(APPEND test_sources guest/dns.cpp guest/key_store.cpp guest/variables.cpp)
  add_executable(unit-tests EXCLUDE_FROM_ALL ${test_sources})
  target_link_libraries(unit-tests PRIVATE app own-calls Catch2::Catch2)
  target_compile_definitions(unit-tests PRIVATE SANDBOX_MCP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Optimising tests doubles their compile time and gains nothing.
  target_compile_options(unit-tests PRIVATE -O0)
  # The fuzz targets name their parts alike, and main configures Catch2 before it includes it.
  file(GLOB fuzz_targets CONFIGURE_DEPENDS tests/fuzz/targets/*.cpp)
  set_source_files_properties(${fuzz_targets} tests/support/unit_main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  add_executable(sandbox-mcp-portable EXCLUDE_FROM_ALL $<$<BOOL:${SANDBOX_MCP_SANITIZE}>:tests/support/sanitizer_options.cpp>)
  target_link_libraries(sandbox-mcp-portable PRIVATE main portable-calls)
  set_target_properties(sandbox-mcp-portable PROPERTIES OUTPUT_NAME sandbox-mcp RUNTIME_OUTPUT_DIRECTORY portable)
  # Their tests compile them. This tells the linter how.
  file(GLOB preloaded_sources CONFIGURE_DEPENDS tests/integration/preloaded/*.cpp)
  add_library(preloaded MODULE EXCLUDE_FROM_ALL ${preloaded_sources})
  set_target_properties(preloaded PROPERTIES UNITY_BUILD OFF)
endif()

if(SANDBOX_MCP_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
