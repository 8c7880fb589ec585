"""Signals about a file as a whole, and about plans that wait to write the same file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from axiom_tui.diff.file_diff import FileDiff
from axiom_tui.model.assessment import Signal
from axiom_tui.model.digests import short
from axiom_tui.model.wording import count, some
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.state.plan_state import PlanState

_FEWEST_LINES_LOST = 10
_REPLACEMENT_CHARACTER = "\ufffd".encode()


def whole_file_signals(file: FileChange) -> Iterator[Signal]:
    """For a file that is there after the plan."""
    yield from _mode_signals(file)
    yield from _lost_characters(file)
    diff = file.load()
    if diff.new.binary:
        if not _keeps_its_content(file):
            message = "The content is binary, so the diff cannot show what it holds."
            yield Signal("binary", message, file.path)
    elif not file.missing and _is_mostly_deleted(diff):
        before, after = diff.old.line_count, diff.new.line_count
        message = f"The file shrinks from {before:,} lines to {after:,}. Check what is lost."
        yield Signal("mostly-deleted", message, file.path)


def _lost_characters(file: FileChange) -> Iterator[Signal]:
    """A tool that reads another encoding as UTF-8 writes this character for each it misread."""
    diff = file.load()
    if diff.old.valid_text and diff.old.encoding == diff.new.encoding and not diff.binary:
        return
    old, new = ((each or b"").count(_REPLACEMENT_CHARACTER) for each in file.contents())
    if file.before and new > old:
        message = (
            f"The edit turns {count(new - old, 'character')} into U+FFFD. The file was not UTF-8."
        )
        yield Signal("lost-characters", message, file.path)


def _mode_signals(file: FileChange) -> Iterator[Signal]:
    was_executable = bool(file.before and file.before.executable)
    is_executable = bool(file.after and file.after.executable)
    if is_executable and not was_executable:
        yield Signal("new-executable", "The file becomes executable.", file.path)
    elif was_executable and not is_executable:
        yield Signal("lost-executable", "The file stops being executable.", file.path)


def _keeps_its_content(file: FileChange) -> bool:
    return bool(file.before and file.after and file.before.sha256 == file.after.sha256)


def _is_mostly_deleted(diff: FileDiff) -> bool:
    """Bytes count too, or joining lines would pass for deleting them."""
    before, after = diff.old.line_count, diff.new.line_count
    if before - after < _FEWEST_LINES_LOST:
        return False
    return after * 2 < before and diff.new.size * 2 < diff.old.size


def overlap_signals(plan: PlanState, others: Iterable[PlanState]) -> list[Signal]:
    """One signal for each shared path. `others` may hold the plan itself, and decided plans."""
    paths = _waiting_paths(plan)
    labels_by_path: defaultdict[str, list[str]] = defaultdict(list)
    targets = set(paths)
    for other in others:
        if other.root == plan.root and other.key != plan.key:
            label = f"{other.name} ({short(other.digest)})"
            for path in targets.intersection(_waiting_paths(other)):
                labels_by_path[path].append(label)
    return [
        Signal("overlap", _message(labels_by_path[path]), path)
        for path in paths
        if path in labels_by_path
    ]


def _waiting_paths(plan: PlanState) -> list[str]:
    return plan.paths if plan.waiting else []


def _message(labels: list[str]) -> str:
    plans = "plan" if len(labels) == 1 else "plans"
    return f"Also changed by the waiting {plans} {some(labels)}. Compare them before approving."
