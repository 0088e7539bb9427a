# shellcheck shell=bash
# The sources of the bundled libraries. They are Debian 12's, with its security patches, so a release holds
# the versions that the tests run on, and apt checks their signatures. Needs common.sh and apt.sh.

source_packages=(fmtlib http-parser libarchive libgit2 openssl pugixml re2 spdlog sqlite3 utf8proc yaml-cpp zlib)
# Of cpp-httplib's only the licence is used; cmake/httplib.cmake says why.
header_packages=(libboost1.81-dev libcli11-dev libcpp-httplib-dev libexpected-dev libtomlplusplus-dev nlohmann-json3-dev)

# Prints the mirror of one of Debian's archives, as this machine's apt knows it.
debian_mirror() {
  local mirror
  [[ ! ${DEBIAN_MIRROR:-} ]] || { echo "${DEBIAN_MIRROR%/}$1" && return; }
  mirror=$(apt_distribution_sources | awk -v end="/debian$1/?\$" '$3 ~ end && !found++ { print $3 }')
  [[ $mirror ]] || die "this machine's apt has no Debian mirror; set DEBIAN_MIRROR to the address of one"
  echo "$mirror"
}

# Runs apt-get on Debian 12's lists, which it keeps in the folder $1. The machine's own apt is left alone.
apt_in() {
  apt-get -qq -o "Dir::Etc::SourceList=$1/sources.list" -o "Dir::Etc::SourceParts=$1/none" \
    -o "Dir::State::Lists=$1/lists" -o "Dir::State::status=$1/status" -o "Dir::Cache=$1/cache" \
    -o "APT::Sandbox::User=$(id -un)" "${@:2}"
}

download_sources() (
  local apt=$1/apt kind file name main security key='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
  apt_install debian-archive-keyring dpkg-dev bzip2 xz-utils make gcc python3 tcl unicode-data
  apt_refresh
  main=$(debian_mirror '')
  security=$(debian_mirror -security)
  mkdir -p "$apt"/{none,cache,lists/partial,downloads} "$1/actor-framework"
  touch "$apt/status"
  for kind in deb deb-src; do
    echo "$kind $key $main bookworm main"
    echo "$kind $key $security bookworm-security main"
  done >"$apt/sources.list"
  cd "$apt/downloads" || exit
  apt_in "$apt" update
  apt_in "$apt" source --download-only "${source_packages[@]}"
  apt_in "$apt" source --tar-only actor-framework
  apt_in "$apt" download "${header_packages[@]}"
  for file in *.dsc; do dpkg-source -q --no-check --no-copy -x "$file" "$1/${file%%_*}"; done
  tar -xf actor-framework_*.orig.tar.* -C "$1/actor-framework" --strip-components=1
  for file in *.deb; do dpkg-deb --extract "$file" "$1/headers"; done
  for name in *.dsc *.deb actor-framework_*; do echo "${name%.dsc}"; done |
    sed -E 's/_(all|amd64|arm64)\.deb$|\.orig\.tar.*//; s/_/ /' | sort >"$1/versions"
  # Debian's sources lack what can be generated.
  make -C "$1/re2" REBUILD_TABLES=1 re2/{perl_groups,unicode_casefold,unicode_groups}.cc
  cd "$1/sqlite3" || exit
  ./configure --disable-tcl && make sqlite3.c
  rm -r "$apt"
)

# Prints the folder that has each library's source in a folder of its name, and the others in headers/.
library_sources() {
  local dir wanted="${source_packages[*]} ${header_packages[*]}"
  dir=$(cache_dir)/library-sources
  if [[ ! -e $dir/.complete || $(<"$dir/.complete") != "$wanted" ]]; then
    say "Downloading the libraries' sources into $dir"
    rm -rf "$dir"
    download_sources "$dir" >&2
    echo "$wanted" >"$dir/.complete"
  fi
  echo "$dir"
}
