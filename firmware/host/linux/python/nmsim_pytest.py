"""The neuromem fixture for pytest. Each method passes its call to nmsim, which keeps the state and judges the test."""

import builtins
import json
import os
from types import FrameType
from typing import Any, Generator, Iterator, List, NamedTuple, Optional

import pytest

import _nmsim


def _call(*fields: object) -> Any:
    __tracebackhide__ = True
    reply = json.loads(_nmsim.ask(*fields))
    if "raise" in reply:
        raise getattr(builtins, reply["raise"])(reply["message"])
    return reply["value"]


class Finding(NamedTuple):
    rule: str
    level: str
    message: str
    times: int
    file: str
    line: int


class NeuroMem:
    """The chip behind the device files, for one test."""

    def run(self, script: str) -> List[int]:
        """Runs script statements, and raises if one fails. Returns the values of the reads that expect none."""
        __tracebackhide__ = True
        return list(_call("run", script))

    def load(self, path: "str | os.PathLike[str]") -> int:
        """Replaces the neurons with those of a knowledge file, and returns their number."""
        __tracebackhide__ = True
        return int(_call("load", os.path.abspath(path)))

    def fault(self, fault: str, seed: int = 1) -> None:
        """Breaks the hardware until the test ends, as --fault does."""
        __tracebackhide__ = True
        _call("fault", seed, fault)

    def allow(self, *rules: str) -> None:
        """Keeps these rules from failing this test. Their findings are still listed."""
        __tracebackhide__ = True
        for rule in rules:
            _call("allow", rule)

    @property
    def clock(self) -> int:
        """The chip's clocks since the test began."""
        return int(_call("clock"))

    @property
    def findings(self) -> List[Finding]:
        """The test's findings so far."""
        return [Finding(**fields) for fields in _call("findings")]


def _fail_for_findings(request: str) -> None:
    __tracebackhide__ = True
    failure = _call(request)
    if failure:
        pytest.fail(failure, pytrace=False)


@pytest.fixture
def neuromem(request: Any) -> Iterator[NeuroMem]:
    """A fresh NeuroMem chip behind the device files. The test fails for its own findings."""
    __tracebackhide__ = True
    _call("begin", request.node.name)
    yield NeuroMem()
    _fail_for_findings("end")


@pytest.fixture(autouse=True)
def _neuromem_first(request: Any) -> None:
    """A fixture that sets a driver up must find the fresh chip, wherever it stands among the test's arguments."""
    if "neuromem" in request.fixturenames:
        request.getfixturevalue("neuromem")


def _judge_call(item: Any, call: Any) -> Generator[None, Any, None]:
    """Findings fail the test itself, and not its teardown. They also explain an assertion that has failed."""
    failure = call.when == "call" and "neuromem" in getattr(item, "fixturenames", ()) and _call("judge")
    if failure and call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
        item.add_report_section("call", "findings", failure)
    elif failure:
        call.excinfo = type(call).from_call(lambda: pytest.fail(failure, pytrace=False), "call").excinfo
    yield


pytest_runtest_makereport = pytest.hookimpl(hookwrapper=True)(_judge_call)


def pytest_configure(config: Any) -> None:
    _call("session")
    stop_in = _nmsim.stop_in

    def stop_without_capture(frame: Optional[FrameType]) -> None:
        capture = config.pluginmanager.getplugin("capturemanager")
        if capture:
            capture.suspend(in_=True)
        stop_in(frame)

    setattr(_nmsim, "stop_in", stop_without_capture)
