"""The console that a hook shares with its client."""

import ctypes
import msvcrt
import sys

assert sys.platform == "win32"

_LINE_INPUT = 2


def takes_keys() -> bool:
    """Whether there is a console, and it hands over each key without waiting for the line's end."""
    try:
        with open("CONIN$", "rb", 0) as keys:
            handle, mode = ctypes.c_void_p(msvcrt.get_osfhandle(keys.fileno())), ctypes.c_ulong()
            is_known = ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(mode))
    except OSError:
        return False
    return bool(is_known) and not mode.value & _LINE_INPUT
