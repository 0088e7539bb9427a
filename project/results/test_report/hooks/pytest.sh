#!/bin/sh
# Stands in for `pytest` where the project's virtual environment has no such program.
exec python -c 'import sys
if sys.path[0] == "":
    del sys.path[0]
import runpy
runpy.run_module("pytest", run_name="__main__", alter_sys=True)' "$@"
