# The bundled libraries that are no more than a list of files. build.sh has the others.
cmake_minimum_required(VERSION 3.22)
project(plain-libraries C CXX)

set(CMAKE_CXX_STANDARD 20)
include_directories(${SOURCES}/headers/usr/include)

# add_plain(NAME FOLDER HEADERS SOURCES...), with patterns in that folder of ${SOURCES}.
function(add_plain name folder headers)
  list(TRANSFORM ARGN PREPEND ${SOURCES}/${folder}/)
  list(TRANSFORM headers PREPEND ${SOURCES}/${folder}/)
  file(GLOB sources ${ARGN})
  file(GLOB headers ${headers})
  list(FILTER sources EXCLUDE REGEX "/gz[a-z]+\\.c$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${SOURCES}/${folder} ${SOURCES}/${folder}/include)
  install(TARGETS ${name} DESTINATION lib)
  file(COPY ${headers} DESTINATION ${CMAKE_INSTALL_PREFIX}/include)
endfunction()

add_plain(fmt fmtlib include/fmt src/format.cc)
add_plain(http_parser http-parser http_parser.h http_parser.c)
add_plain(pugixml pugixml src/*.hpp src/pugixml.cpp)
add_plain(re2 re2 re2 re2/*.cc util/rune.cc util/strutil.cc)
add_plain(sqlite3 sqlite3 sqlite3.h sqlite3.c)
add_plain(utf8proc utf8proc utf8proc.h utf8proc.c)
add_plain(yaml-cpp yaml-cpp include/yaml-cpp src/*.cpp)
add_plain(z zlib "zlib.h;zconf.h" *.c)

file(COPY ${SOURCES}/spdlog/include/spdlog ${SOURCES}/headers/usr/include/ DESTINATION ${CMAKE_INSTALL_PREFIX}/include
  PATTERN httplib.h EXCLUDE)
# Or it takes macOS for the classic Mac OS, which had no such function.
target_compile_definitions(z PRIVATE fdopen=fdopen)
target_compile_definitions(sqlite3 PRIVATE SQLITE_OMIT_LOAD_EXTENSION SQLITE_ENABLE_LOCKING_STYLE=0 HAVE_USLEEP)

file(CONFIGURE OUTPUT url.cpp CONTENT "#include <boost/url/src.hpp>\n")
add_library(boost_url STATIC ${PROJECT_BINARY_DIR}/url.cpp)
install(TARGETS boost_url DESTINATION lib)
