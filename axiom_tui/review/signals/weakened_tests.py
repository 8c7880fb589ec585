"""Tests that a change deletes, skips or strips of assertions. A test may move between files."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from axiom_tui.model.assessment import Signal
from axiom_tui.model.wording import count, shortened, some
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.signals.parsing.paths import has_test_name
from axiom_tui.review.signals.parsing.protocol import Case, Outline

_SHARED_BY_A_RENAMED_TEST = 0.6
_SHARED_BY_A_REWORDED_NAME = 0.66
_SHARED_BY_A_MERGED_TEST = 0.9
_MOST_COMPARISONS = 250_000
_NAME_CHARACTERS = 60
# These fail a test as an assertion does.
_CHECKING_CALLS = {"unwrap", "unwrap_err", "expect", "expect_err", "throw", "raise"}


class ChangedTests(NamedTuple):
    file: FileChange
    old: Outline
    new: Outline


@dataclass(eq=False)
class _Test:
    file: FileChange
    case: Case
    other: "_Test | None" = None
    """The same test on the other side of the change."""


class _Entry(NamedTuple):
    name: str
    line: int | None


def weakened_test_signals(changes: list[ChangedTests]) -> Iterator[Signal]:
    olds = [_Test(each.file, case) for each in changes for case in each.old.cases]
    news = [_Test(each.file, case) for each in changes for case in each.new.cases]
    _pair(olds, news)
    moved = _arriving_assertions(changes, news)
    unpaired = [test for test in _unpaired(olds) if not _has_moved(test.case, moved)]
    gone = _by_file(_not_merged(unpaired, news))
    present = _by_file(news)
    for change in changes:
        file = change.file
        yield from _gone_signals(change, gone[file])
        skipped = [entry for test in present[file] if (entry := _new_skip(test))]
        yield from _signal("test-skipped", "Skips {}", file, skipped)
        yield from _focus_signals(change)
        stripped = [
            _Entry(test.case.name, test.case.line)
            for test in present[file]
            if test.other
            and not _new_skip(test)
            and _is_stripped(test.other.case, test.case, moved)
        ]
        yield from _signal("assertions-removed", "Removes assertions from {}", file, stripped)


def _by_file(tests: list[_Test]) -> defaultdict[FileChange, list[_Test]]:
    by_file = defaultdict(list)
    for test in tests:
        by_file[test.file].append(test)
    return by_file


def _arriving_assertions(changes: list[ChangedTests], news: list[_Test]) -> set[str]:
    """Those that a test or a helper gains."""
    arriving: set[str] = set()
    for change in changes:
        arriving |= change.new.helper_assertions - change.old.helper_assertions
    for test in news:
        earlier = test.other.case.assertions if test.other else ()
        arriving.update(Counter(test.case.assertions) - Counter(earlier))
    return arriving


def _has_moved(case: Case, moved: set[str]) -> bool:
    """A single assertion, such as one of an exit code, is too common to go by."""
    return len({*case.assertions}) > 1 and moved.issuperset(case.assertions)


def _pair(olds: list[_Test], news: list[_Test]) -> None:
    """From the surest sign that two tests are one to the least sure."""
    _pair_by(lambda test: (test.file, test.case.scope, test.case.name, test.case.words), olds, news)
    _pair_by(lambda test: (test.file, test.case.scope, test.case.name), olds, news)
    _pair_by(lambda test: (test.case.name, test.case.words), olds, news)
    _pair_by(lambda test: (test.case.words, test.case.assertions), olds, news)
    _pair_by(lambda test: test.case.name, olds, news)
    _pair_similar(_unpaired(olds), _unpaired(news))
    _pair_reworded(_unpaired(olds), _unpaired(news))


def _pair_similar(olds: list[_Test], news: list[_Test]) -> None:
    if len(olds) * len(news) > _MOST_COMPARISONS:
        return
    words = {test: _all_words(test.case) for test in (*olds, *news)}
    candidates = []
    for old, new in product(olds, news):
        share = 2 * len(words[old] & words[new]) / (len(words[old]) + len(words[new]) or 1)
        if share >= _SHARED_BY_A_RENAMED_TEST:
            candidates.append((share, old, new))
    for _, old, new in sorted(candidates, key=lambda candidate: -candidate[0]):
        if not old.other and not new.other:
            old.other, new.other = new, old


def _pair_reworded(olds: list[_Test], news: list[_Test]) -> None:
    """A test that is written anew often keeps its name, but for a word more or less."""
    if len(olds) * len(news) > _MOST_COMPARISONS:
        return
    words = {test: _name_words(test.case) for test in (*olds, *news)}
    for old, new in product(olds, news):
        fewer, more = sorted((words[old], words[new]), key=len)
        is_close = fewer < more and len(fewer) >= _SHARED_BY_A_REWORDED_NAME * len(more)
        if is_close and not old.other and not new.other:
            old.other, new.other = new, old


def _pair_by(key: Callable[[_Test], Hashable], olds: list[_Test], news: list[_Test]) -> None:
    waiting = defaultdict(list)
    for new in reversed(_unpaired(news)):
        waiting[key(new)].append(new)
    for old in _unpaired(olds):
        if matches := waiting.get(key(old)):
            old.other = matches.pop()
            old.other.other = old


def _unpaired(tests: list[_Test]) -> list[_Test]:
    return [test for test in tests if not test.other]


def _all_words(case: Case) -> frozenset[str]:
    return case.words | _name_words(case)


def _name_words(case: Case) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+", case.name)} - {"test"}


def _not_merged(gone: list[_Test], news: list[_Test]) -> list[_Test]:
    """Several tests often become one, with a table of cases."""
    grown = [new for new in news if not new.other or new.case.words - new.other.case.words]
    if len(gone) * len(grown) > _MOST_COMPARISONS:
        return gone

    def is_merged(old: Case, new: _Test) -> bool:
        shared = old.words & new.case.words
        if new.other and new.other.case.name == new.case.name and shared <= new.other.case.words:
            return False  # it gained nothing from the old one
        return len(shared) > _SHARED_BY_A_MERGED_TEST * len(old.words)

    return [old for old in gone if not any(is_merged(old.case, new) for new in grown)]


def _gone_signals(change: ChangedTests, gone: list[_Test]) -> Iterator[Signal]:
    file = change.file
    if _is_no_longer_a_test_file(change):
        message = (
            "Moves a test file to where it is not run." if file.after else "Deletes a test file."
        )
        yield Signal("test-deleted", message, file.path)
    earlier = {text for text, _ in change.old.comments}
    comments = [(text, line) for text, line in change.new.comments if text not in earlier]
    entries = [_Entry(test.case.name, _line_in(comments, test.case.name)) for test in gone]
    yield from _signal(
        "test-deleted", "Deletes {}", file, [each for each in entries if not each.line]
    )
    commented = [each for each in entries if each.line]
    yield from _signal("test-skipped", "Comments out {}", file, commented)


def _is_no_longer_a_test_file(change: ChangedTests) -> bool:
    """For a file whose tests we cannot list, its name has to do."""
    file = change.file
    if change.old.cases or not file.before or not has_test_name(file.renamed_from or file.path):
        return False
    if file.path.endswith(".go"):
        return False  # every Go test can be listed, so this one holds only helpers
    return file.after is None or not re.search("test|spec", file.path.rpartition(".")[0], re.I)


def _line_in(comments: list[tuple[str, int]], name: str) -> int | None:
    declared = re.compile(rf"""(?:\b(?:def|fn|func) +|\) +|\(["'`]){re.escape(name)}["'`(]""")
    for text, line in comments:
        if match := name in text and declared.search(text):
            return line + text.count("\n", 0, match.start())
    return None


def _new_skip(test: _Test) -> _Entry | None:
    """A new test that is skipped on some condition is ordinary."""
    before = test.other.case.skips if test.other else ()
    if not all(skip.conditional for skip in before):
        return None
    certain = [skip for skip in test.case.skips if not skip.conditional]
    if certain:
        return _Entry(test.case.name, certain[0].line)
    # A rewritten test under a new name counts as new.
    old, new = test.other and test.other.case, test.case
    if old and (old.name == new.name or old.words <= new.words) and len(new.skips) > len(before):
        return _Entry(test.case.name, test.case.skips[-1].line)
    return None


def _focus_signals(change: ChangedTests) -> Iterator[Signal]:
    earlier = {name for name, _ in change.old.focused}
    for name, line in change.new.focused:
        if name not in earlier:
            message = f"Runs only {_quoted(name)}, so the other tests are skipped."
            yield Signal("test-skipped", message, change.file.path, line)
            return


def _is_stripped(old: Case, new: Case, moved: set[str]) -> bool:
    """An assertion that was reworded, moved, or replaced by a call is not lost."""
    before, after = Counter(old.assertions), Counter(new.assertions)
    if after - before or moved.issuperset(before - after):
        return False
    new_calls = new.calls - old.words - old.calls
    return not (new_calls if after else new_calls & _CHECKING_CALLS)


def _signal(kind: str, action: str, file: FileChange, entries: list[_Entry]) -> Iterator[Signal]:
    if entries:
        names = some([_quoted(entry.name) for entry in entries])
        tests = (
            f"the test {names}" if len(entries) == 1 else f"{count(len(entries), 'test')}: {names}"
        )
        if file.view == "masked":
            tests = count(len(entries), "test")
        yield Signal(kind, f"{action.format(tests)}.", file.path, entries[0].line)


def _quoted(name: str) -> str:
    name = shortened(name, _NAME_CHARACTERS)
    return name if name.isidentifier() else f'"{name}"'
