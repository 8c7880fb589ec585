"""Signals that need a plan's files parsed: syntax errors, and tests that check less."""

import atexit
import threading
import time
from collections.abc import Iterator

from axiom_tui.engine.child_process import ChildProcess
from axiom_tui.model.assessment import Signal
from axiom_tui.model.wording import count, shortened
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.signals.parsing.paths import has_test_name, language_of, may_hold_tests
from axiom_tui.review.signals.parsing.protocol import ParseError, Reply, Request, Source
from axiom_tui.review.signals.weakened_tests import ChangedTests, weakened_test_signals

_MOST_BYTES = 8 << 20
_SECONDS_FOR_A_PLAN = 20.0
_MOST_REMEMBERED_PLANS = 256
_REASON_CHARACTERS = 100
# A process keeps the memory that a large file made it take, so it is not kept after one.
_LARGE_BYTES = 256 << 10

_process = ChildProcess("axiom_tui.review.signals.parsing.worker")
_lock = threading.Lock()
_remembered: dict[tuple[object, ...], list[Signal]] = {}
atexit.register(_process.kill)


def parsed_signals(files: list[FileChange]) -> list[Signal]:
    """Any thread may call this. The same changes are parsed once."""
    files = [file for file in files if _needs_parsing(file)]
    key = tuple((file.fingerprint, file.view, file.missing) for file in files)
    signals = _remembered.get(key)
    if signals is None:
        signals = list(_signals(files))
        if len(_remembered) >= _MOST_REMEMBERED_PLANS:
            _remembered.clear()
        _remembered[key] = signals
    return signals


def _needs_parsing(file: FileChange) -> bool:
    old_path = file.renamed_from or file.path
    if file.before == file.after and not file.renamed_from:
        return False
    if file.before and (may_hold_tests(old_path) or has_test_name(old_path)):
        return True
    return bool(file.after and language_of(file.path))


def _signals(files: list[FileChange]) -> Iterator[Signal]:
    deadline = time.monotonic() + _SECONDS_FOR_A_PLAN
    tests = []
    for index, file in enumerate(files):
        if time.monotonic() > deadline:
            left = count(len(files) - index, "file")
            message = f"Time ran out with {left} left, whose syntax and tests were not checked."
            yield Signal("not-parsed", message)
            return  # a test that seems gone may have moved to one of those
        request = _request_for(file)
        if file.missing and file.after and request.new is None:
            continue  # the plan cannot be approved, and its tests are not known to be gone
        reply = _parse(request)
        if reply is None:
            message = "The file is too large or too slow to parse, so its syntax was not checked."
            yield Signal("not-parsed", message, file.path)
        elif reply.error:
            yield _syntax_signal(file, request, reply.error)
        else:
            tests.append(ChangedTests(file, reply.old_tests, reply.new_tests))
    yield from weakened_test_signals(tests)


def _request_for(file: FileChange) -> Request:
    """A link's target and binary content are not source, whatever the name says."""
    diff, (old, new) = file.load(), file.contents()
    if diff.old.binary or (file.before and file.before.is_link):
        old = None
    if diff.new.binary or (file.after and file.after.is_link):
        new = None
    return Request(_source(file.renamed_from or file.path, old), _source(file.path, new))


def _source(path: str, data: bytes | None) -> Source | None:
    language = language_of(path)
    return Source(path, language, data) if language and data is not None else None


def _parse(request: Request) -> Reply | None:
    size = max(len(source.data) if source else 0 for source in request)
    if size > _MOST_BYTES:
        return None
    with _lock:
        reply: Reply | None = _process.ask(request)
        if size > _LARGE_BYTES:
            _process.stop()
    return reply


def _syntax_signal(file: FileChange, request: Request, error: ParseError) -> Signal:
    assert request.new is not None
    subject = "The file" if file.before else "The new file"
    verb = "no longer parses" if request.old else "does not parse"
    message = f"{subject} {verb} as {request.new.language}"
    if file.view != "masked":  # a parser's words can quote the file
        reason = shortened(error.reason, _REASON_CHARACTERS).rstrip(".")
        message += f": {reason[:1].lower()}{reason[1:]}"
    # A notebook's diff numbers the lines of its cells, not those of its JSON.
    line = None if file.view == "cells" else error.line
    return Signal(
        "syntax-error", message if message.endswith("?") else f"{message}.", file.path, line
    )
