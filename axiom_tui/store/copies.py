"""A compressed copy of every file version that the gate has seen, written or replaced."""

import re
from collections.abc import Mapping

from axiom_tui.model.digests import sha256_hex
from axiom_tui.model.errors import AxiomError
from axiom_tui.model.limits import MAX_FILE_BYTES
from axiom_tui.store import layout
from axiom_tui.store.data_dir import make_review_folder
from axiom_tui.store.fs.atomic import Batch
from axiom_tui.store.fs.tree import StatKey, Tree

_COPY_NAME = re.compile(r"[0-9a-f]{64}\.zst")


class Copies:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._found_sound: dict[str, StatKey] = {}

    def hashes(self) -> list[str]:
        names = self._tree.entries(layout.COPIES)
        return sorted(name[:64] for name in names if _COPY_NAME.fullmatch(name))

    def read(self, sha256: str) -> bytes | None:
        """The content with this hash; None if the copy is missing, unreadable or corrupt."""
        try:
            content = self._unpack(sha256)
        except (OSError, AxiomError):
            return None
        return content if content is not None and sha256_hex(content) == sha256 else None

    def keep(self, contents: Mapping[str, bytes], batch: Batch) -> None:
        """Store each content under its hash. A corrupt copy is replaced."""
        import zstandard

        for sha256, content in contents.items():
            if self._is_sound(sha256, content):
                batch.changed(path_of(sha256))  # its writer may have died before syncing the name
            else:
                packed = zstandard.compress(content, level=1)
                batch.put(path_of(sha256), packed, make_review_folder(self._tree))

    def size_and_time(self, sha256: str) -> tuple[int, float]:
        status = self._tree.stat(path_of(sha256))
        return (status.st_size, status.st_mtime) if status else (0, 0.0)

    def remove(self, sha256: str) -> None:
        self._tree.remove(path_of(sha256))

    def rescue(self, path: str, content: bytes, at: str, batch: Batch) -> str:
        """Also leave someone's edit as a plain file, and say where."""
        place = f"{layout.RESCUED}/{at.replace(':', '')}/{path}"
        batch.put(place, content, make_review_folder(self._tree))
        return place

    def _is_sound(self, sha256: str, content: bytes) -> bool:
        """A copy that has not been touched since we compared it is not unpacked again."""
        stat_key = self._tree.stat_key(path_of(sha256))
        if stat_key is None:
            return False
        if self._found_sound.get(sha256) != stat_key:
            if self._unpack(sha256) != content:
                return False
            self._found_sound[sha256] = stat_key
        return True

    def _unpack(self, sha256: str) -> bytes | None:
        packed = self._tree.read(path_of(sha256), 2 * MAX_FILE_BYTES)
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
