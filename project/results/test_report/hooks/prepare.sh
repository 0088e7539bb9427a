# shellcheck shell=sh disable=SC2154
# Runs in a test job's own shell, ahead of its command. hooks.cpp puts `_hooks`, a folder outside the workspace,
# and `_write_hooks`, which fills a folder, before this text. It must suit bash, dash and busybox.

_has() { command -v "$1" >/dev/null 2>&1; }

# Sets `_found` to the first folder, from here up to the workspace's top, for which the given check sets it.
_look_upwards() {
  _found='' _folder=$PWD
  while :; do
    "$1" "$_folder"
    [ -z "$_found" ] || return 0
    case $_folder in "$SANDBOX_TESTS_WORKSPACE"/*) _folder=${_folder%/*} ;; *) return 1 ;; esac
  done
}

_find_venv() {
  for _venv in "$1/.venv" "$1/venv" "$1"/* "$1"/.[!.]*; do
    case ${_venv##*/} in *doc* | *lint*) continue ;; esac
    if [ -f "$_venv/pyvenv.cfg" ] && [ -x "$_venv/bin/python" ]; then
      _found=$_venv
      return
    fi
  done
}

_find_uv_project() { if [ -f "$1/uv.lock" ]; then _found=$1; fi; }

_find_poetry_project() {
  if [ -f "$1/poetry.lock" ] || grep -qs '^\[tool\.poetry' "$1/pyproject.toml"; then _found=$1; fi
}

_activate() {
  # The image's pytest would run under the image's Python.
  if [ ! -x "$1/bin/pytest" ] && _has pytest; then PATH=$_hooks/venv:$PATH; fi
  export VIRTUAL_ENV="$1" PATH="$1/bin:$PATH"
  unset PYTHONHOME
}

_use_nearest_venv() {
  if _look_upwards _find_venv && [ "$_found" != "$_nearest_venv" ]; then
    _nearest_venv=$_found
    _activate "$_found"
  fi
}

# As in `pytest backend`.
_use_venv_of_named_folder() {
  for _folder in *; do
    case "$SANDBOX_TESTS_COMMAND " in *test*" $_folder"[/\ ]*) _find_venv "$PWD/$_folder" ;; esac
    [ -z "$_found" ] || break
  done
  if [ -n "$_found" ]; then _activate "$_found"; fi
}

# Should the command lose the hooks, Python would import this copy instead of the workspace.
_note_installed_copy() {
  for _record in "${VIRTUAL_ENV:-/usr/local}"/lib/python*/*-packages/*.dist-info/direct_url.json \
    "${HOME-}"/.local/lib/python*/*-packages/*.dist-info/direct_url.json; do
    if [ -f "$_record" ] && grep -qF "\"file://$SANDBOX_TESTS_WORKSPACE" "$_record" && ! grep -q editable "$_record"; then
      echo '{"event":"has_installed_copy"}' >>"$SANDBOX_TESTS_REPORT"
    fi
  done
}

# A package that was installed by hand after the last edit of the project's files stays.
_needs_uv_sync() {
  for _packages in "$_nearest_venv"/lib/*/site-packages; do
    # shellcheck disable=SC3013 # Every such shell has -nt.
    [ -z "$_nearest_venv" ] || [ "$1/pyproject.toml" -nt "$_packages" ] || [ "$1/uv.lock" -nt "$_packages" ]
    return
  done
}

_is_installed() {
  for _folder in "${HOME-}/.cargo" /usr/local/go "${JAVA_HOME-}"; do
    if [ -x "$_folder/bin/$1" ]; then return; fi
  done
  _has "$1"
}

# Calls the function with the names of each runner, the program that it needs, and a pattern for its files.
_for_each_runner() {
  "$1" cargo cargo Cargo.toml
  "$1" go go go.mod
  "$1" ctest ctest CMakeLists.txt
  "$1" maven java pom.xml
  "$1" gradle java '*.gradle*'
  "$1" meson meson meson.build
  "$1" automake make Makefile.am
  "$1" bun bun '*.[jt]s*'
  "$1" ava node package.json
  "$1" 'rspec minitest' ruby '*.rb'
  "$1" 'googletest catch2 doctest' c++ '*.c[cpx+]*'
}

_seek_files_of() {
  _is_installed "$2" || return 0
  for _file in "$PWD"/$3; do
    if [ -e "$_file" ]; then return; fi
  done
  _sought="$_sought $3"
}

