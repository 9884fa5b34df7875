"""Python imports this at its start. It installs nmsim's signal handlers, and then gives way to any other so named."""

import sys

import _nmsim

try:
    _nmsim.hook()
except (OSError, ValueError):  # as in a subinterpreter
    pass

_archive = __file__.rpartition("/")[0]
_place, _ours = sys.path.index(_archive), sys.modules.pop(__name__)
del sys.path[_place]
try:
    __import__(__name__)
except ModuleNotFoundError as error:
    if error.name != __name__:
        raise
finally:
    sys.path.insert(_place, _archive)
    sys.modules.setdefault(__name__, _ours)
