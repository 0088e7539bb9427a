# shellcheck shell=bash
# Chooses the engine for a run and exports it as SANDBOX_TEST_DOCKER_HOST. Needs common.sh; run
# from the top of the repository.

use_private_engine() {
  engine_dir=${SANDBOX_TEST_ENGINE_DIR:-/var/lib/sandbox-mcp-test-$EUID}
  # An engine that was running before is somebody's short loop, and stays.
  if ! tests/support/test-engine running "$engine_dir"; then
    say "Starting a private Docker Engine in $engine_dir"
    trap 'tests/support/test-engine down "$engine_dir"' EXIT
  fi
  SANDBOX_TEST_DOCKER_HOST=$(tests/support/test-engine up "$engine_dir")
  export SANDBOX_TEST_DOCKER_HOST
}

# Fails unless the server finds a local engine by itself, as it will when a client starts it.
use_own_engine() {
  local state host
  have docker || return 1
  state=$(mktemp -d)
  host=$(SANDBOX_MCP_STATE_DIR=$state "${SANDBOX_TEST_BINARY:-build/sandbox-mcp}" --check 2>/dev/null |
    node -p 'JSON.parse(fs.readFileSync(0)).docker_host') || host=
  rm -rf "$state"
  [[ $host == unix://* ]] || return 1
  say "Using your engine at $host"
  export SANDBOX_TEST_DOCKER_HOST=$host
}

use_images() { DOCKER_HOST=$SANDBOX_TEST_DOCKER_HOST tests/support/test-images "$@"; }
