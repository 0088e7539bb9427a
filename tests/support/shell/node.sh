# shellcheck shell=bash
# Node and npm, for the tests and for their images. Needs common.sh and apt.sh.

download_node() (
  local major=$1 dir=$2 arch downloads checksum tarball
  local release=${NODEJS_ORG_MIRROR:-https://nodejs.org/dist}/latest-v$major.x
  case $(uname -m) in
    x86_64) arch=x64 ;;
    aarch64) arch=arm64 ;;
    *) die "no Node download is known for $(uname -m); install Node $major or micromamba" ;;
  esac
  apt_provide curl:curl
  apt_install ca-certificates
  downloads=$(mktemp -d)
  trap 'rm -rf "$downloads"' EXIT
  curl -fsSL --retry 2 -o "$downloads/sums" "$release/SHASUMS256.txt"
  read -r checksum tarball < <(grep -E "  node-v[0-9.]+-linux-$arch\.tar\.gz$" "$downloads/sums") ||
    die "$release lists no Node for linux-$arch"
  curl -fsSL --retry 2 -o "$downloads/$tarball" "$release/$tarball"
  sha256sum --check --status <<<"$checksum  $downloads/$tarball" || die "$tarball does not match its checksum"
  mkdir -p "$dir"
  tar -xzf "$downloads/$tarball" -C "$dir" --strip-components=1 --no-same-owner
)

# install_node MAJOR DIR PREFIX: lays Node out in DIR, to be run from PREFIX.
install_node() {
  if have micromamba; then
    # conda-forge programs record their prefix.
    micromamba create -q -y -p "$2" --relocate-prefix "$3" --override-channels -c conda-forge "nodejs=$1" >&2
  else
    download_node "$1" "$2"
  fi
}

node_major() { node -p 'parseInt(process.versions.node)'; }

# Prints the folder of a Node 22 that is kept apart from the machine's own.
cached_node() {
  local dir
  dir=$(cache_dir)/node
  if [[ ! -x $dir/bin/node ]]; then
    say "Installing Node 22 in $dir"
    rm -rf "$dir.part"
    install_node 22 "$dir.part" "$dir"
    mv -T "$dir.part" "$dir"
  fi
  "$dir/bin/node" --version >/dev/null || die "the Node in $dir does not run; delete that folder and try again"
  echo "$dir"
}

# Puts Node 20 or later on PATH, leaving the machine's own as it is.
use_node() {
  have node && have npm && (($(node_major) >= 20)) && return
  PATH=$(cached_node)/bin:$PATH
}

# The conformance suite and the Inspector need it. Their tests look in the cache. Call use_node first.
provide_node_22() { (($(node_major) >= 22)) || cached_node >/dev/null; }

# use_node_packages [DIR]: readies node_modules there, or in tests. Run from the top of the repository.
# shellcheck disable=SC2120
use_node_packages() {
  local dir=${1:-tests}
  use_node
  [[ $dir/node_modules/.package-lock.json -nt $dir/package-lock.json ]] && return
  say "Installing the npm packages of $dir"
  npm ci --prefix "$dir" --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error >&2
}
