# shellcheck shell=bash
# The licences of all that is linked into a release. Needs libraries/sources.sh and platforms.sh.

# copy_licences DIR
# shellcheck disable=SC2154 # sources.sh sets the lists.
copy_licences() {
  local sources name
  sources=$(library_sources)
  mkdir -p "$1/common-licenses"
  cp "$sources/versions" "$1/VERSIONS"
  for name in "${source_packages[@]}"; do cp "$sources/$name/debian/copyright" "$1/$name"; done
  for name in "${header_packages[@]}"; do cp "$sources/headers/usr/share/doc/$name/copyright" "$1/$name"; done
  cp "$sources/actor-framework/LICENSE" "$1/actor-framework"
  for name in libcxx libcxxabi libunwind; do cp "$(zig_prefix)/lib/zig/$name/LICENSE.TXT" "$1/llvm-$name"; done
  # The guests hold these two.
  for name in libc6 libstdc++6; do
    cp "/usr/share/doc/$name/copyright" "$1/$name"
    dpkg-query --show --showformat '${Package} ${Version}\n' "$name:$(dpkg --print-architecture)" >>"$1/VERSIONS"
  done
  # Debian's files refer to these by name.
  cp /usr/share/common-licenses/{Apache-2.0,GPL-2,GPL-3,LGPL-2.1} "$1/common-licenses"
}
