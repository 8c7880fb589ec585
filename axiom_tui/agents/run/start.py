"""Becomes the command, with its signals as they would be without us. It is run as a script.

Signals are blocked until here, or Ctrl-C would kill bubblewrap, and the command with it.
"""

import os
import signal
import sys

_CANNOT_RUN, _NOT_FOUND = 126, 127


def main(command: list[str]) -> int:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    try:
        os.execvp(command[0], command)
    except OSError as error:
        print(f"axiom-tui: {command[0]!r} cannot be run: {error.strerror}.", file=sys.stderr)
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _CANNOT_RUN


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
