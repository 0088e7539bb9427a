# Sets httplib_dir to a folder with cpp-httplib's header. Debian 12's release is too old to listen with: it bounds
# neither headers nor chunked bodies. The library's own CMake target would bring in zstd and OpenSSL.
set(httplib_version 0.43.2)
set(httplib_sha256 659313d571e952d63ad57a406868df7321fe0668593c43fc601427391a82bd78)

function(check_httplib is_usable dir)
  file(STRINGS ${dir}/httplib.h version REGEX "^#define CPPHTTPLIB_VERSION \"")
  string(REGEX MATCH "[0-9.]+" version "${version}")
  # Some distributions move the definitions out into a shared library.
  file(STRINGS ${dir}/httplib.h definition REGEX "^inline Server::Server\\(")
  if(NOT definition OR NOT version VERSION_GREATER_EQUAL 0.43)
    set(${is_usable} FALSE PARENT_SCOPE)
  endif()
endfunction()

function(fetch_httplib prefix)
  set(header ${prefix}/include/httplib.h)
  find_program(MICROMAMBA micromamba)
  if(MICROMAMBA AND NOT EXISTS ${header})
    message(STATUS "Installing cpp-httplib ${httplib_version} from conda-forge")
    file(REMOVE_RECURSE ${prefix})
    execute_process(COMMAND ${MICROMAMBA} create -y -q -p ${prefix} --override-channels -c conda-forge --no-deps
                            cpp-httplib=${httplib_version})
  endif()
  if(NOT EXISTS ${header})
    set(url https://raw.githubusercontent.com/yhirose/cpp-httplib/v${httplib_version}/httplib.h)
    message(STATUS "Downloading ${url}")
    file(DOWNLOAD ${url} ${header} TLS_VERIFY ON INACTIVITY_TIMEOUT 60 STATUS outcome)
  endif()
  if(EXISTS ${header})
    file(SHA256 ${header} sha256)
  endif()
  if(NOT sha256 STREQUAL httplib_sha256)
    file(REMOVE ${header})
    message(FATAL_ERROR "Could not get cpp-httplib ${httplib_version} with the expected checksum. ${outcome}\n"
                        "Put its httplib.h in a folder, and name that with -DHTTPLIB_INCLUDE=FOLDER.")
  endif()
endfunction()

find_path(HTTPLIB_INCLUDE httplib.h DOC "A folder with httplib.h of cpp-httplib 0.43 or later")
set(httplib_is_usable FALSE)
if(HTTPLIB_INCLUDE AND EXISTS ${HTTPLIB_INCLUDE}/httplib.h)
  set(httplib_is_usable TRUE)
  check_httplib(httplib_is_usable ${HTTPLIB_INCLUDE})
endif()

if(httplib_is_usable)
  # A copy, since naming /usr/include with -isystem breaks the standard library's own includes.
  set(httplib_dir ${PROJECT_BINARY_DIR}/httplib-installed)
  configure_file(${HTTPLIB_INCLUDE}/httplib.h ${httplib_dir}/httplib.h COPYONLY)
else()
  fetch_httplib(${PROJECT_BINARY_DIR}/httplib)
  set(httplib_dir ${PROJECT_BINARY_DIR}/httplib/include)
endif()
