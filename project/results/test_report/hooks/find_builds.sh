# shellcheck shell=sh
# Looks in the whole sandbox for what was made of one edited source. It prints "new" if something was made since the
# edit, or else up to three older files that hold the source and that the workspace's watch does not cover.
#   find_builds.sh WORKSPACE SOURCE SINCE KIND..., where no build from before the second SINCE counts, and KIND is:
#     compiled [NAME]        NAME is a word that a build of the source has inside it
#     included               a build has the name of a file that includes the source
#     copied ENDING DIGEST   a copy's path has that ending; DIGEST is of the unedited source
#     includers              prints those files' names instead, but for those that several files have
workspace=$1 path=$2 source=$1/$2 since=$3 kind=$4 name=${5-} digest=${6-}
export LC_ALL=C

search() {
  find / \( -path /proc -o -path /sys -o -path /dev -o -path '/usr/lib*' -o -path /usr/bin -o -path /usr/share \
    -o -path /usr/include -o -name rustup -o -name .rustup -o -name .git -o -name '.sandbox-mcp*' \) -prune \
    -o -type f "$@" 2>/dev/null
}

compiled() {
  search \( -perm -100 -o -name '*.[oa]' -o -name '*.so*' -o -name '*.node' -o -name '*.rlib' -o -name '*.wasm' \
    -o -name '*.class' -o -name '*.jar' -o -name '*.dll' \) "$@" |
    while IFS= read -r file; do
      case $file in
        *.[oa] | *.rlib | *.wasm | *.class | *.jar | *.dll) ;;
        *) [ "$(head -c 4 "$file" | tail -c 3 | tr -d '\0')" = ELF ] || continue ;;
      esac
      printf '%s\n' "$file"
    done
}

unwatched() {
  while IFS= read -r file; do
    case $file in */node_modules/* | */site-packages/*) ;; "$workspace"/*) continue ;; esac
    printf '%s\n' "$file"
  done
}

first_few() { head -n 3 | grep .; }

# Many a package has a build.sh of its own. A copy is the unedited source, or has most of its lines in the edited one.
copies() {
  while IFS= read -r file; do
    lines=$(grep -c '^[[:space:]]*[^#[:space:]]' "$file")
    shared=$(grep '^[[:space:]]*[^#[:space:]]' "$file" | grep -cxFf "$source")
    if [ $((2 * shared)) -gt "$lines" ] || [ "$(sha256sum <"$file" | cut -c 1-64)" = "$digest" ]; then printf '%s\n' "$file"; fi
  done
}

c_family() {
  find "$workspace" \( -name node_modules -o -name site-packages -o -name .git \) -prune -o -type f \( -name '*.[ch]' \
    -o -name '*.[chit]pp' -o -name '*.cc' -o -name '*.hh' -o -name '*.[ch]xx' -o -name '*.in[cl]' \) "$@" 2>/dev/null | sed 's|.*/||'
}

names_of_includers() {
  found=${source##*/} known=''
  while [ "$found" != "$known" ]; do
    known=$found
    lines=$(printf '%s\n' "$known" | sed 's/[][\.*^$]/\\&/g; s,.*,^[[:space:]]*#[[:space:]]*include.*["</]&[">],')
    found=$({ c_family -exec grep -l -e "$lines" {} + && printf '%s\n' "$known"; } | sort -u)
  done
  printf '%s\n' "$found" | grep '\.c[cpx]*$'
}

# Many a library has a util.c of its own. A build of this one has one of its functions too.
defining() {
  functions=$(sed -n 's/^[A-Za-z_][^(;=]*[ *:]\([A-Za-z_][A-Za-z_0-9]\{3,\}\)(.*/\1/p' "$source" | grep -vx main)
  case $kind:$source in compiled:*.c) ;; *) functions='' ;; esac
  while IFS= read -r file; do
    if [ -z "$functions" ] || grep -qwF -e "$functions" "$file"; then printf '%s\n' "$file"; fi
  done
}

finish_if_any() { if grep -q .; then echo new; else false; fi; }

if [ "$kind" = includers ]; then
  c_family -print | sort | uniq -u | grep -xF -e "$(names_of_includers)"
  exit 0
fi
if [ "$kind" = included ]; then name=$(names_of_includers); fi
if [ "$since" != 0 ]; then
  # Only a build that a command has made since then can have seen the source otherwise.
  mark=$(mktemp /tmp/.sandbox-mcp-since-XXXXXX) && touch -d "@$((since - 1))" "$mark"
  if [ -n "$name" ]; then
    case $name in *.class) how=-lF ;; *) how=-lwF ;; esac
    builds=$(compiled -newer "$mark" -exec grep "$how" -e "$name" {} + | unwatched)
    # shellcheck disable=SC3013 # Every such shell has -nt.
    printf '%s\n' "$builds" | while IFS= read -r file; do [ ! "$file" -nt "$source" ] || echo; done | grep -q '' ||
      printf '%s\n' "$builds" | first_few
  fi
  rm "$mark"
elif [ "$kind" = copied ]; then
  search -path "*/$name" ! -path "$source" -newer "$source" -print | copies | finish_if_any ||
    search -path "*/$name" ! -path "/tmp/*/$path" -print | unwatched | copies | first_few
elif [ -n "$name" ]; then
  # In a jar, any byte may follow a name. One with no package must not match another's class.
  case $name in */*.class) how=-lF ;; *.class) how=-lE name="(^|[^[:alnum:]_/])$name" ;; *) how=-lwF ;; esac
  compiled -newer "$source" -exec grep "$how" -e "$name" {} + | unwatched | finish_if_any ||
    compiled -size -65536 -exec grep "$how" -e "$name" {} + | unwatched | defining | first_few ||
    compiled -newer "$source" -print | finish_if_any
else
  compiled -newer "$source" -print | finish_if_any
fi
exit 0
