# Each fuzzer is built from its target and the few sources that it needs. This takes Clang.
add_compile_options(-O1 -g1 -fno-omit-frame-pointer -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=fuzzer,address,undefined)

function(add_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns} ${PROJECT_SOURCE_DIR}/core/base/text.cpp)
  # It embeds scripts, and reads no input.
  list(FILTER sources EXCLUDE REGEX "/hooks\\.cpp$")
  add_executable(fuzz-${name} entry.cpp targets/${name}.cpp ${sources})
  target_include_directories(fuzz-${name} SYSTEM PRIVATE ${EXPECTED_INCLUDE})
  target_link_libraries(fuzz-${name} PRIVATE fmt::fmt nlohmann_json::nlohmann_json PkgConfig::pugixml PkgConfig::re2)
endfunction()

add_fuzzer(wire)
add_fuzzer(engine_stream docker/exec_stream.cpp docker/pull_log.cpp net/transport/json.cpp core/base/byte_size.cpp)
add_fuzzer(json_rpc protocol/mcp/incoming.cpp core/base/byte_size.cpp)
add_fuzzer(test_report project/results/test_report/*.cpp core/base/paths.cpp)
add_fuzzer(env_file app/settings/env_file.cpp)
add_fuzzer(globs core/base/globs.cpp core/base/paths.cpp)
add_fuzzer(output_search project/results/output_search.cpp core/model/output.cpp core/model/job.cpp)
add_fuzzer(proxy net/egress/proxy_request.cpp net/egress/tls_hello.cpp core/policy/hosts.cpp core/policy/addresses.cpp
  core/base/url.cpp)
target_link_libraries(fuzz-proxy PRIVATE Boost::url OpenSSL::SSL)
