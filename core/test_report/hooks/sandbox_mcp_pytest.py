"""A pytest plugin that reports each result as it comes."""

import re

import pytest

import sandbox_mcp_report

FRAME = re.compile(r'^(?:([^\s>].*?\.py):(\d+):(?: |$)|E +File "(.+)", line (\d+))', re.MULTILINE)
MESSAGE = re.compile(r"(?:^E(?: .*)?$\n?)+", re.MULTILINE)
NO_TESTS_COLLECTED = 5


def pytest_configure(config):
    run = None if config.getoption("help", False) else sandbox_mcp_report.start("pytest")
    if run:
        config.pluginmanager.register(Reporter(config, run))


class Reporter:
    def __init__(self, config, run):
        self.config = config
        self.run = run
        self.folder = str(config.invocation_params.dir)
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.tests_run = 0
        self.broken_files = set()
        self.session = None

    def pytest_sessionstart(self, session):
        self.session = session

    def pytest_collectreport(self, report):
        if report.skipped:
            self.run.add("skipped")
        # Each of xdist's workers reports it.
        elif report.failed and report.nodeid not in self.broken_files:
            self.broken_files.add(report.nodeid)
            self.run.add("broken", **self.describe(report))

    def pytest_runtest_logreport(self, report):
        is_subtest = hasattr(report, "context")
        if report.failed:
            self.run.add("failed", **self.describe(report))
        elif report.skipped or (report.passed and report.when == "call" and not is_subtest):
            self.run.add(report.outcome)
        is_result = report.when == "call" or (report.when != "teardown" and not report.passed)
        if is_result and not is_subtest and report.outcome != "rerun":
            self.tests_run += 1

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session):
        planned = 0 if self.config.getoption("collectonly", False) else session.testscollected
        self.run.end(session.exitstatus not in (0, NO_TESTS_COLLECTED), planned - self.tests_run)

    def pytest_unconfigure(self):
        if not self.session:
            self.run.end(False, 0)

    def describe(self, report):
        text = report.longreprtext
        crash = getattr(report.longrepr, "reprcrash", None)
        places = [(self.root + "/" + report.nodeid.partition("::")[0], 0)]
        places += [(found[0] or found[2], found[1] or found[3]) for found in FRAME.findall(text)]
        if crash:
            places.append((crash.path, crash.lineno))
        marked = MESSAGE.findall(text)
        message = re.sub(r"(?m)^E", "", marked[-1]) if marked else crash.message if crash else text
        return dict(
            sandbox_mcp_report.innermost(places, self.folder),
            name=self.config.cwd_relative_nodeid(report.nodeid),
            message=" ".join(message.split()),
        )
