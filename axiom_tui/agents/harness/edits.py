"""The edits that a harness can ask for. Paths are relative to the root, with forward slashes."""

from dataclasses import dataclass

from axiom_tui.agents.editing import Sketch, encoded
from axiom_tui.engine.patches import apply_patch


@dataclass(frozen=True)
class Write:
    """A file's final content. Text is stored as UTF-8, with its line endings as they are."""

    path: str
    content: str | bytes
    executable: bool | None = None
    """None keeps what the file has."""


@dataclass(frozen=True)
class Replace:
    """SEARCH/REPLACE blocks, as the model wrote them, for one file."""

    path: str
    blocks: str


@dataclass(frozen=True)
class Delete:
    path: str


Edit = Write | Replace | Delete


def play(edit: Edit, sketch: Sketch) -> None:
    match edit:
        case Write(path, content, executable):
            data = encoded(content, path) if isinstance(content, str) else content
            sketch.write(path, data, executable)
        case Replace(path, blocks):
            body = blocks.replace("\r\n", "\n")
            sketch.rewrite(path, lambda text: apply_patch(text, "search-replace", body, path))
        case Delete(path):
            sketch.delete(path)
