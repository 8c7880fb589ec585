"""A value that crosses from another process without loading its class."""

import pickle
from functools import cached_property
from typing import Any, Generic, TypeVar

_T = TypeVar("_T")


class Packed(Generic[_T]):
    """Once pickled, the value stays in that form until it is first asked for."""

    _pickled: bytes

    def __init__(self, value: _T) -> None:
        self.value = value

    @cached_property
    def value(self) -> _T:
        value: _T = pickle.loads(self._pickled)
        return value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Packed) and bool(self.value == other.value)

    def __getstate__(self) -> dict[str, Any]:
        return {"_pickled": pickle.dumps(self.value)}
