"""RPi.GPIO with nothing behind it: the real one refuses to load off a Pi.

Drivers use it for chip select, which spidev's frames already mark.
"""

from typing import Optional

BOARD, BCM = 10, 11
OUT, IN = 0, 1
LOW, HIGH = 0, 1
PUD_OFF, PUD_DOWN, PUD_UP = 20, 21, 22

_mode: Optional[int] = None


def setmode(mode: int) -> None:
    global _mode
    _mode = mode


def getmode() -> Optional[int]:
    return _mode


def input(channel: int) -> int:
    return LOW


def _ignore(*args: object, **kwargs: object) -> None:
    pass


setup = output = cleanup = setwarnings = _ignore
