"""A compressed copy of every file version that the gate has seen, written or replaced."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from axiom_tui.model import clock
from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.limits import MAX_FILE_BYTES
from axiom_tui.store import layout
from axiom_tui.store.data_dir import DataDir
from axiom_tui.store.fs.atomic import Batch
from axiom_tui.store.fs.tree import StatKey

_COPY_NAME = re.compile(r"[0-9a-f]{64}\.zst")

Keep = Callable[[str, bytes], None]
"""Stores a content under its hash. A corrupt copy is replaced."""


class Copies:
    def __init__(self, data: DataDir) -> None:
        self._data = data
        self._found_sound: dict[str, StatKey] = {}

    def hashes(self) -> list[str]:
        names = self._data.entries(layout.COPIES)
        return sorted(name[:64] for name in names if _COPY_NAME.fullmatch(name))

    def read(self, sha256: str) -> bytes | None:
        """The content with this hash; None if the copy is missing, unreadable or corrupt."""
        try:
            content = self._unpack(sha256)
        except (OSError, AxiomError):
            return None
        return content if content is not None and sha256_hex(content) == sha256 else None

    @contextmanager
    def keeping(self, syncs_known: bool = True) -> Iterator[Keep]:
        """Each content that is passed to the function is on disk when the block ends."""
        import zstandard

        mode = self._data.make()

        def keep(sha256: str, content: bytes) -> None:
            if not self._is_sound(sha256, content):
                batch.put(path_of(sha256), zstandard.compress(content, level=1), mode)
            elif syncs_known:  # its writer may have died before syncing the name
                batch.changed(path_of(sha256))

        with Batch(self._data) as batch:
            yield keep

    def keep_all(self, contents: Sequence[bytes]) -> None:
        if contents:
            with self.keeping() as keep:
                for content in contents:
                    keep(sha256_hex(content), content)

    def size_and_time(self, sha256: str) -> tuple[int, float]:
        status = self._data.stat(path_of(sha256))
        return (status.st_size, status.st_mtime) if status else (0, 0.0)

    def remove(self, sha256: str) -> None:
        self._data.remove(path_of(sha256))

    def rescue(self, files: Iterable[tuple[str, bytes]]) -> dict[str, str]:
        """Also leave someone's edits as plain files, and say where each is."""
        folder, places = f"{layout.RESCUED}/{clock.now().replace(':', '')}", {}
        with Batch(self._data) as batch:
            for path, content in files:
                batch.put(f"{folder}/{path}", content, self._data.make())
                places[path] = self._data.shown(f"{folder}/{path}")
        return places

    def _is_sound(self, sha256: str, content: bytes) -> bool:
        """A copy that has not been touched since we compared it is not unpacked again."""
        stat_key = self._data.stat_key(path_of(sha256))
        if stat_key is None:
            return False
        if self._found_sound.get(sha256) != stat_key:
            if self._unpack(sha256) != content:
                return False
            self._found_sound[sha256] = stat_key
        return True

    def _unpack(self, sha256: str) -> bytes | None:
        packed = self._data.read(path_of(sha256), 2 * MAX_FILE_BYTES)
        if packed is None:
            return None
        import zstandard  # not at start-up

        try:
            if not 0 <= zstandard.frame_content_size(packed) <= MAX_FILE_BYTES:
                return None
            return zstandard.ZstdDecompressor().decompress(packed)
        except zstandard.ZstdError:
            return None


def path_of(sha256: str) -> str:
    return f"{layout.COPIES}/{sha256}.zst"
