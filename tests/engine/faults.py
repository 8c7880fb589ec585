"""Real processes that die, and system calls that fail, at a chosen point."""

import errno
import gc
import itertools
import os
import signal
import traceback

import pytest

from tests.engine.driving import before_step

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

_MUTATIONS = ("mkdir", "rmdir", "link", "unlink", "replace", "write", "fchmod", "ftruncate")


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def full_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def at_mutation(patch, number, fault):
    """Call `fault` before the numbered change to the file system. Returns the calls it hit."""
    counter, hit = itertools.count(), []

    def watch(name, mutates=lambda *arguments: True):
        real = getattr(os, name)

        def watched(*arguments, **options):
            if mutates(*arguments) and next(counter) == number:
                hit.append(name)
                fault()
            return real(*arguments, **options)

        patch.setattr(os, name, watched)

    for name in _MUTATIONS:
        watch(name)
    watch("open", lambda path, flags, *rest: flags & os.O_CREAT)
    return hit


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


def killed_at_mutation(number, action):
    def doomed():
        at_mutation(pytest.MonkeyPatch(), number, die)
        action()

    return killed(doomed)


def crash_before(activity, index, operation, *arguments):
    assert killed(lambda: operation(*arguments, before_step(activity, index, die)))
