"""Real processes that die, and system calls that fail, at a chosen step."""

import errno
import gc
import itertools
import os
import signal
import sqlite3
import traceback
from contextlib import contextmanager
from functools import partial

import pytest

from tests.support.writes import before_step

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

_CALLS = ("mkdir", "rmdir", "link", "unlink", "replace", "write", "fchmod", "ftruncate", "fsync")
_NEED_SPACE = ("create", "mkdir", "write", "commit")


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def fail(code):
    raise OSError(code, os.strerror(code))


def full_disk():
    fail(errno.ENOSPC)


@contextmanager
def watching_steps(before):
    """Call `before` with the name of each change to the disk, each sync and each commit."""

    class Connection(sqlite3.Connection):
        def commit(self):
            try:
                before("commit")
            except OSError as error:
                raise sqlite3.OperationalError(error.strerror) from None
            super().commit()

    def watched(real, name, *arguments, **options):
        if name != "create" or arguments[1] & os.O_CREAT:
            before(name)
        return real(*arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        for name in _CALLS:
            patch.setattr(os, name, partial(watched, getattr(os, name), name))
        patch.setattr(os, "open", partial(watched, os.open, "create"))
        patch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Connection))
        yield


def at_step(number, fault):
    counter = itertools.count()

    def before(name):
        if next(counter) == number:
            fault()

    return watching_steps(before)


def disk_full_from_step(number):
    """That step fails, and so does each later one that needs space."""
    counter = itertools.count()

    def before(name):
        step = next(counter)
        if step == number or (step > number and name in _NEED_SPACE):
            full_disk()

    return watching_steps(before)


def killed(action):
    """Run the action in a child process, and say whether that was killed before its end."""
    pid = os.fork()
    if pid == 0:
        gc.disable()  # a collection would copy every page of the parent
        try:
            action()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return code != 0


def killed_at_step(number, action):
    def doomed():
        with at_step(number, die):
            action()

    return killed(doomed)


def crash_before(activity, index, operation, *arguments):
    assert killed(lambda: operation(*arguments, before_step(activity, index, die)))
