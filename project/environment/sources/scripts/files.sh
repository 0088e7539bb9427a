# shellcheck shell=sh
# What COPY, ADD and WORKDIR do to files. It runs as root. `owner` and `mode` are those of --chown and --chmod.
owner='' mode=''

exists() { [ -e "$1" ] || [ -L "$1" ]; }
is_real_folder() { [ -d "$1" ] && [ ! -L "$1" ]; }
home_of() { awk -F: -v user="${1%%:*}" '$1 == user || $3 == user { print $6; exit }' /etc/passwd; }

# each_entry FUNCTION FROM TO: calls it with each entry of FROM, and the same name in TO.
each_entry() (
  for entry in "$2"/* "$2"/.[!.]* "$2"/..?*; do
    if exists "$entry"; then "$1" "$entry" "$3/${entry##*/}"; fi
  done
)

owner_and_group() {
  case $1 in *:*) echo "$1" ;; *) echo "$1:$(id -g "$1" 2>/dev/null || echo "$1")" ;; esac
}

own() { if [ -n "$owner" ]; then chown -h "$(owner_and_group "$owner")" "$1"; fi; }

make_folder() {
  if [ -d "$1" ]; then return; fi
  make_folder "$(dirname "$1")"
  mkdir "$1"
  own "$1"
}

settle() {
  own "$1"
  if [ -L "$1" ]; then return; fi
  # A file that comes before the source has lost its mode.
  case $(head -c 4 "$1" | tr -d '\000') in '#!'* | ?ELF) chmod +x "$1" ;; esac
  if [ -n "$mode" ]; then chmod "$mode" "$1"; fi
}

copy_as() {
  # shellcheck disable=SC3013 # Dash and BusyBox have it.
  if [ "$1" -ef "$2" ]; then return; fi
  if is_real_folder "$1"; then
    make_folder "$2"
    each_entry copy_as "$1" "$2"
  else
    make_folder "$(dirname "$2")"
    cp -Pf "$1" "$2"
    settle "$2"
  fi
}

# copy FROM TO: a file goes into TO if that is a folder, or ends as one.
copy() {
  if [ ! -d "$1" ] && { [ -d "$2" ] || [ "${2%/}" != "$2" ]; }; then set -- "$1" "${2%/}/${1##*/}"; fi
  copy_as "$1" "$2"
}

unpack() {
  make_folder "$2"
  # Not every tar finds out by itself.
  case $1 in *gz) packing=z ;; *bz | *bz2) packing=j ;; *xz) packing=J ;; *) packing= ;; esac
  tar "-x${packing}f" "$1" -C "$2"
}

# write TEXT NAME TO
write() {
  scratch=$(mktemp -d)
  printf %s "$1" >"$scratch/$2"
  copy "$scratch/$2" "$3"
  rm -r "$scratch"
}

# download URL NAME TO [SHA256]
download() {
  scratch=$(mktemp -d /var/tmp/download.XXXXXX)
  (umask 077 && curl -fsSL -o "$scratch/$2" --url "$1")
  if [ -n "$4" ]; then echo "$4  $scratch/$2" | sha256sum -c -; fi
  copy "$scratch/$2" "$3"
  rm -r "$scratch"
}

move_over() {
  if is_real_folder "$1" && [ -d "$2" ]; then
    each_entry move_over "$1" "$2"
  elif [ -L "$1" ] && [ "$(readlink "$1")" = "$(readlink "$2")" ]; then
    # Without /bin, even for a moment, there would be no mv.
    rm "$1"
  else
    if [ -L "$2" ] && [ -d "$2" ]; then rm "$2"; fi
    mv -f "$1" "$2"
  fi
}

receive_file() {
  if [ ! -d "$destination" ] && [ "${destination%/}" = "$destination" ]; then set -- "$1" "$destination"; fi
  make_folder "$(dirname "$2")"
  move_over "$1" "$2"
}

# receive LOAN TO USER: LOAN is the folder that the server has filled from another stage or image, whose USER
# may not exist here.
receive() {
  destination=$2
  if [ -n "$owner" ]; then
    chown -hR "$(owner_and_group "$owner")" "$1"
  else
    chown -hR "$(owner_and_group "${3:-0}")" "$1" 2>/dev/null || chown -hR 0:0 "$1"
  fi
  if [ -n "$mode" ]; then chmod -R "$mode" "$1"; fi
  if [ -d "$1/contents" ]; then
    make_folder "$2"
    each_entry move_over "$1/contents" "${2%/}"
  fi
  each_entry receive_file "$1/files" "${2%/}"
  rm -r "$1"
}

move_if_missing() {
  if ! exists "$2"; then
    mv "$1" "$2"
  elif is_real_folder "$1" && is_real_folder "$2"; then
    each_entry move_if_missing "$1" "$2"
  fi
}

# link_folder FOLDER REAL: what FOLDER has moves to REAL, whose own files win.
link_folder() {
  if is_real_folder "$1"; then each_entry move_if_missing "$1" "$2"; fi
  rm -rf "$1"
  mkdir -p "$(dirname "$1")"
  ln -s "$2" "$1"
}

link_if_missing() { exists "$2" || ln -s "$1" "$2"; }

# hand_over USER FOLDER
hand_over() {
  case $1 in *:*) owner=$1 ;; *) owner=$1:$(id -g "$1" 2>/dev/null || echo 0) ;; esac
  find "$2" -xdev ! -user "${1%%:*}" -exec chown -h "$owner" {} +
}

# as_root_for USER COMMAND...: with that user's home, which stays theirs.
as_root_for() {
  stand_in_for=$1 home=$(home_of "$1")
  shift
  case $home in /home/*) ;; *) exec "$@" ;; esac
  HOME=$home "$@"
  if [ -d "$home" ]; then hand_over "$stand_in_for" "$home"; fi
}
