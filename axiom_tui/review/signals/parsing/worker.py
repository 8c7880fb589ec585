"""The parsing process. It answers requests until its standard input closes."""

import pickle
import sys
import warnings

from axiom_tui.engine.child_process import limit_memory, renew_cpu_allowance
from axiom_tui.review.signals.parsing.errors import error_brought_by
from axiom_tui.review.signals.parsing.paths import RUST, may_hold_tests
from axiom_tui.review.signals.parsing.protocol import Outline, Reply, Request, Source

_CPU_SECONDS_FOR_A_FILE = 4.0
_MOST_MEMORY = 1 << 30


def answer(request: Request) -> Reply:
    if error := error_brought_by(request):
        return Reply(error)  # which tests a broken file holds would be a guess
    return Reply(None, _outline(request.old), _outline(request.new))


def _outline(source: Source | None) -> Outline:
    if source is None or not may_hold_tests(source.path):
        return Outline()
    if source.language == RUST and b"test" not in source.data:
        return Outline()
    from axiom_tui.review.signals.parsing.outline import outline_of  # most files need none

    return outline_of(source)


def main() -> None:
    limit_memory(_MOST_MEMORY)
    warnings.simplefilter("ignore")  # or PYTHONWARNINGS=error would make errors of them
    while True:
        try:
            request: Request = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        renew_cpu_allowance(_CPU_SECONDS_FOR_A_FILE)
        # A parser that raises ends this process, which the app takes as it does a stuck one.
        pickle.dump(answer(request), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
