"""Appends a runner's events to the job's report, as project/results/test_report/own_reports.hpp describes them."""

from __future__ import annotations

import os
import re
from json import dumps

# Tests may replace the functions of `os`.
from os import getpid, write

VARIABLE = "SANDBOX_TESTS_REPORT"
# CTest, Cargo and Meson set these for their tests, which they count themselves.
OUTER_RUNNERS = ("CTEST_INTERACTIVE_DEBUG_MODE", "CARGO_MANIFEST_DIR", "MESON_TEST_ITERATION")
# The server reads only the first 4,096 bytes of a line.
MAX_FIELD_LENGTH = 300
LIBRARY = re.compile(r"^<|-packages/|/lib/python|/\.sandbox-mcp-")

_running: Run | None = None


class Run:
    def __init__(self, runner: str, path: str) -> None:
        self.runner = runner
        self.path = path
        self.pid = getpid()
        # Tests may replace `open`, or the whole file system.
        self.file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)

    def add(self, event: str, **fields: object) -> None:
        if getpid() != self.pid:
            return
        fields = {key: value[:MAX_FIELD_LENGTH] if isinstance(value, str) else value for key, value in fields.items()}
        line = dumps(dict(fields, runner=self.runner, event=event), ensure_ascii=False) + "\n"
        try:
            write(self.file, line.encode("utf-8", "replace"))
        except OSError:
            pass  # The run then has no end, and so does not pass.

    def end(self, failed: bool, tests_left: int) -> None:
        global _running
        self.add("end", failed=failed, tests_left=tests_left)
        _running = None
        os.environ[VARIABLE] = self.path


def open_run(runner: str) -> Run | None:
    if VARIABLE not in os.environ or any(name in os.environ for name in OUTER_RUNNERS):
        return None
    try:
        return Run(runner, os.environ[VARIABLE])
    except OSError:
        return None


def start(runner: str) -> Run | None:
    """None inside another run: the variable is taken away, so that what a test starts is not counted."""
    global _running
    run = open_run(runner)
    if run:
        del os.environ[VARIABLE]
        run.add("start")
        run.add("counting")
        _running = run
    return run


def note(event: str, name: str) -> None:
    run = _running or open_run("")
    if run:
        run.add(event, name=name)


def innermost(places: list[tuple[str, int]], folder: str) -> dict[str, object]:
    """Of (file, line) pairs, outermost first, the last that is the project's."""
    own = [(file, line) for file, line in places if not LIBRARY.search(str(file))]
    return {"file": os.path.normpath(os.path.join(folder, own[-1][0])), "line": own[-1][1]} if own else {}
