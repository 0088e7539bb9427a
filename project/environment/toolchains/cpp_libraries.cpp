#include "project/environment/toolchains/cpp_libraries.hpp"

#include "core/base/text.hpp"
#include "project/environment/toolchains/patterns.hpp"

namespace sandbox::environment {

Strings packages_of_libraries(const Strings& libraries) {
  // By a regular expression for the name, in lower case and without a leading `lib`.
  static const std::vector<std::pair<const char*, Strings>> known{
      {"absl", {"libabsl-dev"}},
      {"archive", {"libarchive-dev"}},
      {"benchmark", {"libbenchmark-dev"}},
      {"bison", {"bison"}},
      {"boost",
       {"libboost-dev", "libboost-filesystem-dev", "libboost-program-options-dev", "libboost-system-dev",
        "libboost-test-dev", "libboost-thread-dev"}},
      {"bzip2|bz2", {"libbz2-dev"}},
      {"catch2(?:-with-main)?", {"catch2"}},
      {"check", {"check"}},
      {"cjson", {"libcjson-dev"}},
      {"cli11", {"libcli11-dev"}},
      {"cmocka", {"libcmocka-dev"}},
      {"cppunit", {"libcppunit-dev"}},
      {"criterion", {"libcriterion-dev"}},
      {"cunit", {"libcunit1-dev"}},
      {"curl", {"libcurl4-openssl-dev"}},
      {"n?cursesw?", {"libncurses-dev"}},
      {"doctest", {"doctest-dev"}},
      {"eigen3", {"libeigen3-dev"}},
      {"event", {"libevent-dev"}},
      {"expat", {"libexpat1-dev"}},
      {"ffi", {"libffi-dev"}},
      {"flex", {"flex"}},
      {"fmt", {"libfmt-dev"}},
      {"freetype2?", {"libfreetype-dev"}},
      {"gflags", {"libgflags-dev"}},
      {R"((?:glib|gio|gobject)-2\.0)", {"libglib2.0-dev"}},
      {"glog", {"libgoogle-glog-dev"}},
      {"gmp", {"libgmp-dev"}},
      {"g(?:test|mock)(?:_main)?", {"libgtest-dev", "libgmock-dev"}},
      {"icu(?:-uc|-i18n)?", {"libicu-dev"}},
      {"jansson", {"libjansson-dev"}},
      {"jpeg", {"libjpeg-dev"}},
      {"json-c", {"libjson-c-dev"}},
      {"jsoncpp", {"libjsoncpp-dev"}},
      {"lz4", {"liblz4-dev"}},
      {"lzma", {"liblzma-dev"}},
      {"nlohmann_json", {"nlohmann-json3-dev"}},
      {"onig|oniguruma", {"libonig-dev"}},
      {"openssl|ssl|crypto", {"libssl-dev"}},
      {"pcre2(?:-8)?", {"libpcre2-dev"}},
      {"pkgconfig", {"pkg-config"}},
      {"png", {"libpng-dev"}},
      {"postgresql|pq", {"libpq-dev"}},
      {"protobuf", {"libprotobuf-dev", "protobuf-compiler"}},
      {"pugixml", {"libpugixml-dev"}},
      {"python3?|pythoninterp", {"python3"}},
      {"re2", {"libre2-dev"}},
      {"readline", {"libreadline-dev"}},
      {"sodium", {"libsodium-dev"}},
      {"spdlog", {"libspdlog-dev"}},
      {"sqlite3", {"libsqlite3-dev"}},
      {"tbb", {"libtbb-dev"}},
      {"tinyxml2", {"libtinyxml2-dev"}},
      {"uv", {"libuv1-dev"}},
      {R"(xml2|xml-2\.0)", {"libxml2-dev"}},
      {R"(yaml(?:-0\.1)?)", {"libyaml-dev"}},
      {"yaml-cpp", {"libyaml-cpp-dev"}},
      {"z|zlib", {"zlib1g-dev"}},
      {"zstd", {"libzstd-dev"}},
  };
  const auto names = to_lower(join(libraries, "\n"));
  Strings packages;
  for (const auto& [pattern, debian] : known) {
    if (mentions(names, std::string("(?m)^(?:lib)?(?:") + pattern + ")$")) append(packages, debian);
  }
  return packages;
}

}  // namespace sandbox::environment
