#!/bin/sh
# Stands in for `node` where a test script replaces NODE_OPTIONS while Node's loads are watched.
folder=${0%/*}
hook=${folder%/*}/loads.cjs
path_after=${PATH##*"$folder:"}
case ${NODE_OPTIONS-} in
  *"$hook"*) ;;
  *)
    export NODE_OPTIONS="--require=$hook${NODE_OPTIONS:+ $NODE_OPTIONS}"
    # What the tests start inherits the hook, and a shell would drop variables with unusual names.
    case ${1##*/} in npm* | npx* | pnpm* | yarn*) ;; *) PATH=${PATH%%"$folder:"*}$path_after ;; esac
    ;;
esac
# What comes before this folder may be another stand-in, which has led here.
real=$(PATH=$path_after command -v node)
if [ -z "$real" ] || [ "$real" = "$0" ]; then
  echo 'node: not found' >&2
  exit 127
fi
exec "$real" "$@"
