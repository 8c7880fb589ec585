"""An agent's configuration file, edited by paths of keys, whatever its format."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, TypeVar

from axiom_tui.model.errors import AxiomError, Code

Keys = tuple[str | int, ...]
Container = TypeVar("Container", dict[str, Any], list[Any])

BOM = "\ufeff"


@dataclass
class ConfigText:
    """A file's text, with its byte order mark and line endings. An absent file's is empty."""

    name: str
    text: str

    @property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    def error(self, cause: str, line: int | None = None) -> AxiomError:
        place = self.name if line is None else f"{self.name}, line {line}"
        message = f"{place}: {cause.rstrip('.')}. Correct the file, then run the command again."
        return AxiomError(Code.INVALID_INPUT, message, self.name)


class Document(ABC):
    """Each edit goes straight into the source's text, and leaves the rest of it as it was."""

    def __init__(self, source: ConfigText) -> None:
        self.source = source

    @abstractmethod
    def data(self) -> dict[str, Any]: ...

    @abstractmethod
    def put(self, keys: Keys, value: Any) -> None:
        """Makes the objects that lead there. An index just past a list's end appends."""

    @abstractmethod
    def remove(self, keys: Keys) -> None: ...

    @abstractmethod
    def copy_in(self, keys: Keys, origin: ConfigText, origin_keys: Keys) -> None:
        """Like `put`, with a value as it is written in another version of the file."""

    def get(self, keys: Keys) -> Any:
        value: Any = self.data()
        for key in keys:
            if isinstance(key, str) and isinstance(value, dict):
                value = value.get(key)
            elif isinstance(key, int) and isinstance(value, list) and key < len(value):
                value = value[key]
            else:
                return None
        return value

    def table(self, keys: Keys) -> dict[str, Any]:
        return self._container(keys, {}, "an object")

    def array(self, keys: Keys) -> list[Any]:
        return self._container(keys, [], "a list")

    def next_in(self, keys: Keys) -> Keys:
        """Where a value goes that is appended to the list, which is made if need be."""
        length = len(self.array(keys))
        if self.get(keys) is None:
            self.put(keys, [])
        return (*keys, length)

    def update(self, keys: Keys, fields: dict[str, Any]) -> None:
        for key, value in fields.items():
            if self.get((*keys, key)) != value:
                self.put((*keys, key), value)

    def prune(self, keys: Keys, original: "Document") -> None:
        """Remove the containers along the keys that are empty, unless the original has them."""
        while keys and self.get(keys) in ({}, []) and original.get(keys) is None:
            if self.has_comments(keys):
                return
            self.remove(keys)
            keys = keys[:-1]

    @abstractmethod
    def has_comments(self, keys: Keys) -> bool:
        """Whether removing this empty container would take comments with it."""

    def _container(self, keys: Keys, empty: Container, kind: str) -> Container:
        if keys and isinstance(keys[-1], str):
            self.table(keys[:-1])
        value = self.get(keys)
        if value is None:
            return empty
        if not isinstance(value, type(empty)):
            raise self.source.error(f"`{'.'.join(map(str, keys))}` must be {kind}")
        return value
