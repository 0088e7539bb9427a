# shellcheck shell=bash
# The systems that a release is built for, and their compiler. Needs common.sh and conda.sh.

# shellcheck disable=SC2034 # The other scripts here read these.
all_platforms=(linux-amd64 linux-arm64 macos-arm64)
oldest_glibc=2.31
oldest_macos=14.0

own_platform() { echo "linux-$(dpkg --print-architecture)"; }

machine_of() { if [[ $1 == *-arm64 ]]; then echo aarch64; else echo x86_64; fi; }

zig_prefix() { conda_prefix zig-0.15.2 zig=0.15.2; }

# Prints a folder with cc, c++, ar and ranlib for the platform, and a toolchain.cmake that names them.
toolchain_for() {
  local dir zig tool target system=Linux
  dir=$(cache_dir)/toolchain-$1
  zig=$(zig_prefix)/bin/zig
  target=$(machine_of "$1")-linux-gnu.$oldest_glibc
  [[ $1 == linux-* ]] || target=$(machine_of "$1")-macos.$oldest_macos system=Darwin
  mkdir -p "$dir"
  # Zig would add debugging information, which takes a third of the time.
  for tool in cc c++; do write_wrapper "$dir/$tool" "$zig" "$tool" -target "$target" -g0; done
  for tool in ar ranlib; do write_wrapper "$dir/$tool" "$zig" "$tool"; done
  {
    # Naming the system tells CMake that it cannot run what it builds.
    [[ $1 == "$(own_platform)" ]] || echo "set(CMAKE_SYSTEM_NAME $system)"
    echo "set(CMAKE_SYSTEM_PROCESSOR $(machine_of "$1"))"
    # shellcheck disable=SC2016 # CMake expands it.
    printf 'set(CMAKE_%s "${CMAKE_CURRENT_LIST_DIR}/%s" CACHE FILEPATH "")\n' \
      C_COMPILER cc CXX_COMPILER c++ AR ar RANLIB ranlib INSTALL_NAME_TOOL unused
    printf 'set(CMAKE_FIND_ROOT_PATH_MODE_%s ONLY)\n' LIBRARY INCLUDE PACKAGE
  } | write_if_changed "$dir/toolchain.cmake"
  echo "$dir"
}

write_wrapper() {
  local file=$1
  shift
  printf '#!/usr/bin/env bash\nexec %s "$@"\n' "${*@Q}" | write_if_changed "$file"
  chmod +x "$file"
}

# A newer date would have the whole build done again.
write_if_changed() {
  local text
  text=$(cat)
  [[ -f $1 && $(<"$1") == "$text" ]] || echo "$text" >"$1"
}
