# shellcheck shell=bash
# Programs that the distribution lacks, or has too old. Needs common.sh.

# conda_prefix NAME PACKAGE...: prints the folder in the cache that holds those of conda-forge's packages.
conda_prefix() {
  local prefix
  prefix=$(cache_dir)/$1
  if [[ ! -e $prefix/.complete ]]; then
    have micromamba || die "these tests take ${*:2} from conda-forge; put micromamba on PATH"
    say "Installing ${*:2} in $prefix"
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "${@:2}" >&2
    touch "$prefix/.complete"
  fi
  echo "$prefix"
}
