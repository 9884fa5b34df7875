"""Stand-ins for the Raspberry Pi's modules, for programs under nmsim exec.

This package comes early on the module path, so it gives way to any other RPi but the real one.
"""

import os
import sys
from importlib.machinery import ExtensionFileLoader, PathFinder
from importlib.util import module_from_spec


def _drives_hardware(directories: "list[str]") -> bool:
    """RPi.GPIO is an extension module, and its replacement rpi-lgpio is built on lgpio."""
    for name in ("_GPIO", "GPIO"):
        spec = PathFinder.find_spec(name, directories)
        if spec and spec.origin:
            with open(spec.origin, "rb") as file:
                return isinstance(spec.loader, ExtensionFileLoader) or b"\nimport lgpio" in file.read()
    return False


def _give_way() -> None:
    archive = os.path.dirname(__path__[0])
    spec = PathFinder.find_spec(__name__, [entry for entry in sys.path if entry != archive])
    directories = list(spec and spec.submodule_search_locations or [])
    if spec is None or _drives_hardware(directories):
        return
    if spec.origin and spec.loader:
        sys.modules[__name__] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[__name__])
    else:
        __path__[:0] = directories


_give_way()
