# shellcheck shell=bash
# Checks and formats the sources. Needs common.sh, apt.sh, build.sh, conda.sh, node.sh and
# packaging/platforms.sh; run from the top of the repository.

# Prints the files that match the patterns, NUL-separated: tracked ones, and new ones not ignored.
sources() {
  local file
  git ls-files -z --cached --others --exclude-standard -- "$@" | while IFS= read -rd '' file; do
    if [[ -f $file ]]; then printf '%s\0' "$file"; fi
  done
}

shell_sources() {
  local file
  sources | while IFS= read -rd '' file; do
    if [[ $file == *.sh ]] || head -n 1 "$file" | grep -qaE '^#!.*\b(ba)?sh\b'; then printf '%s\0' "$file"; fi
  done
}

# Like xargs, but an empty list fails: a check that saw no file has checked nothing.
with_files() {
  local files
  mapfile -d '' files
  ((${#files[@]})) || die "found no files for: $*"
  printf '%s\0' "${files[@]}" | xargs -0 "$@"
}

clang_format() {
  apt_provide clang-format-19:clang-format-19
  sources '*.cpp' '*.hpp' | with_files clang-format-19 "$@"
}

eslint() {
  use_node_packages
  sources '*.js' '*.mjs' '*.cjs' |
    with_files tests/node_modules/.bin/eslint --config tests/eslint.config.mjs --max-warnings 0 "$@"
}

lint_format() { clang_format --dry-run --Werror; }

backend_folders() { sed -n 's/^ *add_backend(\([a-z_/]*\).*/\1/p' CMakeLists.txt | xargs; }

# Each argument is a row of folders, from the bottom. Prints the includes that run from a folder to one in
# its own row or a higher one.
includes_against() {
  local row folder rows=("$@") higher
  for row; do
    for folder in $row; do
      higher=$(xargs -n 1 <<<"${rows[*]}" | grep -vx "$folder" | paste -sd '|') || continue
      sources "$folder/*.[ch]pp" | with_files grep -Hn '^#include "' | sed -nE "\%:#include \"($higher)/%p"
    done
    rows=("${rows[@]:1}")
  done
}

# The order of docs/architecture.md.
wrong_includes() {
  includes_against guest core 'store project net' "$(backend_folders)" actors protocol app
  includes_against core/{base,os,model,policy,backend}
  includes_against net/{transport,channel,egress}
  includes_against store/{files,tables}
  includes_against project/{host,git,files,changes,merge,history,results,environment}
  sources '*.[ch]pp' ':!guest' ':!tests' | with_files grep -Hn '^#include "' | sed -n '\%"guest/shared/%d; \%"guest/%p'
  sources '*.[ch]pp' ':!actors/framework' ':!tests' | with_files sed -sn '/^#include <caf\//{F;p}'
}

lint_includes() {
  local faults folder
  faults=$(wrong_includes)
  [[ ! $faults ]] || die "these includes run the wrong way:"$'\n'"$faults"
  for folder in $(backend_folders); do
    folder=${folder%%/*}
    grep -qx "!$folder" .dockerignore || die "the server's image would lack $folder/; add !$folder to .dockerignore"
  done
}

lint_workflows() {
  local actionlint
  apt_provide shellcheck:shellcheck
  actionlint=$(conda_prefix actionlint-1.7 actionlint=1.7)/bin/actionlint
  sources '.github/workflows/*' | with_files "$actionlint"
}

lint_shell() {
  apt_provide shellcheck:shellcheck
  shell_sources | with_files shellcheck --external-sources --source-path=SCRIPTDIR
}

lint_javascript() { eslint; }

lint_python() {
  apt_install flake8 mypy python3-pytest
  # The distribution's interpreter, because another on PATH would not see those packages.
  sources '*.py' | with_files /usr/bin/python3 -m flake8
  sources '*.py' ':!tests/bench' | with_files /usr/bin/python3 -m mypy --strict
}

lint_tidy() {
  # 22 leaves the libraries' headers alone, which makes it three times as fast.
  local tidy=clang-tidy-22
  have $tidy || { apt_refresh && [[ $(apt_candidate $tidy) ]]; } || tidy=clang-tidy-19
  apt_provide "$tidy:$tidy"
  # In batches, since most of the time goes to the headers that the files share.
  SANDBOX_BUILD_UNITY=ON configure_build
  apt_provide jq:jq
  # A batch lies in build/, so it has to be told of the tests' own rules.
  jq -j --arg top "$PWD" '.[].file | select(contains("/sandbox-guest.dir/") | not) |
      (ltrimstr($top) | test("^/(tests|build/CMakeFiles/unit-tests.dir)/")) as $is_test |
      "--config-file=\(if $is_test then "tests/" else "" end).clang-tidy\u0000\(.)\u0000"' \
    build/compile_commands.json | with_files -n 2 -P "$(nproc)" "$tidy" -p build --quiet
  # The path analyser looks at no file that another includes.
  sources 'guest/*.cpp' | with_files -I {} -P "$(nproc)" "$tidy" --quiet {} -- -std=c++20 -I.
  tidy_for_macos "$tidy"
}

# Zig has the headers. It sets their switches itself when it compiles.
tidy_for_macos() {
  local headers
  headers=$(zig_prefix)/lib/zig
  sources 'core/os/macos/*.cpp' 'core/os/portable/*.cpp' | with_files -I {} -P "$(nproc)" "$1" --quiet {} -- \
    -std=c++20 -I. --target=arm64-apple-macos14 -nostdlibinc -isystem "$headers/libcxx/include" \
    -idirafter "$headers/libc/include/any-macos-any" -D_LIBCPP_{ABI_VERSION=1,ABI_NAMESPACE=__1,PSTL_BACKEND_SERIAL} \
    -D_LIBCPP_HAS_{THREADS,MONOTONIC_CLOCK,FILESYSTEM,LOCALIZATION,WIDE_CHARACTERS}=1 \
    -D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE
}

# Runs the named checks, or all, and goes on after a failure so that one run shows everything.
check_sources() {
  local check failed=()
  (($#)) || set -- format includes shell workflows javascript python tidy
  for check; do [[ $(type -t "lint_$check") == function ]] || die "no such check: $check"; done
  apt_provide git:git
  for check; do
    phase "Lint: $check"
    # Not `check || ...`, which would turn errexit off inside the check.
    set +e
    (
      set -e
      "lint_$check"
    )
    # shellcheck disable=SC2181
    (($? == 0)) || failed+=("$check")
    set -e
  done
  ((${#failed[@]} == 0)) || die "lint failed: ${failed[*]}"
}

format_sources() {
  apt_provide git:git
  clang_format -i
  eslint --fix
}
