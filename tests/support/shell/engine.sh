# shellcheck shell=bash
# Chooses the engine for a run and exports it as SANDBOX_TEST_DOCKER_HOST. Needs common.sh, apt.sh,
# build.sh and conda.sh; run from the top of the repository.

stop_what_was_started() {
  [[ ! ${started_cluster:-} ]] || tests/support/test-cluster down "$started_cluster"
  [[ ! ${started_engine:-} ]] || tests/support/test-engine down "$started_engine"
}

use_private_engine() {
  engine_dir=${SANDBOX_TEST_ENGINE_DIR:-/var/lib/sandbox-mcp-test-$EUID}
  # An engine that was running before is somebody's short loop, and stays.
  if ! tests/support/test-engine running "$engine_dir"; then
    say "Starting a private Docker Engine in $engine_dir"
    started_engine=$engine_dir
    trap stop_what_was_started EXIT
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

# Starts a private Kubernetes that has these of the private engine's images.
use_private_cluster() {
  export SANDBOX_TEST_CLUSTER_DIR=${SANDBOX_TEST_CLUSTER_DIR:-/var/tmp/sandbox-mcp-cluster-$EUID}
  if ! tests/support/test-cluster running "$SANDBOX_TEST_CLUSTER_DIR"; then
    say "Starting a private Kubernetes in $SANDBOX_TEST_CLUSTER_DIR"
    started_cluster=$SANDBOX_TEST_CLUSTER_DIR
    trap stop_what_was_started EXIT
    tests/support/test-cluster up "$SANDBOX_TEST_CLUSTER_DIR"
  fi
  docker -H "$SANDBOX_TEST_DOCKER_HOST" save "${@/#/sandbox-test/}" |
    tests/support/test-cluster load "$SANDBOX_TEST_CLUSTER_DIR"
}

# Its network is the tests' own, so nothing can be downloaded from there.
in_cluster() { tests/support/test-cluster run "$SANDBOX_TEST_CLUSTER_DIR" "$@"; }

provide_other_engines() {
  apt_provide ssh:openssh-client runsc:runsc bwrap:bubblewrap /usr/bin/cmake:cmake /usr/bin/make:make /usr/bin/cc:gcc
  apt_install libnss-wrapper python3-venv
  # Not the distribution's, which would start a service on the machine.
  SANDBOX_TEST_SSHD=$(conda_prefix openssh openssh)/bin/sshd
  export SANDBOX_TEST_SSHD
  tests/support/packaged-program "qemu-$(foreign_machine)-static" qemu-user-static qemu-user >/dev/null
  tests/support/test-podman install
}
