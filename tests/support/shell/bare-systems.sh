# shellcheck shell=bash
# The file systems of an old and a new Debian, with only what dpkg needs, for the packages to run in. Needs
# common.sh, apt.sh, node.sh and packaging/libraries/sources.sh.

provide_bare_systems() {
  local suite archive
  apt_install bubblewrap mmdebstrap debian-archive-keyring
  cached_node >/dev/null
  for suite in bullseye trixie; do
    archive=$(cache_dir)/bare-$suite.tar
    [[ ! -f $archive ]] || continue
    say "Making the file system of Debian $suite"
    as_root mmdebstrap --quiet --variant=essential --format=tar "$suite" - \
      "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(debian_mirror '') $suite main" >"$archive.part"
    mv "$archive.part" "$archive"
  done
}
