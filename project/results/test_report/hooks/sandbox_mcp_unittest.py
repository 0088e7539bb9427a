"""Has unittest's runner report each result as it comes."""

from __future__ import annotations

import os
import re
import traceback

import sandbox_mcp_report

# This is loaded while unittest is, so it cannot import that.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable
    from unittest import TestCase, TestResult, TestSuite, TextTestRunner

FRAME = re.compile(r'File "(.+)", line (\d+)')
DID_NOT_LOAD = "unittest.loader._FailedTest."


def watch(runner_class: type[TextTestRunner]) -> None:
    run_tests = runner_class.run

    def run(runner: TextTestRunner, tests: TestCase | TestSuite) -> TestResult:
        report = sandbox_mcp_report.start("unittest")
        if not report:
            return run_tests(runner, tests)
        make_result, reporter = runner._makeResult, Reporter(report)
        setattr(runner, "_makeResult", lambda: reporter.listen_to(make_result()))
        planned = tests.countTestCases()
        try:
            result = run_tests(runner, tests)
        finally:
            delattr(runner, "_makeResult")
        report.end(not result.wasSuccessful(), planned - result.testsRun if result.shouldStop else 0)
        return result

    setattr(runner_class, "run", run)


class Reporter:
    def __init__(self, run: sandbox_mcp_report.Run) -> None:
        self.run = run
        self.folder = os.getcwd()
        self.last_failed: TestCase | None = None

    def listen_to(self, result: TestResult) -> TestResult:
        def listen(method: str, listener: Callable[..., object]) -> None:
            original = getattr(result, method)

            def both(*arguments: object, **named: object) -> object:
                listener(*arguments)
                return original(*arguments, **named)

            setattr(result, method, both)

        listen("addSuccess", lambda *_: self.run.add("passed"))
        listen("addSkip", lambda *_: self.run.add("skipped"))
        listen("addExpectedFailure", lambda *_: self.run.add("skipped"))
        listen("addFailure", lambda test, error, *_: self.add_failure(test, test, error))
        listen("addError", lambda test, error, *_: self.add_failure(test, test, error))
        listen("addSubTest", lambda test, part, error: self.add_failure(test, part, error) if error else None)
        listen("addUnexpectedSuccess", self.add_unexpected_success)
        return result

    def add_unexpected_success(self, test: TestCase) -> None:
        self.run.add("failed", name=test.id(), message="passed, though expected to fail")

    def add_failure(self, test: TestCase, part: TestCase, error: Any) -> None:
        name = part.id()
        event = "failed_again" if test is self.last_failed else "failed"
        self.last_failed = test
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error[2])]
        message = "".join(traceback.format_exception_only(error[0], error[1]))
        # A class's or a module's set-up is named as in "setUpClass (test_cart.Cart)".
        fixture = re.match(r"(\w+) \((.*)\)$", name)
        if name.startswith(DID_NOT_LOAD):
            # The real error is there only as text.
            event, name = "broken", name[len(DID_NOT_LOAD):]
            places = [(file, int(line)) for file, line in FRAME.findall(message)]
            message = message.strip().splitlines()[-1]
        elif fixture:
            event, name = "broken", fixture.group(2) + "." + fixture.group(1)
        self.run.add(event, name=name, message=message, **sandbox_mcp_report.innermost(places, self.folder))
