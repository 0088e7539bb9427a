# shellcheck shell=sh
# Tells of the C++ test programs of a run that has ended, in the lines that test_programs.hpp describes.
#   find_test_programs.sh AWK START WORKSPACE
# AWK is test_logs.awk, and START a file that dates the run. Each line of the input has how often the run started a
# program through the system's loader, how often it read that program, and its path.
read_log=$1 start=$2 workspace=$3
export LC_ALL=C

made_by_run() {
  find "$workspace" /tmp \( -name node_modules -o -name CMakeFiles -o -name '.sandbox-mcp*' \) -prune \
    -o -type f -newer "$start" \( "$@" \) -print 2>/dev/null
}

framework_of() {
  [ "$(head -c 4 "$1" | tail -c 3)" = ELF ] || return
  grep -qE ' is a Catch2? v' "$1" && echo catch2 && return
  grep -qE 'TEST_PREMATURE_EXIT_FILE|libgtest\.so' "$1" && echo googletest
}

has_system_loader() { head -c 4096 "$1" | tr '\0' '\n' | grep -qE '^/lib(64)?/ld-'; }

cut_short=$(
  made_by_run -name 'LastTest.log*' -o -path '*/meson-logs/testlog*.txt' -o -name '*.trs' | while IFS= read -r log; do
    case $log in *.trs) log=${log%.trs}.log ;; esac
    echo logged
    awk "$read_log" "$log"
  done | sort -u | while read -r kind program; do
    if [ "$kind" != quiet ]; then
      printf '%s %s\n' "$kind" "$program"
    elif [ "$(framework_of "$program")" = catch2 ]; then
      printf 'cut %s\n' "$program"
    fi
  done
)
[ -z "$cut_short" ] || printf '%s\n' "$cut_short"

# CMake starts a new program to have it list its tests.
lists=$(made_by_run -name '*_tests*.cmake' | while IFS= read -r list; do cat "$list"; done)
sort -rn | while read -r count reads program; do
  if [ -e "$program" ]; then
    framework=$(framework_of "$program") || continue
    # Any read of a static program may have been a start.
    has_system_loader "$program" || count=$reads
    # A build may copy a program before it starts it.
    identity="/${program##*/} $(cksum <"$program")/"
    if [ "$count" = 0 ]; then
      case ${seen-} in *"$identity"*) continue ;; esac
      count=1
    fi
    seen=${seen-}$identity
    case $lists in *"$program"[]\ ]*) use=listed ;; *) use=ran ;; esac
  else
    # Autoconf's probes and libraries are no tests.
    case ${program##*/} in conftest | *.so | *.so.*) continue ;; esac
    use=gone framework=any
    [ "$count" -gt 0 ] || count=$reads
  fi
  while [ "$count" -gt 0 ]; do
    printf '%s %s %s\n' "$use" "$framework" "$program"
    count=$((count - 1))
  done
done
exit 0
