# shellcheck shell=sh
# Looks in the whole sandbox for what was made of one edited source. It prints "new" if something was made since the
# edit, or else up to three older files that hold the source and that the workspace's watch does not cover.
#   find_builds.sh WORKSPACE SOURCE compiled [NAME]        NAME is a word that a build of the source has inside it
#   find_builds.sh WORKSPACE SOURCE included               a build has the name of a file that includes the source
#   find_builds.sh WORKSPACE SOURCE copied ENDING DIGEST   a copy's path has that ending; DIGEST is of the unedited source
workspace=$1 source=$1/$2 kind=$3 name=${4-} digest=${5-}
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

# Of the files that mention any of the names, which are one to a line.
names_of_includers() {
  find "$workspace" \( -name node_modules -o -name site-packages \) -prune -o -type f \( -name '*.[ch]' -o -name '*.[ch]pp' \
    -o -name '*.cc' -o -name '*.hh' -o -name '*.[ch]xx' \) -exec grep -lwF -e "$1" {} + 2>/dev/null | sed 's|.*/||'
}

finish_if_any() { if grep -q .; then echo new; else false; fi; }

if [ "$kind" = included ]; then
  name=$(names_of_includers "$(names_of_includers "${source##*/}" && printf %s "${source##*/}")" | grep '\.c[cpx]*$')
fi
if [ "$kind" = copied ]; then
  search -path "*/$name" ! -path "$source" -newer "$source" -print | copies | finish_if_any ||
    search -path "*/$name" -print | unwatched | copies | first_few
elif [ -n "$name" ]; then
  # In a jar, any byte may follow a name. One with no package must not match another's class.
  case $name in */*.class) how=-lF ;; *.class) how=-lE name="(^|[^[:alnum:]_/])$name" ;; *) how=-lwF ;; esac
  compiled -newer "$source" -exec grep "$how" -e "$name" {} + | unwatched | finish_if_any ||
    compiled -size -65536 -exec grep "$how" -e "$name" {} + | unwatched | first_few ||
    compiled -newer "$source" -print | finish_if_any
else
  compiled -newer "$source" -print | finish_if_any
fi
exit 0