# Takes the patterns that a file has out of `_sought`. Each search covers all that are left.
_search_workspace() {
  while [ -n "$_sought" ]; do
    set --
    for _pattern in $_sought; do set -- "$@" -o -name "$_pattern"; done
    shift
    _file=$(find "$SANDBOX_TESTS_WORKSPACE" \( -name node_modules -o -name .venv \) -prune -o \( "$@" \) -print | head -n 1)
    [ -n "$_file" ] || return 0
    _left=''
    for _pattern in $_sought; do
      # shellcheck disable=SC2254 # It is a pattern.
      case ${_file##*/} in $_pattern) ;; *) _left="$_left $_pattern" ;; esac
    done
    # After a path with a line break, none is known to be missing.
    [ "$_left" != "$_sought" ] || _left=''
    _sought=$_left
  done
}

# What looks like the output of a runner that lacks its program or its manifest was printed by a test.
_note_if_absent() {
  if ! _is_installed "$2" || case "$_sought " in *" $3 "*) ;; *) false ;; esac; then
    # shellcheck disable=SC2086 # It may name several.
    printf '{"event":"absent","name":"%s"}\n' $1
  elif [ "$1" = ctest ]; then
    printf '%s\n' "$SANDBOX_TESTS_WORKSPACE" /tmp "${HOME:-/tmp}" >"$SANDBOX_TESTS_REPORT.ctest"
  fi
}

_note_absent_runners() (
  _sought=''
  _for_each_runner _seek_files_of
  set -f
  _search_workspace
  _for_each_runner _note_if_absent
  : >"$SANDBOX_TESTS_REPORT.start"
) 2>/dev/null >>"$SANDBOX_TESTS_REPORT"

_use_python_environment() {
  _nearest_venv='' _given_path=:$PATH:
  _use_nearest_venv
  # An environment that the sandbox was set up with is complete, and there may be no network to sync it from.
  case $_given_path in *":${_nearest_venv:-none}/bin:"*)
    export UV_NO_SYNC="${UV_NO_SYNC:-1}"
    return
    ;;
  esac
  [ -n "$_nearest_venv" ] || _use_venv_of_named_folder
  case $SANDBOX_TESTS_COMMAND in *'uv '* | *'poetry '*) return ;; *pytest* | *python*) ;; *) return ;; esac
  if _has uv && [ -z "${UV_SYSTEM_PYTHON-}" ] && _look_upwards _find_uv_project && _needs_uv_sync "$_found"; then
    _prefix=$(uv run python -c 'import sys; print(sys.prefix)') || exit
    _activate "$_prefix"
  elif [ -z "$_nearest_venv" ] && _has poetry && _look_upwards _find_poetry_project; then
    if _prefix=$(poetry env info --path 2>/dev/null) && [ -x "$_prefix/bin/python" ]; then _activate "$_prefix"; fi
  fi
}

_sets_node_options() {
  case $SANDBOX_TESTS_COMMAND in *NODE_OPTIONS*) return ;; esac
  grep -qs '"test.*NODE_OPTIONS' package.json packages/*/package.json apps/*/package.json
}

_use_hooks() {
  export PYTHONPATH="$_hooks/python${PYTHONPATH:+:$PYTHONPATH}"
  if [ -n "${SANDBOX_TESTS_LOADS-}" ]; then
    NODE_OPTIONS="--require=$_hooks/loads.cjs${NODE_OPTIONS:+ $NODE_OPTIONS}"
    if _has node && _sets_node_options; then PATH=$_hooks/node:$PATH; fi
  fi
  export NODE_OPTIONS="--require=$_hooks/node.cjs${NODE_OPTIONS:+ $NODE_OPTIONS}"
  export RUBYOPT="-r$_hooks/ruby.rb${RUBYOPT:+ $RUBYOPT}"
  # A command that sets these variables itself would lose the hooks.
  case $SANDBOX_TESTS_COMMAND in *PYTHONPATH=*)
    for _program in pytest python python3; do
      if _has "$_program"; then
        eval "$_program() { PYTHONPATH=\$_hooks/python\${PYTHONPATH:+:\$PYTHONPATH} command $_program \"\$@\"; }"
      fi
    done
    ;;
  esac
  case $SANDBOX_TESTS_COMMAND in
    */go\ test*) export GOFLAGS="-v${GOFLAGS:+ $GOFLAGS}" ;;
    *PATH=*go\ test*) go() { "$_hooks/go/go" "$@"; } ;;
    *) _has go || return 0 ;;
  esac
  if _has go; then PATH=$_hooks/go:$PATH; fi
  SANDBOX_TESTS_OUTPUT=$(readlink "/proc/$$/fd/1" 2>/dev/null)
  export SANDBOX_TESTS_OUTPUT
}

# The folder appears whole, since another job may be doing the same.
if [ ! -d "$_hooks" ]; then
  (umask 022 && _write_hooks "$_hooks.$$" && mv "$_hooks.$$" "$_hooks") 2>/dev/null
fi
_use_python_environment
_note_installed_copy
_note_absent_runners
if [ -d "$_hooks" ]; then _use_hooks; fi
cd() { command cd "$@" && _use_nearest_venv; }
# shellcheck disable=SC3044 # A shell without it fails either way.
pushd() { command pushd "$@" && _use_nearest_venv; }
unset SANDBOX_TESTS_COMMAND
