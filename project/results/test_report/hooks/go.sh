#!/bin/sh
# Stands in for `go` during a test job, since plain `go test` does not count its tests.

# From here on, `go` is the real one.
case :$PATH: in *":${0%/*}:"*)
  rest=:$PATH:
  rest=${rest%%":${0%/*}:"*}:${rest#*":${0%/*}:"}
  rest=${rest#:}
  PATH=${rest%:}
  ;;
esac
[ "$1" = test ] || exec go "$@"
shift
# What a Go test starts is no run of its own.
unset SANDBOX_TESTS_REPORT

verbose=false
for argument; do
  case $argument in
    -json* | --json* | -c | -n | -h | -help | --help | -list* | -bench | -bench=* | -fuzz | -fuzz=* | -C*) exec go test "$@" ;;
    -v | --v | -v=true | -test.v) verbose=true ;;
  esac
done
case " ${GOFLAGS-} " in *' -v '*) verbose=true ;; esac
# Go's cache knows nothing of the files that a test's child process reads, and would repeat an old pass.
case " ${GOFLAGS-} " in *' -count'*) ;; *) set -- -count=1 "$@" ;; esac

# The server turns events back into text, but only those that reach it directly.
if [ -z "$SANDBOX_TESTS_OUTPUT" ] || [ "$(readlink "/proc/$$/fd/1")" != "$SANDBOX_TESTS_OUTPUT" ]; then
  exec go test -v "$@"
fi
printf '{"Action":"sandbox-mcp","Verbose":%s}\n' "$verbose"
exec go test -json "$@"
