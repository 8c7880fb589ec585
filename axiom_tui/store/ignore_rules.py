"""One file of git's ignore rules. The last line that names a path decides about it."""

import regex

from axiom_tui.store.ignore import expression_of, match_in_time

# pathspec's expressions also match all that lies under a match, which is wrong for a `!` line.
# With a last segment that no name can have on both sides, a line matches only the path itself.
_FOLDER_END, _FILE_END, _EITHER_END = "/\0d", "/\0f", "/\0?"
_TRAILING_SPACES = regex.compile(r"(?<!\\) +\Z")


class IgnoreRules:
    def __init__(self, content: bytes, ignore_case: bool) -> None:
        self._ignores: dict[str | None, bool] = {}
        alternatives = []
        for number, line in enumerate(content.decode("utf-8-sig", "replace").split("\n")):
            if expression := _exact_expression(line):
                self._ignores[f"line{number}"] = not line.startswith("!")
                alternatives.append(f"(?P<line{number}>{expression})")
        last_first = "|".join(reversed(alternatives)) or "(?!)"
        flags = regex.IGNORECASE if ignore_case else 0
        self._pattern = regex.compile(last_first, flags, cache_pattern=False)

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Whether the path is ignored; None if no line names it."""
        ending = _FOLDER_END if is_folder else _FILE_END
        found = match_in_time(self._pattern, path, ending)
        return self._ignores[found.lastgroup] if found else None


def _exact_expression(line: str) -> str | None:
    pattern = _TRAILING_SPACES.sub("", line.removesuffix("\r")).removeprefix("!")
    ending = _FOLDER_END if pattern.endswith("/") else _EITHER_END
    pattern = pattern.removesuffix("/")
    if not pattern or line.startswith("#"):
        return None
    if "/" not in pattern:
        pattern = f"**/{pattern}"
    if pattern.endswith("/**"):  # what is inside, and not the folder
        pattern += "/*"
    return expression_of(f"/{pattern.removeprefix('/')}{ending}")
