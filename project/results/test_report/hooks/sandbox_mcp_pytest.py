"""A pytest plugin that reports each result as it comes."""

from __future__ import annotations

import re
from typing import Any

import pytest

import sandbox_mcp_report

FRAME = re.compile(r'^(?:([^\s>].*?\.py):(\d+):(?: |$)|E +File "(.+)", line (\d+))', re.MULTILINE)
MESSAGE = re.compile(r"(?:^E(?: .*)?$\n?)+", re.MULTILINE)
NO_TESTS_COLLECTED = 5


def pytest_configure(config: pytest.Config) -> None:
    run = None if config.getoption("help", False) else sandbox_mcp_report.start("pytest")
    if run:
        config.pluginmanager.register(Reporter(config, run))


class Reporter:
    def __init__(self, config: pytest.Config, run: sandbox_mcp_report.Run) -> None:
        self.config = config
        self.run = run
        self.folder = str(config.invocation_params.dir)
        self.root = str(getattr(config, "rootpath", None) or getattr(config, "rootdir"))
        self.tests_run = 0
        self.broken_files: set[str] = set()
        self.has_started = False

    def pytest_sessionstart(self) -> None:
        self.has_started = True

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            self.run.add("skipped")
        # Each of xdist's workers reports it.
        elif report.failed and report.nodeid not in self.broken_files:
            self.broken_files.add(report.nodeid)
            self.run.add("broken", **self.describe(report))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        is_subtest = hasattr(report, "context")
        if report.failed:
            self.run.add("failed", **self.describe(report))
        elif report.skipped or (report.passed and report.when == "call" and not is_subtest):
            self.run.add(report.outcome)
        is_result = report.when == "call" or (report.when != "teardown" and not report.passed)
        if is_result and not is_subtest and str(report.outcome) != "rerun":
            self.tests_run += 1

    @pytest.hookimpl(trylast=True)  # type: ignore[misc]  # Debian 12's pluggy has no types.
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        planned = 0 if self.config.getoption("collectonly", False) else session.testscollected
        self.run.end(session.exitstatus not in (0, NO_TESTS_COLLECTED), planned - self.tests_run)

    def pytest_unconfigure(self) -> None:
        if not self.has_started:
            self.run.end(False, 0)

    def describe(self, report: pytest.CollectReport | pytest.TestReport) -> dict[str, Any]:
        text = report.longreprtext
        crash = getattr(report.longrepr, "reprcrash", None)
        places = [(self.root + "/" + report.nodeid.partition("::")[0], 0)]
        places += [(found[0] or found[2], int(found[1] or found[3])) for found in FRAME.findall(text)]
        if crash:
            places.append((crash.path, crash.lineno))
        marked = MESSAGE.findall(text)
        message = re.sub(r"(?m)^E", "", marked[-1]) if marked else crash.message if crash else text
        return dict(
            sandbox_mcp_report.innermost(places, self.folder),
            name=self.config.cwd_relative_nodeid(report.nodeid),
            message=" ".join(message.split()),
        )
