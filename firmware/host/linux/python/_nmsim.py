"""The way to nmsim from Python, and the signal handlers that send it a thread's call stack."""

import os
import sys
# A test may replace os's functions with mocks.
from posix import close, open as open_descriptor, read

TYPE_CHECKING = False  # Importing typing would slow every interpreter's start.
if TYPE_CHECKING:
    from types import FrameType

MAIN_THREAD_SIGNAL, OTHER_THREAD_SIGNAL = 62, 63
_LIBRARY = os.path.dirname(os.__file__)
_kept: "list[object]" = []
_signals = __import__("_signal")  # The module signal would import enum.
_real_set_wakeup_fd, _has_wakeup_file = _signals.set_wakeup_fd, False


def ask(*fields: object) -> bytes:
    request = "/dev/nmsim-python/" + "\x1f".join(map(str, fields))
    try:
        reply, descriptor = b"", open_descriptor(request.encode("utf-8", "surrogateescape"), os.O_RDONLY)
    except BlockingIOError:  # EALREADY: it is done, and has no reply.
        return b""
    try:
        for part in iter(lambda: read(descriptor, 1 << 16), b""):
            reply += part
    finally:
        close(descriptor)
    return reply


def stop_in(frame: "FrameType | None") -> None:
    import pdb
    pdb.Pdb().set_trace(frame)


def _send_stack(_: int, innermost: "FrameType | None") -> None:
    calls: "list[object]" = []
    frame = innermost
    while frame:
        calls += frame.f_code.co_filename, frame.f_lineno, frame.f_code.co_name
        frame = frame.f_back
    try:
        reply = ask("stack", _LIBRARY, *calls)
    except OSError:
        return
    if reply == b"break":
        stop_in(innermost)


def _hook_other_threads() -> None:
    """Python runs its signal handlers in the main thread alone. This one runs in the thread that was signalled."""
    # Importing ctypes itself would add a tenth to a short run.
    c = __import__("_ctypes")
    function = {"_restype_": None, "_flags_": c.FUNCFLAG_CDECL}
    handler = type("Handler", (c.CFuncPtr,), dict(function, _argtypes_=()))(lambda: _send_stack(0, sys._getframe(1)))
    _kept.append(handler)
    # ctypes would swallow another handler's exception, such as KeyboardInterrupt, so the others wait meanwhile.
    every_signal, restart, no_restorer = b"\xff" * 128, 0x10000000.to_bytes(8, "little"), bytes(8)
    sigaction = type("Function", (c.CFuncPtr,), function)(c.dlsym(c.dlopen(None, os.RTLD_LOCAL), "sigaction"))
    sigaction(OTHER_THREAD_SIGNAL, bytes(handler) + every_signal + restart + no_restorer, None)


def _announce() -> None:
    ask("hooked", not _has_wakeup_file)


def _set_wakeup_fd(*args: object, **options: object) -> object:
    """Python writes each signal that it handles to this file. Ours would fill it, and asyncio would lose its own."""
    global _has_wakeup_file
    result = _real_set_wakeup_fd(*args, **options)
    if _signals.getsignal(MAIN_THREAD_SIGNAL) is _send_stack:
        _has_wakeup_file = True
        _announce()
    return result


def hook() -> None:
    if any(_signals.getsignal(number) != _signals.SIG_DFL for number in (MAIN_THREAD_SIGNAL, OTHER_THREAD_SIGNAL)):
        return
    _signals.signal(MAIN_THREAD_SIGNAL, _send_stack)
    setattr(_signals, "set_wakeup_fd", _set_wakeup_fd)
    try:
        _hook_other_threads()
    except (ImportError, AttributeError):
        pass
    _announce()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_announce)
