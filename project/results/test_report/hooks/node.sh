#!/bin/sh
# Stands in for `node` while its loads are watched, since a test script may replace NODE_OPTIONS.
hook=${0%/node/node}/loads.cjs
case ${NODE_OPTIONS-} in *"$hook"*) ;; *) export NODE_OPTIONS="--require=$hook${NODE_OPTIONS:+ $NODE_OPTIONS}" ;; esac

# Only what comes after this folder, since what comes before may be another stand-in, which has led here.
real=$(PATH=${PATH#*"${0%/*}:"} command -v node)
if [ -z "$real" ] || [ "$real" = "$0" ]; then
  echo 'node: not found' >&2
  exit 127
fi
exec "$real" "$@"
