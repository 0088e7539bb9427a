# shellcheck shell=sh disable=SC2154,SC1091
# Installs a devcontainer's features, as root. It follows files.sh, and the caller sets `read_metadata` (an awk
# program), `programs` (a folder early on the PATH), `_REMOTE_USER` and `_CONTAINER_USER`.
# Each feature has a folder in `queue`, and the names sort as the features were added.
queue=$(mktemp -d /var/tmp/features.XXXXXX)
chmod 755 "$queue"
added=1000
image_path=$PATH
# The sandbox gives every command what a login shell exports.
profile=/etc/profile.d/devcontainer-features.sh

fail() {
  echo "sandbox-mcp: $*" >&2
  exit 1
}

without_version() { printf '%s\n' "$1" | sed 's/@.*//; s/:[^/]*$//' | tr '[:upper:]' '[:lower:]'; }

# add_feature REFERENCE OPTIONS [FOLDER]: OPTIONS is shell text, and only a local feature has a FOLDER.
add_feature() {
  added=$((added + 1))
  mkdir "$queue/$added" "$queue/$added/files"
  printf '%s\n' "$1" >"$queue/$added/reference"
  without_version "$1" >"$queue/$added/id"
  printf '%s\n' "$2" >"$queue/$added/options"
  if [ -n "$3" ]; then copy "$3" "$queue/$added/files"; fi
}

find_feature() { grep -lxF -e "$(without_version "$1")" "$queue"/*/id | sed 's,/id$,,; q'; }

# fetch_layer REFERENCE FILE: from an OCI registry. The server gets the anonymous token, if that wants one.
fetch_layer() (
  id=$(without_version "$1") name=${1##*/}
  case $name in *@*) version=${name#*@} ;; *:*) version=${name#*:} ;; *) version=latest ;; esac
  case $id in localhost[:/]*) scheme=http ;; *) scheme=https ;; esac
  repository=${id#*/}
  url=$scheme://${id%%/*}/v2/$repository
  accept='Accept: application/vnd.oci.image.manifest.v1+json'
  get() { curl -fsSL -H "$accept" "$@"; }

  digest=$(get "$url/manifests/$version" | tr -d ' \t\r\n' | sed -n 's/.*"layers":\[//p' |
    grep -o '"digest":"sha256:[0-9a-f]*' | sed 's/.*://; q')
  [ -n "$digest" ] || fail "the feature $1 could not be fetched. Check its name, and that it is public."
  get -o "$2" "$url/blobs/sha256:$digest"
  echo "$digest  $2" | sha256sum -c - >/dev/null || fail "the feature $1 does not match its digest."
)

fetch_feature() {
  case $1 in
    ./* | ../*) return ;;
    http://* | https://*) curl -fsSL -o "$2/archive" --url "$1" ;;
    *) fetch_layer "$1" "$2/archive" ;;
  esac
  tar -xof "$2/archive" -C "$2/files"
}

# install_feature FOLDER: after those that it needs or follows. A circle is cut where it closes.
install_feature() {
  if [ -z "$1" ] || [ -e "$1/begun" ]; then return; fi
  touch "$1/begun" "$1/defaults" "$1/variables" "$1/needs" "$1/follows"
  set -- "$1" "$(cat "$1/reference")"
  fetch_feature "$2" "$1"
  [ -f "$1/files/install.sh" ] || fail "the feature $2 has no install.sh."
  awk -v folder="$1" "$read_metadata" "$1/files/devcontainer-feature.json"

  while read -r other options <&3; do
    [ -n "$(find_feature "$other")" ] || add_feature "$other" "$options"
    install_feature "$(find_feature "$other")"
  done 3<"$1/needs"
  while read -r other <&3; do install_feature "$(find_feature "$other")"; done 3<"$1/follows"

  echo "Installing the feature $2"
  cat "$1/variables" >>"$profile"
  . "$1/variables"
  (
    cd "$1/files" || exit
    set -a
    _REMOTE_USER_HOME=$(home_of "$_REMOTE_USER") _CONTAINER_USER_HOME=$(home_of "$_CONTAINER_USER")
    . ../defaults
    . ../options
    chmod +x install.sh
    ./install.sh </dev/null 3<&-
  ) || fail "the feature $2 failed. Mend its options, or take it out of devcontainer.json."
}

# A login shell's folders come last on a command's PATH, where the image's programs would hide the features'.
put_programs_first() (
  mkdir -p "$programs"
  IFS=:
  for folder in ${PATH%%"$image_path"*}; do
    for program in "$folder"/*; do
      if [ -f "$program" ] && (PATH=$image_path && command -v "${program##*/}" >/dev/null); then
        link_if_missing "$program" "$programs/${program##*/}"
      fi
    done
  done
)

install_features() {
  export _REMOTE_USER _CONTAINER_USER
  mkdir -p "${profile%/*}"
  for feature in "$queue"/*; do install_feature "$feature"; done
  put_programs_first
  rm -rf "$queue"
}
