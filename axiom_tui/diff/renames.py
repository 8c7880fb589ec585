"""Recognises a deleted file and a created one as the same file, moved."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import islice
from posixpath import basename

from axiom_tui.model.limits import MIB

Lines = Counter[bytes]

_SIMILAR = 0.5
_COMPARED_BYTES = 8 * MIB
# A line that more files hold than this is boilerplate, and points to none of them.
_MOST_HOLDERS = 8
_MOST_VOTES = 200
_CANDIDATES = 3


def pair_renames(deleted: Mapping[str, bytes], created: Mapping[str, bytes]) -> dict[str, str]:
    """Each created path that is a rename, with the deleted path that it came from."""
    pairs = _identical(deleted, created)
    moved = set(pairs.values())
    old = {path: content for path, content in deleted.items() if path not in moved}
    new = {path: content for path, content in created.items() if path not in pairs}
    if old and new:
        pairs |= _similar(_lines_by_path(old), _lines_by_path(new))
    return pairs


def _identical(deleted: Mapping[str, bytes], created: Mapping[str, bytes]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    # Among copies of one content, those that kept their name pair up first.
    for name_of in (basename, lambda _path: ""):
        taken = set(pairs.values())
        sources = defaultdict(list)
        for path in sorted(deleted.keys() - taken, reverse=True):
            sources[name_of(path), deleted[path]].append(path)
        for path in sorted(created.keys() - pairs.keys()):
            if created[path] and (matching := sources.get((name_of(path), created[path]))):
                pairs[path] = matching.pop()
    return pairs


def _lines_by_path(files: Mapping[str, bytes]) -> dict[str, Lines]:
    """The lines that are not blank, of as many files as the budget allows, smallest first."""
    lines = {}
    spent = 0
    for path in sorted(files, key=lambda path: (len(files[path]), path)):
        spent += len(files[path])
        if spent > _COMPARED_BYTES:
            break
        lines[path] = Counter(filter(bytes.strip, files[path].splitlines()))
    return lines


def _similar(old: dict[str, Lines], new: dict[str, Lines]) -> dict[str, str]:
    files_with = defaultdict(list)
    namesakes = defaultdict(list)
    for path, lines in old.items():
        namesakes[basename(path)].append(path)
        for line in lines:
            files_with[line].append(path)
    sizes = {path: lines.total() for path, lines in old.items()}

    scored = []
    for new_path, lines in new.items():
        same_name = namesakes[basename(new_path)][:_CANDIDATES]
        for old_path in {*_likely_sources(lines, files_with), *same_name}:
            share = (lines & old[old_path]).total() / max(lines.total(), sizes[old_path], 1)
            if share >= _SIMILAR:
                scored.append((-share, old_path not in same_name, new_path, old_path))

    pairs: dict[str, str] = {}
    taken = set()
    for _, _, new_path, old_path in sorted(scored):
        if new_path not in pairs and old_path not in taken:
            pairs[new_path] = old_path
            taken.add(old_path)
    return pairs


def _likely_sources(lines: Lines, files_with: Mapping[bytes, list[str]]) -> list[str]:
    """The few deleted files worth comparing in full."""
    held = (files_with[line] for line in lines if line in files_with)
    telling = (paths for paths in held if len(paths) <= _MOST_HOLDERS)
    votes = Counter(path for paths in islice(telling, _MOST_VOTES) for path in paths)
    return [path for path, _ in votes.most_common(_CANDIDATES)]
