"""RPi.GPIO on nmsim's board. Each function passes its call to nmsim, which keeps the state and raises the errors."""

import builtins
import operator
import os
import threading
import traceback
import warnings
from typing import Any, Callable, Dict, List, Optional, Sequence, Union

VERSION = "0.7.1"
RPI_REVISION = 3
RPI_INFO = {"P1_REVISION": 3, "REVISION": "c03111", "TYPE": "Pi 4 Model B",
            "MANUFACTURER": "Sony UK", "PROCESSOR": "BCM2711", "RAM": "4G"}
UNKNOWN, BOARD, BCM = -1, 10, 11
OUT, IN = 0, 1
LOW, HIGH = 0, 1
PUD_OFF, PUD_DOWN, PUD_UP = 20, 21, 22
RISING, FALLING, BOTH = 31, 32, 33
SERIAL, SPI, I2C, HARD_PWM = 40, 41, 42, 43
_UNSET = -666

_Numbers = Union[int, Sequence[int]]
_Callback = Callable[[int], object]

_module = 0
_warns = True
_callbacks: Dict[int, List[_Callback]] = {}
_callback_thread: Optional[threading.Thread] = None


def _request(text: str) -> Any:
    while True:
        try:
            kind, _, message = os.readlink("/dev/nmsim-gpio/" + text).partition(" ")
        except InterruptedError:
            continue
        if message:
            raise getattr(builtins, kind)(message)
        return None if kind == "None" else int(kind)


def _call(function: str, *args: int) -> Any:
    return _request(("%s %d" + " %d" * len(args)) % (function, _module, *map(operator.index, args)))


def _begin_process() -> None:
    global _module
    _module = _call("import")


def _each(values: _Numbers, name: str = "Channel") -> Sequence[int]:
    items = values if isinstance(values, (list, tuple)) else [values]
    for item in items:
        if not isinstance(item, int):
            raise ValueError(name + " must be an integer or list/tuple of integers")
    return items


def setwarnings(state: bool) -> None:
    global _warns
    _warns = state


def setmode(mode: int) -> None:
    _call("setmode", mode)


def getmode() -> Any:
    return _call("getmode")


def setup(channel: _Numbers, direction: int, pull_up_down: int = PUD_OFF, initial: int = -1) -> None:
    for one in _each(channel):
        _call("setup", one, direction, pull_up_down, initial)


def output(channel: _Numbers, value: _Numbers) -> None:
    channels, values = _each(channel), _each(value, "Value")
    if isinstance(value, int):
        values = [value] * len(channels)
    elif isinstance(channel, int) or len(channels) != len(values):
        raise RuntimeError("Number of channels != number of values")
    for one, level in zip(channels, values):
        _call("output", one, level)


def input(channel: int) -> Any:
    return _call("input", channel)


def gpio_function(channel: int) -> Any:
    return _call("gpio_function", channel)


def cleanup(channel: Optional[_Numbers] = None) -> None:
    found = _call("cleanup_all") if channel is None else sum(_call("cleanup", one) for one in _each(channel))
    if not found and _warns:
        warnings.warn("No channels have been set up yet - nothing to clean up!", RuntimeWarning, stacklevel=2)


def wait_for_edge(channel: int, edge: int, bouncetime: int = _UNSET, timeout: int = -1) -> Any:
    return _call("wait_for_edge", channel, edge, bouncetime, timeout)


def add_event_detect(gpio: int, edge: int, callback: Optional[_Callback] = None, bouncetime: int = _UNSET) -> None:
    _call("add_event_detect", gpio, edge, bouncetime)
    _callbacks[gpio] = []
    if callback is not None:
        add_event_callback(gpio, callback)


def add_event_callback(gpio: int, callback: _Callback) -> None:
    global _callback_thread
    if not callable(callback):
        raise TypeError("Parameter must be callable")
    _callbacks.setdefault(gpio, []).append(callback)
    _call("add_event_callback", gpio)
    if not (_callback_thread and _callback_thread.is_alive()):
        _callback_thread = threading.Thread(target=_run_callbacks, daemon=True)
        _callback_thread.start()


def _run_callbacks() -> None:
    while True:
        channel = _call("next_callback")
        for callback in _callbacks[channel]:
            try:
                callback(channel)
            except Exception:
                traceback.print_exc()


def remove_event_detect(channel: int) -> None:
    _call("remove_event_detect", channel)


def event_detected(channel: int) -> bool:
    return bool(_call("event_detected", channel))


class PWM:
    def __init__(self, channel: int, frequency: float) -> None:
        self._pin = _request("pwm %d %d %g" % (_module, channel, frequency))

    def ChangeDutyCycle(self, dutycycle: float) -> None:
        _request("pwm_duty %d %d %g" % (_module, self._pin, dutycycle))

    def ChangeFrequency(self, frequency: float) -> None:
        _request("pwm_frequency %d %d %g" % (_module, self._pin, frequency))

    def stop(self) -> None:
        _call("pwm_stop", self._pin)

    start = ChangeDutyCycle

    def __del__(self) -> None:
        # The constructor may have failed, or the interpreter be shutting down.
        try:
            self.stop()
        except Exception:
            pass


_begin_process()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_begin_process)
