# shellcheck shell=bash
# Makes the files of a release in build/release/. Needs tests/support/shell/{common,apt,build,conda,node}.sh;
# run from the top of the repository.

source packaging/platforms.sh
source packaging/libraries/sources.sh
source packaging/libraries/build.sh
source packaging/licences.sh

release_dir=$PWD/build/release

project_version() { sed -n 's/^project(sandbox-mcp VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt; }

# install_program PLATFORM PREFIX: builds the self-contained program, and installs it with all that goes with it.
install_program() {
  local dir=build/platforms/$1 libraries toolchain options=()
  libraries=$(libraries_for "$1")
  toolchain=$(toolchain_for "$1")
  [[ $1 == "$(own_platform)" ]] || options=("-DSANDBOX_MCP_GENERATOR=$PWD/build/platforms/$(own_platform)/sandbox-mcp")
  phase "Building sandbox-mcp for $1"
  cmake -G Ninja -B "$dir" --log-level=WARNING --toolchain "$toolchain/toolchain.cmake" -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_UNITY_BUILD=ON -DBUILD_TESTING=OFF -DSANDBOX_MCP_WERROR=ON "-DCMAKE_FIND_ROOT_PATH=$libraries" \
    "-DSANDBOX_MCP_LIBRARIES=$libraries" "-DSANDBOX_MCP_GUESTS=$PWD/build" "${options[@]}"
  cmake --build "$dir" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
  rm -rf "$2"
  cmake --install "$dir" --prefix "$2" >/dev/null
  copy_licences "$2/share/doc/sandbox-mcp/licences"
  # Whatever the builder's umask.
  chmod -R u=rwX,go=rX "$2"
}

# It lists no folders, since tar would give their modes to those of ~/.local, and replace links to folders there.
make_tarball() (
  cd "${1%/*}" || exit
  find "${1##*/}" ! -type d | LC_ALL=C sort |
    tar -czf "$release_dir/${1##*/}.tar.gz" --owner=0 --group=0 --numeric-owner --files-from=-
)

# make_debian_package PLATFORM PREFIX
make_debian_package() {
  local root=$2.debian share=$2.debian/usr/share
  rm -rf "$root"
  mkdir -p "$root/DEBIAN"
  cp -a "$2" "$root/usr"
  mv "$share"/zsh/{site-functions,vendor-completions}
  cp "$share"/doc/sandbox-mcp/{LICENSE,copyright}
  gzip -9n "$share"/man/man1/*
  sed -e "s/@VERSION@/$(project_version)/; s/@ARCHITECTURE@/${1#linux-}/; s/@GLIBC@/$oldest_glibc/" \
    -e "s/@KILOBYTES@/$(du -sk "$root" | cut -f 1)/" packaging/debian-control >"$root/DEBIAN/control"
  chmod -R u=rwX,go=rX "$root"
  # Debian 11 cannot unpack zstd, which is Ubuntu's default.
  dpkg-deb --root-owner-group -Zxz --build "$root" "$release_dir" >/dev/null
}

# build_packages [PLATFORM... | all]: this machine's platform is always among them, since it writes the man page.
build_packages() {
  local platform prefix platforms=("$(own_platform)")
  [[ $* != all ]] || set -- "${all_platforms[@]}"
  for platform; do
    [[ " ${all_platforms[*]} " == *" $platform "* ]] || die "no such platform: $platform; there are ${all_platforms[*]}"
    [[ " ${platforms[*]} " == *" $platform "* ]] || platforms+=("$platform")
  done
  build_targets guests
  apt_provide make:make perl:perl xz:xz-utils
  use_node
  rm -rf "$release_dir"
  mkdir -p "$release_dir"
  for platform in "${platforms[@]}"; do
    prefix=$PWD/build/platforms/sandbox-mcp-$(project_version)-$platform
    install_program "$platform" "$prefix"
    phase "Packing for $platform"
    make_tarball "$prefix"
    [[ $platform != linux-* ]] || make_debian_package "$platform" "$prefix"
  done
  node packaging/npm/pack.mjs "$(project_version)" build/platforms "$release_dir" "${platforms[@]}"
  (cd "$release_dir" && sha256sum -- * >../SHA256SUMS && mv ../SHA256SUMS .)
  phase "The files are in $release_dir"
}
