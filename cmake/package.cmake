# The Debian package. It links against one release's libraries, so its version names that release.
cmake_host_system_information(RESULT distribution QUERY DISTRIB_ID)
cmake_host_system_information(RESULT distribution_version QUERY DISTRIB_VERSION_ID)

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The sandbox-mcp project" CACHE STRING "The package's maintainer, as NAME <ADDRESS>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "MCP server that gives coding agents disposable workplaces")
set(CPACK_PACKAGE_DESCRIPTION [[
An agent gets a copy of a project in a hardened container, runs commands and
tests there, reads the diff and compares approaches. The project itself
changes only if a person approves. Containers come from Docker, Podman or
Kubernetes, on this machine or another.]])
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_layout.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_RELEASE 1${distribution}${distribution_version})
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "bubblewrap, ca-certificates, git")
# The engine may be elsewhere, and installing one unasked would start a service.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "docker.io | docker-ce | podman, openssh-client")
include(CPack)
