# shellcheck shell=sh
# Looks in the whole sandbox for what was made of one edited source. It prints "new" if something was made since the
# edit, or else up to three older files that hold the source and that the workspace's watch does not cover.
#   find_builds.sh WORKSPACE SOURCE compiled [NAME]   NAME is a word that a build of the source has inside it
#   find_builds.sh WORKSPACE SOURCE copied ENDING     ENDING is how the path of a copy ends
workspace=$1 source=$1/$2 kind=$3 name=${4-}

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
  done | head -n 3 | grep .
}

finish_if_any() { if grep -q .; then echo new; else false; fi; }

if [ "$kind" = copied ]; then
  search -path "*/$name" ! -path "$source" -newer "$source" -print | finish_if_any ||
    search -path "*/$name" -print | unwatched
elif [ -n "$name" ]; then
  compiled -newer "$source" -exec grep -lwF -e "$name" {} + | finish_if_any ||
    compiled -size -65536 -exec grep -lwF -e "$name" {} + | unwatched ||
    compiled -newer "$source" -print | finish_if_any
else
  compiled -newer "$source" -print | finish_if_any
fi
exit 0
