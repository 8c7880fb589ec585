"""Editing TOML with tomlkit, and making sure that nothing else changed."""

import tomllib
from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Any

import tomlkit
from tomlkit.exceptions import ParseError, TOMLKitError

from axiom_tui.agents.setup.formats.document import BOM, ConfigText, Document, Keys


class TomlDocument(Document):
    def data(self) -> dict[str, Any]:
        return self._parse().unwrap()

    def put(self, keys: Keys, value: Any) -> None:
        if not (isinstance(value, dict) and self._append_table(keys, value)):
            self._edit(keys, lambda parent: parent.__setitem__(keys[-1], value))

    def copy_in(self, keys: Keys, origin: ConfigText, origin_keys: Keys) -> None:
        self.put(keys, _descend(TomlDocument(origin)._parse(), origin_keys))

    def remove(self, keys: Keys) -> None:
        before = self.source.text
        self._edit(keys, lambda parent: parent.__delitem__(keys[-1]))
        self.source.text = _with_closing_comments(before, self.source.text)

    def has_comments(self, keys: Keys) -> bool:
        return False  # `remove` leaves them behind

    def _append_table(self, keys: Keys, table: dict[str, Any]) -> bool:
        """The file's end is safe among dotted keys too. False where its parent is inline."""
        addition, expected = tomlkit.document(), self.data()
        for target in (addition, expected):
            _descend(target, keys[:-1])[keys[-1]] = table
        lines = addition.as_string().strip().splitlines()
        while _is_comment_or_blank(lines[-1]):  # they were about the table after it
            lines.pop()
        text, newline = self.source.text, self.source.newline
        if text.removeprefix(BOM):
            text += newline if text.endswith("\n") else newline * 2
        text += newline.join(lines) + newline
        if not _means(text.removeprefix(BOM), expected):
            return False
        self.source.text = text
        return True

    def _parse(self) -> tomlkit.TOMLDocument:
        text = self.source.text.removeprefix(BOM)
        try:
            return tomlkit.parse(text.replace("\r\n", "\n") if self._is_all_crlf() else text)
        except ParseError as error:
            raise self.source.error(str(error).rpartition(" at line ")[0], error.line) from error
        except TOMLKitError as error:
            raise self.source.error(str(error)) from error

    def _is_all_crlf(self) -> bool:
        return 0 < self.source.text.count("\r\n") == self.source.text.count("\n")

    def _edit(self, keys: Keys, change: Callable[[Any], None]) -> None:
        document, expected = self._parse(), self.data()
        for target in (document, expected):
            change(_descend(target, keys[:-1]))
        text = document.as_string()
        if not _means(text, expected):
            place = ".".join(map(str, keys))
            raise self.source.error(f"`{place}` cannot be edited safely. Use [tables] around it")
        bom = BOM if self.source.text.startswith(BOM) else ""
        self.source.text = bom + (text.replace("\n", "\r\n") if self._is_all_crlf() else text)


def _descend(table: Any, keys: Keys) -> Any:
    for key in keys:
        if key not in table:
            is_document = isinstance(table, tomlkit.TOMLDocument)
            table[key] = tomlkit.table(is_super_table=True) if is_document else {}
        table = table[key]
    return table


def _means(text: str, expected: dict[str, Any]) -> bool:
    """A table with nothing in it may or may not be written."""
    try:
        written = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return all(written.get(key, {}) == expected.get(key, {}) for key in {*written, *expected})


def _with_closing_comments(before: str, after: str) -> str:
    """To tomlkit, the comments above a table belong to the one before it, and go with that."""
    bom = BOM if before.startswith(BOM) else ""
    old, new = (text.removeprefix(BOM).splitlines(keepends=True) for text in (before, after))
    kept = [bom]
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "delete":
            closing = list(takewhile(_is_comment_or_blank, reversed(old[start:end])))
            if "#" in "".join(closing):
                kept += reversed(closing)
        kept += new[new_start:new_end]
    return "".join(kept)


def _is_comment_or_blank(line: str) -> bool:
    return line.strip()[:1] in ("", "#")
