# shellcheck shell=bash
# What every script here needs: messages, root, and a place for downloads.

# A failure inside $(...) must stop the script too.
shopt -s inherit_errexit

# Debian leaves these off an ordinary user's PATH.
PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin

say() { printf '==> %s\n' "$*" >&2; }

# Says how long the script has run, so that a log shows what each phase took.
phase() { say "$(printf '[%d:%02d]' $((SECONDS / 60)) $((SECONDS % 60))) $*"; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    have sudo || die "this needs root, and sudo is not installed: $*"
    sudo "$@"
  fi
}

cache_dir() {
  local dir=${XDG_CACHE_HOME:-$HOME/.cache}/sandbox-mcp
  mkdir -p "$dir"
  echo "$dir"
}
