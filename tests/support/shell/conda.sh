# shellcheck shell=bash
# Programs that the distribution lacks, or has too old. Needs common.sh and apt.sh.

# Prints the path of the machine's micromamba, or else of its makers' release, which it keeps in the cache.
find_micromamba() {
  local program checksum url=${MICROMAMBA_MIRROR:-https://github.com/mamba-org/micromamba-releases/releases/download}
  command -v micromamba && return
  url+=/2.9.0-0/micromamba-linux-$(uname -m | sed s/x86_64/64/)
  program=$(cache_dir)/micromamba
  if [[ ! -x $program ]]; then
    say "Downloading $url"
    apt_provide curl:curl
    apt_install ca-certificates
    if ! checksum=$(curl -fsSL --retry 2 "$url.sha256") || ! curl -fsSL --retry 2 -o "$program.part" "$url"; then
      die "could not download micromamba; put it on PATH, or set MICROMAMBA_MIRROR"
    fi
    sha256sum --check --status <<<"${checksum:0:64}  $program.part" || die "$url does not match its checksum"
    chmod +x "$program.part"
    mv "$program.part" "$program"
  fi
  echo "$program"
}

# conda_prefix NAME PACKAGE...: prints the folder in the cache that holds those of conda-forge's packages.
conda_prefix() {
  local prefix micromamba
  prefix=$(cache_dir)/$1
  if [[ ! -e $prefix/.complete ]]; then
    micromamba=$(find_micromamba)
    say "Installing ${*:2} in $prefix"
    rm -rf "$prefix"
    "$micromamba" create -q -y -p "$prefix" --override-channels -c conda-forge "${@:2}" >&2
    touch "$prefix/.complete"
  fi
  echo "$prefix"
}
