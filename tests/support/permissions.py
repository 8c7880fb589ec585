"""Making file permissions count, also for root."""

import ctypes
import os
import sys
from contextlib import contextmanager

import pytest

_CAPABILITY_VERSION = 0x20080522


@contextmanager
def permissions_count():
    """Root may read anything, so this thread gives that up for a while."""
    if os.geteuid():
        yield
        return
    if sys.platform != "linux":
        pytest.skip("root may read every file")
    libc = ctypes.CDLL(None)
    header, held = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    libc.capget(header, held)
    libc.capset(header, (ctypes.c_uint32 * 6)(0, held[1], held[2], 0, held[4], held[5]))
    try:
        yield
    finally:
        libc.capset(header, held)
