# shellcheck shell=bash
# The C++ build and what it needs. Needs common.sh and apt.sh; run from the top of the repository.

build_dir=build
build_options=(-DCMAKE_BUILD_TYPE=Release -DSANDBOX_MCP_WERROR=ON)

install_boost() {
  # Boost.URL came with 1.81, which is also the oldest Beast that will do.
  compgen -G '/usr/lib/*/cmake/boost_url-*' >/dev/null && return
  apt_refresh
  if dpkg --compare-versions "$(apt_candidate libboost-dev)" ge 1.81; then
    apt_install libboost-dev libboost-url-dev
  elif [[ $(apt_candidate libboost-url1.81-dev) ]]; then
    apt_install libboost1.81-dev libboost-url1.81-dev
  else
    die "this release has no Boost 1.81 or later; use Debian 12, Ubuntu 24.04 or a newer one"
  fi
}

install_catch2() {
  [[ -d /usr/include/catch2 ]] && return
  apt_refresh
  if [[ $(apt_candidate libcatch2-dev) ]]; then apt_install libcatch2-dev; else apt_install catch2; fi
}

foreign_machine() { if [[ $(uname -m) == aarch64 ]]; then echo x86_64; else echo aarch64; fi; }

# With it, the server has a guest for engines of the other architecture too.
install_cross_compiler() { apt_install "g++-$(foreign_machine | tr _ -)-linux-gnu"; }

configure_build() {
  install_boost
  install_catch2
  install_cross_compiler
  apt_install clang-19 g++ cmake ninja-build ccache mold pkg-config libcaf-dev nlohmann-json3-dev libsqlite3-dev \
    libspdlog-dev libfmt-dev libgit2-dev libarchive-dev libcli11-dev libre2-dev libssl-dev libexpected-dev zlib1g-dev \
    libpugixml-dev libtomlplusplus-dev libutf8proc-dev libyaml-cpp-dev ca-certificates dpkg-dev file
  # CMake forgets all other options in a run that changes the compiler.
  grep -qs '^CMAKE_CXX_COMPILER:.*clang++-19$' "$build_dir/CMakeCache.txt" || rm -rf "$build_dir"/CMake{Cache.txt,Files}
  cmake -G Ninja -B "$build_dir" --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-19 \
    "-DCMAKE_UNITY_BUILD=${SANDBOX_BUILD_UNITY:-ON}" "${build_options[@]}"
}

# llvm-19 has the symbolizer, which puts names in stack traces.
install_sanitizers() { apt_install libclang-rt-19-dev llvm-19; }

build_targets() {
  configure_build
  phase "Building $*"
  # Ninja's default of two jobs more than there are cores only costs memory here.
  cmake --build "$build_dir" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@"
}
