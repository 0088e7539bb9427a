# shellcheck shell=bash
# Builds and runs the libFuzzer targets. Needs common.sh, apt.sh and build.sh; run from the top of the repository.

run_fuzzer() {
  local name=$1 seconds=$2 work=$build_dir/$1 runs
  # What is learned goes to the first folder, and the next run starts from there.
  local arguments=("$work/corpus" "tests/fuzz/corpus/$name")
  [[ $name != test_report ]] || arguments+=(tests/unit/test_report/fixtures)
  [[ ! -f tests/fuzz/words/$name.dict ]] || arguments+=("-dict=tests/fuzz/words/$name.dict")
  mkdir -p "$work/corpus"
  say "Fuzzing $name for $seconds s"
  if ! UBSAN_OPTIONS=print_stacktrace=1 "$build_dir/tests/fuzz/fuzz-$name" -max_total_time="$seconds" -timeout=25 \
    -print_final_stats=1 -artifact_prefix="$work/" "${arguments[@]}" 2>"$work/log"; then
    grep -avE '^#[0-9]+[[:space:]]' "$work/log" | tail -n 80 >&2
    return 1
  fi
  runs=$(sed -n 's/^stat::number_of_executed_units: *//p' "$work/log")
  echo "$name: nothing found in $runs executions"
}

# run_fuzzers [SECONDS [TARGET...]]: goes on after a finding, so that one run shows everything.
run_fuzzers() {
  local seconds=${1:-60} names=("${@:2}") name all failed=()
  mapfile -t all < <(basename --suffix=.cpp tests/fuzz/targets/*.cpp)
  [[ $seconds =~ ^[1-9][0-9]*$ ]] || die "not a number of seconds: $seconds. Try: ./dev fuzz 60 ${all[0]}"
  ((${#names[@]})) || names=("${all[@]}")
  for name in "${names[@]}"; do
    [[ -f tests/fuzz/targets/$name.cpp ]] || die "no such target: $name. There are: ${all[*]}"
  done

  install_sanitizers
  build_dir=build-fuzz
  # shellcheck disable=SC2034 # build.sh reads it.
  build_options=(-DSANDBOX_MCP_FUZZ=ON)
  build_targets "${names[@]/#/fuzz-}"
  for name in "${names[@]}"; do run_fuzzer "$name" "$seconds" || failed+=("$name"); done
  ((${#failed[@]} == 0)) ||
    die "found a fault in: ${failed[*]}. Mend it, and copy its input from $build_dir/TARGET/ to tests/fuzz/corpus/TARGET/"
}
