"""The process that evaluates expressions. It answers requests until its standard input closes."""

import os
import pickle
import sys
from importlib import import_module

from axiom_tui.engine.checks.expressions.protocol import Fault
from axiom_tui.engine.child_process import limit_memory, renew_cpu_allowance

_MOST_MEMORY = 2 << 30


def main() -> None:
    limit_memory(_MOST_MEMORY)
    # Whatever a library prints must not be taken for an answer.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    while True:
        renew_cpu_allowance(0)  # reading a request and loading a library are not charged
        try:
            language, request, seconds = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        try:
            engine = import_module(f"{__package__}.{language}_engine")
        except ImportError as error:
            reply = Fault(f"Its library does not load: {error}. Install that again.")
        else:
            renew_cpu_allowance(seconds)
            reply = engine.answer(request)
        pickle.dump(reply, answers)
        answers.flush()


if __name__ == "__main__":
    main()
