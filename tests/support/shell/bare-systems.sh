# shellcheck shell=bash
# The file systems of an old and a new Debian, with only what dpkg needs, for the packages to run in. Needs
# common.sh, apt.sh, build.sh, node.sh and packaging/libraries/sources.sh.

foreign_architecture() { if [[ $(foreign_machine) == aarch64 ]]; then echo arm64; else echo amd64; fi; }

# provide_bare_system NAME SUITE OPTION...
provide_bare_system() {
  local archive
  archive=$(cache_dir)/bare-$1.tar
  [[ ! -f $archive ]] || return 0
  say "Making $archive, a file system of Debian $2"
  as_root mmdebstrap --quiet --format=tar "${@:3}" "$2" - \
    "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(debian_mirror '') $2 main" >"$archive.part"
  mv "$archive.part" "$archive"
}

provide_bare_systems() {
  local suite
  apt_install bubblewrap mmdebstrap debian-archive-keyring
  cached_node >/dev/null
  for suite in bullseye trixie; do provide_bare_system "$suite" "$suite" --variant=essential; done
  provide_bare_system foreign bullseye --variant=extract --include=libc6 "--architectures=$(foreign_architecture)"
}
