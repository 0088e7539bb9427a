# shellcheck shell=bash
# Runs tests under ASan and UBSan. Needs common.sh and build.sh; run from the top of the repository.

# with_sanitizers CMD...: fails if CMD does, or if any process left a report, whatever its test made of that.
with_sanitizers() {
  local status reports
  [[ ! ${SANDBOX_TEST_BINARY:-} ]] || die "--sanitize builds a server of its own; unset SANDBOX_TEST_BINARY"
  install_sanitizers
  build_dir=build-sanitize
  # shellcheck disable=SC2034 # build.sh reads it.
  build_options=(-DSANDBOX_MCP_SANITIZE=ON -DSANDBOX_MCP_WERROR=ON)
  export SANDBOX_TEST_SANITIZED=1
  # The programs know this folder from tests/support/sanitizer_options.cpp.
  rm -rf "$build_dir/reports"
  mkdir -p "$build_dir/reports"

  # Not `CMD || ...`, which would turn errexit off inside it.
  set +e
  (
    set -e
    "$@"
  )
  status=$?
  set -e

  shopt -s nullglob
  reports=("$build_dir"/reports/*)
  ((${#reports[@]})) || return "$status"
  tail --verbose --lines=+1 "${reports[@]}" >&2
  die "the sanitizers reported on ${#reports[@]} of the processes; see above, or $build_dir/reports"
}
